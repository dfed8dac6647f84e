"""Parse numbers written in words or digits, and find the numeral that counts a noun."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from hybrid_ie.nlp.english.numerals import (
    NUMBER_CONNECTORS,
    NUMBER_WORD_VALUES,
    SCALE_WORD_VALUES,
    TENS_WORDS,
)
from hybrid_ie.nlp.sentence import Sentence

# An integer, with or without thousands separators, and an optional decimal fraction.
_DIGITS_REGEX = re.compile(r"(?:\d{1,3}(?:,\d{3}){1,5}|\d{1,15})(?:\.\d{1,9})?")

_MIN_GROUP_SCALE = 1000
"""The smallest scale word that completes a group, as in "two hundred thousand | and five"."""


class NumeralSpan(NamedTuple):
    """The tokens that spell one number.

    Attributes:
        first: The index of the first token.
        last: The index of the last token, inclusive.
        value: The number.
    """

    first: int
    last: int
    value: float


def parse_number(words: Iterable[str]) -> float | None:
    """Return the value of the first number in the lowercase `words`, or None if there is none.

    For example, the words of "at least two hundred and five" give 205. A whole number is an `int`.
    """
    completed_total, group_value, has_number = 0.0, 0.0, False
    for word in words:
        if word in SCALE_WORD_VALUES:
            scale = SCALE_WORD_VALUES[word]
            group_value = (group_value or 1) * scale
            if scale >= _MIN_GROUP_SCALE:
                completed_total += group_value
                group_value = 0
            has_number = True
        elif (value := _parse_numeral(word)) is not None:
            if not _can_extend_group(group_value, value):
                break  # A second number starts here, as in "10-15".
            group_value += value
            has_number = True
        elif has_number and word not in NUMBER_CONNECTORS:
            break
    if not has_number:
        return None
    total = completed_total + group_value
    return int(total) if total.is_integer() else total


def find_numeral(sentence: Sentence, head: int) -> NumeralSpan | None:
    """Return the numeral that counts `head` ("three guards") or that is `head` ("two died")."""
    words = sentence.lower
    modifiers = [child for child in sentence.find_children(head, "nummod") if child < head]
    last = next((token for token in (head, *modifiers) if _is_number_word(words[token])), None)
    if last is None:
        return None
    first = last
    while first > 0 and (_is_number_word(words[first - 1]) or _is_connector(words, first - 1)):
        first -= 1
    value = parse_number(words[first : last + 1])
    return None if value is None else NumeralSpan(first, last, value)


def _parse_numeral(word: str) -> float | None:
    """Return the value of digits or of a number word below one hundred, and otherwise None."""
    if word in NUMBER_WORD_VALUES:
        return NUMBER_WORD_VALUES[word]
    return float(word.replace(",", "")) if _DIGITS_REGEX.fullmatch(word) else None


def _can_extend_group(group_value: float, value: float) -> bool:
    """Return whether `value` can follow: any value after hundreds, and one digit after tens."""
    return group_value % 100 == 0 or (group_value % 10 == 0 and value < 10)


def _is_number_word(word: str) -> bool:
    return word in SCALE_WORD_VALUES or _parse_numeral(word) is not None


def _is_connector(words: list[str], token: int) -> bool:
    """Return whether `token` is the hyphen of "twenty-one" or the "and" of "hundred and one"."""
    if token == 0:
        return False
    previous_word, word = words[token - 1], words[token]
    return (word == "-" and previous_word in TENS_WORDS) or (
        word == "and" and previous_word == "hundred"
    )
