"""The extractor: a predictor, then thresholds, rule overrides and the event builder."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

from hybrid_ie.arrays import limit_blas_threads
from hybrid_ie.errors import InputError
from hybrid_ie.events.builder import EventBuilder
from hybrid_ie.events.clustering import RuleClusterer
from hybrid_ie.events.subevents import Conditioning
from hybrid_ie.events.thresholds import DecisionThresholds
from hybrid_ie.io.journal import ResumeJournal
from hybrid_ie.io.results import save_results
from hybrid_ie.io.rows import RowUnit
from hybrid_ie.models.model import Model
from hybrid_ie.models.overrides import RuleOverrides, merge_reviews
from hybrid_ie.models.protocols import MIN_CANDIDATE_CONFIDENCE, ArgumentPredictor
from hybrid_ie.models.rules import RulePredictor
from hybrid_ie.nlp.document import ParsedDocument
from hybrid_ie.nlp.preprocessor import Preprocessor, batch_documents
from hybrid_ie.nlp.validation import validate_document
from hybrid_ie.parallel import SERIAL, Workers
from hybrid_ie.patterns.pattern_set import PatternSet
from hybrid_ie.predictions import DocumentPrediction
from hybrid_ie.records import Document, InvalidDocument, Result
from hybrid_ie.schema.scenario import Scenario
from hybrid_ie.version import VERSION


@dataclass(frozen=True)
class ExtractorConfig:
    """Everything that determines an extractor's results. See `load` for the meaning of each."""

    model: Model | None
    patterns: PatternSet | None
    scenario: Scenario | None
    threshold: float | None
    conditioning: Conditioning

    def compute_provenance(self) -> dict[str, str]:
        """Return the digest of each input that is given, the options, and the package version."""
        inputs = {"model": self.model, "patterns": self.patterns, "scenario": self.scenario}
        provenance = {
            name: value.compute_digest() for name, value in inputs.items() if value is not None
        }
        if self.threshold is not None:
            provenance["threshold"] = str(float(self.threshold))
        return provenance | {"conditioning": self.conditioning.value, "version": VERSION}


class Extractor:
    """Turns documents into results. Create one with `load`. Threads may share it.

    Attributes:
        config: What it was made from. Only this is pickled.
        predictor: The model's scorer or, without a model, the rules.
        thresholds: The minimum scores of what is reported.
        overrides: The reviewed patterns that correct a model.
        builder: Assembles the accepted arguments into events.
        roles: Every role that a result may have.
    """

    predictor: ArgumentPredictor

    def __init__(self, config: ExtractorConfig) -> None:
        self.config = config
        if config.model is None:
            self._configure_rules(PatternSet(()) if config.patterns is None else config.patterns)
        else:
            self._configure_model(config.model)

    def __reduce__(self) -> tuple[object, ...]:
        return Extractor, (self.config,)

    @property
    def scenario(self) -> Scenario:
        """The scenario under which events are assembled."""
        return self.builder.scenario

    @property
    def preprocessor(self) -> Preprocessor:
        """The preprocessor that parses its documents."""
        return self.builder.preprocessor

    @cached_property
    def made_by(self) -> dict[str, str]:
        """The provenance that every result carries."""
        return self.config.compute_provenance()

    def extract(
        self,
        documents: Iterable[Document | InvalidDocument | str] | str | Document,
        *,
        workers: Workers | int = SERIAL,
    ) -> Iterator[Result]:
        """Yield one result for each document, in order.

        Args:
            documents: One or more texts or documents. A text's id is its position, from 1. A
                document that cannot be processed gets a result with an `error`.
            workers: The processes or the Dask cluster to run on.
        """
        items = [documents] if isinstance(documents, str | Document) else documents
        stream = (
            Document(str(position), item) if isinstance(item, str) else item
            for position, item in enumerate(items, 1)
        )
        workers = Workers.from_option(workers)
        if self.config.model and not self.config.model.scorer.supports_multiprocessing:
            workers = replace(workers, count=1)
        for batch, results in workers.map(self._extract_batch, batch_documents(stream)):
            for document, result in zip(batch, results, strict=True):
                if isinstance(document, Document):
                    yield replace(
                        result, made_by=self.made_by, document=document, kept=document.kept
                    )
                else:
                    yield replace(result, made_by=self.made_by)

    def extract_to(
        self,
        path: str | Path,
        documents: Iterable[Document | InvalidDocument],
        *,
        rows: RowUnit = "events",
        restart: bool = False,
        workers: Workers | int = SERIAL,
        result_hook: Callable[[Iterator[Result]], Iterator[Result]] = iter,
    ) -> None:
        """Save the results of `documents` to `path`, resuming an interrupted run if there is one.

        Args:
            path: The output file. Its suffix selects the format, as for `save_results`.
            documents: The documents, in the same order as in any interrupted run.
            rows: What a row of a table is: "events" or "fillers".
            restart: Whether to discard the results of an interrupted run.
            workers: The processes or the Dask cluster to run on.
            result_hook: Wraps the stream of results, to count or display them.
        """
        extract, output_path = partial(self.extract, workers=workers), Path(path)
        if output_path.exists() and not output_path.is_file():  # a device or a pipe
            save_results(result_hook(extract(documents)), path, self.roles, rows)
            return
        journal = ResumeJournal(output_path, self.made_by)
        if restart:
            journal.discard()
        with journal.discard_on_success():
            save_results(
                result_hook(journal.resume_results(documents, extract)), path, self.roles, rows
            )

    def predict(self, documents: Sequence[ParsedDocument]) -> list[DocumentPrediction]:
        """Return the arguments of each document that pass the thresholds and the overrides."""
        min_confidence = min([MIN_CANDIDATE_CONFIDENCE, *self.thresholds.roles.values()])
        predictions = [
            self.thresholds.filter_arguments(prediction, self.config.conditioning)
            for prediction in self.predictor.predict(documents, min_confidence=min_confidence)
        ]
        return self.overrides.revise_predictions(documents, predictions)

    def _configure_rules(self, patterns: PatternSet) -> None:
        config = self.config
        scenario = config.scenario or patterns.scenario or Scenario()
        self.builder = EventBuilder(
            scenario, Preprocessor(), RuleClusterer(), conditioning=config.conditioning
        )
        self.predictor = rules = RulePredictor(patterns, self.builder)
        self.thresholds = DecisionThresholds.from_roles(rules.roles, config.threshold or 0)
        self.overrides = RuleOverrides(PatternSet(()), self.builder)
        self.roles = list(dict.fromkeys([*scenario.roles, *rules.roles]))

    def _configure_model(self, model: Model) -> None:
        config = self.config
        model.scorer.load_dependencies()
        self.predictor, self.thresholds = model.scorer, model.thresholds
        if config.threshold is not None:
            self.thresholds = model.thresholds.override_threshold(config.threshold)
        self.builder = EventBuilder(
            model.scenario.merge(config.scenario) if config.scenario else model.scenario,
            model.scorer.preprocessor_,
            model.scorer.event_clusterer,
            conditioning=config.conditioning,
            document_threshold=self.thresholds.document,
            trained_roles=self.thresholds.roles,
        )
        reviewed = merge_reviews(model.reviewed_patterns, config.patterns)
        self.overrides = RuleOverrides(reviewed, self.builder)
        self.roles = list(dict.fromkeys([*self.scenario.roles, *self.overrides.roles]))

    def _extract_batch(self, batch: Sequence[Document | InvalidDocument]) -> list[Result]:
        """Return a result for each document. One that fails does not affect the others."""
        validated = list(map(validate_document, batch))
        documents = [ParsedDocument(item) for item in validated if isinstance(item, Document)]
        try:
            with limit_blas_threads():
                results = iter(self.builder.build_results(documents, self.predict(documents)))
        except InputError, OSError:
            raise
        except Exception as error:
            if len(batch) > 1:  # retry one at a time, to find the document that fails
                return [result for item in batch for result in self._extract_batch([item])]
            message = f"{documents[0].document.display_location}: extraction failed ({error!r})."
            return [Result(batch[0].id, error=message)]
        return [
            next(results) if isinstance(item, Document) else Result(item.id, error=item.error)
            for item in validated
        ]
