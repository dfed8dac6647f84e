"""Turning a user's documents into a training set, or refusing them with the reason."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from hybrid_ie.errors import InputError
from hybrid_ie.labeling.labeler import needs_annotation
from hybrid_ie.ml.folds import FOLD_COUNT
from hybrid_ie.nlp.validation import select_training_documents
from hybrid_ie.records import Document, Event

MIN_DOCUMENTS_WITH_FILLERS = FOLD_COUNT


def prepare_training_documents(documents: Iterable[Document]) -> list[Document]:
    """Return the documents that can be learned from, with sub-events' fillers in their parents."""
    return list(map(lift_subevent_fillers, select_training_documents(documents)))


def prepare_validation_documents(documents: Iterable[Document]) -> list[Document]:
    """Return the documents on which thresholds are selected. Each must be annotated."""
    prepared = prepare_training_documents(documents)
    for document in prepared:
        if document.events is None:
            raise InputError(
                f"{document.display_location}: a tuning document needs annotations. "
                'Add an "events" field.'
            )
    return prepared


def is_mostly_uppercase(documents: Sequence[Document]) -> bool:
    """Return whether more than half of the characters are in all-uppercase documents."""
    uppercase_length = sum(len(document.text) for document in documents if document.text.isupper())
    return 2 * uppercase_length > sum(len(document.text) for document in documents)


def fill_empty_events(document: Document) -> Document:
    """Return `document`, annotated as having no events if it is only labeled as irrelevant."""
    is_bare_negative = document.label is False and document.events is None
    return replace(document, events=()) if is_bare_negative else document


def check_enough_fillers(documents: Sequence[Document], *, has_pseudo_labels: bool) -> None:
    """Raise InputError unless enough of `documents` have a filler to fill every fold."""
    document_count = sum(
        any(any(event.roles.values()) for event in document.events or ()) for document in documents
    )
    if document_count >= MIN_DOCUMENTS_WITH_FILLERS:
        return
    if not document_count and not has_pseudo_labels and any(map(needs_annotation, documents)):
        raise InputError(
            f"{documents[0].display_location}: these documents have no annotations. Add an "
            '"events" field, or define the event with --scenario, --patterns or --teacher.'
        )
    source = "annotated or pseudo-labeled" if has_pseudo_labels else "annotated"
    raise InputError(
        f"Training needs at least {MIN_DOCUMENTS_WITH_FILLERS} documents with {source} fillers, "
        f"and there are {document_count}. Add more documents, or extract with patterns alone."
    )


def lift_subevent_fillers(document: Document) -> Document:
    """Return `document` with the fillers of each sub-event also in its parent event."""
    if not document.events:
        return document
    return replace(document, events=tuple(map(_add_subevent_fillers, document.events)))


def _add_subevent_fillers(event: Event) -> Event:
    """Return `event` with the fillers of its sub-events, unless it already lists them."""
    roles = dict(event.roles)
    for subevent in event.subevents:
        for role, entity in subevent.fillers():
            if all(set(entity).isdisjoint(listed) for listed in roles.get(role, ())):
                roles[role] = (*roles.get(role, ()), entity)
    return replace(event, roles=roles)
