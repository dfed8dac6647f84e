"""Parsing the fillers of date, place and number roles into normalized values."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import date
from typing import Protocol

from hybrid_ie.nlp.dates import find_dateline_date, find_dates, parse_full_date
from hybrid_ie.nlp.english.time_and_location import CONTAINMENT_PREPOSITION, REGION_MODIFIER_REGEX
from hybrid_ie.nlp.numbers import find_numeral, parse_number
from hybrid_ie.nlp.phrases import Phrase
from hybrid_ie.predictions import ArgumentPrediction
from hybrid_ie.records import Document, Value
from hybrid_ie.schema.scenario import DATE, NUMBER, PLACE, Role

logger = logging.getLogger(__name__)


class ValueNormalizer(Protocol):
    """A parser for the fillers of one kind of role. It does not decide what is a filler."""

    def normalize_value(self, phrase: Phrase, reference_date: date | None) -> Value | None:
        """Return the value of `phrase`, or None if its text does not determine one.

        Args:
            phrase: The filler.
            reference_date: The date against which "yesterday" and the like are resolved, if known.
        """


class DateNormalizer:
    """The normalizer of date roles."""

    def normalize_value(self, phrase: Phrase, reference_date: date | None) -> str | None:
        """Return the first date in `phrase` in ISO 8601, as precise as the text."""
        # A bare month or year is recognized only after a preposition, which the span excludes.
        text = " ".join([CONTAINMENT_PREPOSITION, *phrase.get_mention().text.split()])
        dates = find_dates(text, reference_date)
        return dates[0].value if dates else None


class PlaceNormalizer:
    """The normalizer of place roles."""

    def normalize_value(self, phrase: Phrase, reference_date: date | None) -> str:
        """Return the proper name in `phrase`, so that "downtown Lima" and "Lima" are equal.

        A phrase with no capitalized word is returned whole.
        """
        words = phrase.plain_text.split()
        name_words = [
            word
            for word in words
            if not word.islower() and not REGION_MODIFIER_REGEX.fullmatch(word)
        ]
        return " ".join(name_words or words)


class NumberNormalizer:
    """The normalizer of number roles."""

    def normalize_value(self, phrase: Phrase, reference_date: date | None) -> float | None:
        """Return the numeral that counts the head of `phrase`, or else its first number."""
        numeral = find_numeral(phrase.sentence, phrase.head)
        return numeral.value if numeral else parse_number(phrase.words)


NORMALIZERS: Mapping[str, ValueNormalizer] = {
    DATE: DateNormalizer(),
    PLACE: PlaceNormalizer(),
    NUMBER: NumberNormalizer(),
}
"""The normalizer for each kind of role."""


def normalize_arguments(
    arguments: Iterable[ArgumentPrediction], roles: Mapping[str, Role], reference_date: date | None
) -> Iterator[ArgumentPrediction]:
    """Yield each of `arguments`, with `kind` and `value` set if its role in `roles` has a kind."""
    for argument in arguments:
        role = roles.get(argument.role)
        if role is not None and (normalizer := NORMALIZERS.get(role.kind)):
            value = normalizer.normalize_value(argument.phrase, reference_date)
            yield replace(argument, kind=role.kind, value=value)
        else:
            yield argument


def get_reference_date(document: Document) -> date | None:
    """Return the date in `document.date`, or else that of its dateline, or else None.

    Logs a warning if `document.date` is set but is not an unambiguous full date.
    """
    if document.date:
        if publication_date := parse_full_date(document.date):
            return publication_date
        logger.warning(
            "%s: the date %r is ambiguous or incomplete, so it is ignored. Write it as 2024-03-09.",
            document.display_location,
            document.date,
        )
    return find_dateline_date(document.text)
