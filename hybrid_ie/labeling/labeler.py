"""The interface of a labeler, and how its annotations become training labels."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Protocol

from hybrid_ie.errors import InputError
from hybrid_ie.records import Annotation, Document
from hybrid_ie.schema.scenario import Scenario


class Labeler(Protocol):
    """Gives pseudo-labels to unannotated documents, for `train` to learn from."""

    def label_documents(
        self, documents: Iterable[Document], scenario: Scenario
    ) -> Iterator[Annotation | None]:
        """Yield an annotation for each document, in order, or None to abstain on it.

        `documents` is the whole training corpus, so that a labeler can learn from the part that
        is annotated. Only the annotations of documents that `needs_annotation` selects are used.
        A mention with offsets labels that occurrence; one without labels every occurrence.
        """


def needs_annotation(document: Document) -> bool:
    """Return whether `document` is unannotated, and is not labeled as irrelevant."""
    return document.events is None and document.label is not False


def apply_labeler(
    labeler: Labeler, documents: Sequence[Document], scenario: Scenario
) -> list[Document]:
    """Return `documents`, with the labeler's events on each one that needs annotation.

    A document is unchanged if the labeler abstains, or finds no event in one labeled relevant.
    """
    annotations = list(labeler.label_documents(documents, scenario))
    if len(annotations) != len(documents):
        raise InputError(
            f"The labeler gave {len(annotations)} annotations for {len(documents)} documents. "
            "It must yield one for each, or None to abstain."
        )
    return list(map(_apply_annotation, documents, annotations, strict=True))


def _apply_annotation(document: Document, annotation: Annotation | None) -> Document:
    if annotation is None or not needs_annotation(document):
        return document
    if document.label and not annotation.events:
        return document
    return replace(document, relevant=bool(annotation.events), events=annotation.events)
