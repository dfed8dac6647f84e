"""Reject documents that cannot be processed, which must not appear to have no events."""

import logging
from collections.abc import Iterable, Iterator, Sequence

from hybrid_ie.errors import InputError
from hybrid_ie.nlp.language import is_non_english
from hybrid_ie.records import Document, InvalidDocument

logger = logging.getLogger(__name__)

MAX_DOCUMENT_LENGTH = 20_000_000
"""In characters: about six times the length of War and Peace."""

_MAX_LISTED_LOCATIONS = 3


class _NonEnglishError(InputError):
    """A document is well formed, but is not in English."""


def validate_document(document: Document | InvalidDocument) -> Document | InvalidDocument:
    """Return `document`, or an InvalidDocument with the reason if it is too long or not English."""
    if isinstance(document, Document):
        try:
            _check_document(document)
        except InputError as error:
            return InvalidDocument(document.id, str(error))
    return document


def select_training_documents(
    documents: Iterable[Document | InvalidDocument],
) -> Iterator[Document]:
    """Yield the English `documents`. At the end, log one warning if any others were skipped.

    Raises:
        InputError: If a document is an InvalidDocument or is longer than MAX_DOCUMENT_LENGTH, or
            if there are documents and all of them are skipped.
    """
    skipped_locations = []
    selected_count = 0
    for document in documents:
        if isinstance(document, InvalidDocument):
            raise InputError(document.error)
        try:
            _check_document(document)
        except _NonEnglishError:
            skipped_locations.append(document.display_location)
        else:
            selected_count += 1
            yield document
    if not skipped_locations:
        return
    if selected_count == 0:
        raise InputError(
            f"{_format_locations(skipped_locations)}: no document in this input is in English, "
            "so there is nothing to learn from. Translate them, or use English documents."
        )
    logger.warning(
        "Skipped %s of %s documents as not in English: %s.",
        f"{len(skipped_locations):,}",
        f"{len(skipped_locations) + selected_count:,}",
        _format_locations(skipped_locations),
    )


def _check_document(document: Document) -> None:
    """Raise InputError if `document` is too long, and _NonEnglishError if it is not English."""
    if len(document.text) > MAX_DOCUMENT_LENGTH:
        raise InputError(
            f"{document.display_location}: the text has {len(document.text):,} characters, and the "
            f"limit is {MAX_DOCUMENT_LENGTH:,}. Split it into several documents."
        )
    if is_non_english(document.text):
        raise _NonEnglishError(
            f"{document.display_location}: the text is not in English. Translate it, or remove it."
        )


def _format_locations(locations: Sequence[str]) -> str:
    """Return the first few `locations`, followed by the number of the others."""
    listed_locations = ", ".join(locations[:_MAX_LISTED_LOCATIONS])
    omitted_count = len(locations) - _MAX_LISTED_LOCATIONS
    if omitted_count > 0:
        return f"{listed_locations} and {omitted_count:,} more"
    return listed_locations
