"""Pseudo-labels from patterns, where a bag-of-words classifier agrees with them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from hybrid_ie.arrays import FloatArray, standardize
from hybrid_ie.induction.autoslog import induce
from hybrid_ie.induction.bootstrapping.bag_of_words import BagOfWordsModel
from hybrid_ie.induction.bootstrapping.bootstrap import bootstrap
from hybrid_ie.labeling.results import convert_to_annotation
from hybrid_ie.loading import load
from hybrid_ie.parallel import SERIAL, Workers
from hybrid_ie.patterns.pattern_set import PatternSet
from hybrid_ie.progress import Progress, no_progress
from hybrid_ie.records import Annotation, Document, Result
from hybrid_ie.schema.scenario import Scenario

ABSTENTION_FRACTION = 0.15
"""The abstention band's width on each side of the cutoff, as a fraction of the smaller class."""
MIN_BAND_WIDTH = 0.1
MAX_RELEVANCE = 0.999


@dataclass(frozen=True)
class PatternLabeler:
    """A `Labeler` that runs rules, and abstains on documents whose relevance is uncertain.

    Attributes:
        patterns: The rules. If None, they are learned from the documents and the scenario.
        workers: The processes or the Dask cluster to run on.
        progress: Receives the progress of learning and labeling.
    """

    patterns: PatternSet | None = None
    workers: Workers | int = SERIAL
    progress: Progress = no_progress

    def label_documents(
        self, documents: Iterable[Document], scenario: Scenario
    ) -> Iterator[Annotation | None]:
        """See `Labeler.label_documents`."""
        corpus = list(documents)
        extractor = load(patterns=self.patterns or self._learn_patterns(corpus, scenario))
        stream = extractor.extract(corpus, workers=self.workers)
        results = list(self.progress(stream, "Labeling with patterns", len(corpus)))
        margins = _compute_relevance_margins(corpus, results)
        for document, result, margin in zip(corpus, results, margins, strict=True):
            if document.label is None and margin <= -1:
                yield Annotation(())
            elif result.events and (document.label or margin >= 1):
                yield convert_to_annotation(result, extractor.scenario)
            else:
                yield None

    def _learn_patterns(self, documents: Sequence[Document], scenario: Scenario) -> PatternSet:
        """Induce patterns if most documents have a label and both occur; else bootstrap them."""
        labeled = [document for document in documents if document.label is not None]
        has_both_classes = {document.label for document in labeled} == {True, False}
        if has_both_classes and 2 * len(labeled) > len(documents):
            return induce(labeled, scenario, workers=self.workers, progress=self.progress)
        return bootstrap(documents, scenario, workers=self.workers, progress=self.progress).patterns


def _compute_relevance_margins(
    documents: Sequence[Document], results: Sequence[Result]
) -> FloatArray:
    """Return a margin for each document: from 1 it is relevant, and up to -1 it is irrelevant.

    Documents are ranked by the sum of two standardized scores, from the patterns and from a
    bag-of-words classifier. The margin is the distance in rank from the cutoff, in band widths.
    """
    pattern_relevance = np.array(
        [
            result.relevance if document.label is None else document.label
            for document, result in zip(documents, results, strict=True)
        ],
        float,
    )
    pattern_scores = np.sqrt(-np.log1p(-pattern_relevance.clip(max=MAX_RELEVANCE)))
    word_model = BagOfWordsModel([document.text for document in documents])
    word_scores = word_model.cross_validate_scores(pattern_relevance)
    combined_scores = standardize(pattern_scores) + standardize(word_scores)
    ranks = np.argsort(np.argsort(-combined_scores, kind="stable"))
    # Halfway between the number of probable matches and the number of documents with any match.
    relevant_count = ((pattern_relevance > 0.5).sum() + (pattern_relevance > 0).sum()) / 2
    band_width = ABSTENTION_FRACTION * min(relevant_count, len(ranks) - relevant_count)
    return np.asarray((relevant_count - 0.5 - ranks) / max(band_width, MIN_BAND_WIDTH))
