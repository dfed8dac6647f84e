"""Pseudo-labels from another model."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from hybrid_ie.errors import InputError
from hybrid_ie.labeling.labeler import needs_annotation
from hybrid_ie.labeling.results import convert_to_annotation
from hybrid_ie.parallel import SERIAL, Workers
from hybrid_ie.pipeline import Extractor
from hybrid_ie.progress import Progress, no_progress
from hybrid_ie.records import Annotation, Document, get_primary_type
from hybrid_ie.schema.scenario import Scenario


@dataclass(frozen=True)
class TeacherLabeler:
    """A `Labeler` that takes an extractor's results as true, its empty ones included.

    Attributes:
        teacher: The extractor. It reads only the documents that need annotation.
        workers: The processes or the Dask cluster to run on.
        progress: Receives the progress of labeling.
    """

    teacher: Extractor
    workers: Workers | int = SERIAL
    progress: Progress = no_progress

    def label_documents(
        self, documents: Iterable[Document], scenario: Scenario
    ) -> Iterator[Annotation | None]:
        """See `Labeler.label_documents`. Raise InputError if the teacher can add nothing."""
        corpus = list(documents)
        if not (unannotated := list(filter(needs_annotation, corpus))):
            raise InputError("The teacher has nothing to label. Add unannotated documents.")
        self._check_compatibility(corpus)
        results = self.teacher.extract(unannotated, workers=self.workers)
        annotations = [
            None if result.error else convert_to_annotation(result, self.teacher.scenario)
            for result in self.progress(results, "Labeling with the teacher", len(unannotated))
        ]
        if not any(annotation and annotation.events for annotation in annotations):
            raise InputError("The teacher finds no event in the unannotated documents.")
        pending = iter(annotations)
        return (next(pending) if needs_annotation(document) else None for document in corpus)

    def _check_compatibility(self, documents: Sequence[Document]) -> None:
        """Raise InputError if the teacher shares no event type, or no role, with the gold."""
        events = [event for document in documents for event in document.events or ()]
        scenario = self.teacher.scenario
        for description, teacher_names, gold_names in (
            ("event types", scenario.events, set(map(get_primary_type, events))),
            ("roles", scenario.roles, {role for event in events for role in event.roles}),
        ):
            if gold_names and gold_names.isdisjoint(teacher_names):
                raise InputError(
                    f"The teacher knows none of the annotated {description}, only "
                    f"{', '.join(teacher_names)}. Name a model for the same kind of event."
                )
