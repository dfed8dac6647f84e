"""Test the normalization of date expressions and numbers."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hybrid_ie.nlp.dates import find_dates
from hybrid_ie.nlp.numbers import parse_number

REFERENCE_DATE = date(2024, 3, 6)  # A Wednesday.
DATE_TOKENS = (
    "0 3 31 99 2024 9999 999999999999 May February in last days years ago Monday , - /".split()
)


def find_date_values(text, reference_date):
    return [mention.value for mention in find_dates(text, reference_date)]


@pytest.mark.parametrize(
    ("text", "expected_value"),
    [
        ("yesterday", "2024-03-05"),
        ("last night", "2024-03-05"),
        ("on Monday", "2024-03-04"),
        ("last Wednesday", "2024-02-28"),
        ("on 28 DECEMBER", "2023-12-28"),
        ("on March 3rd", "2024-03-03"),
        ("on Sept. 11, 2001", "2001-09-11"),
        ("in June", "2023-06"),
        ("in 2019", "2019"),
        ("three days ago", "2024-03-03"),
        ("last month", "2024-02"),
        ("last week", "2024-W09"),
        ("on 25/12/2020", "2020-12-25"),
        ("on 01/02/2020", None),
    ],
)
def test_date_is_normalized_to_iso_8601(text, expected_value):
    assert find_date_values(text, REFERENCE_DATE) == [expected_value]


def test_unknown_fields_are_omitted_without_a_reference_date():
    assert find_date_values("yesterday or 3 May", None) == [None, "--05-03"]


@given(st.lists(st.sampled_from(DATE_TOKENS), max_size=8).map(" ".join))
def test_date_mentions_are_ordered_and_disjoint(text):
    mentions = find_dates(text, REFERENCE_DATE)
    offsets = [offset for mention in mentions for offset in (mention.start, mention.end)]
    assert offsets == sorted(offsets)


@given(
    st.dates(date(1900, 1, 1), date(2099, 1, 1)),
    st.sampled_from(["%d %B %Y", "%b %d, %Y", "%Y-%m-%d"]),
)
def test_full_date_round_trips(full_date, date_format):
    assert find_date_values(full_date.strftime(date_format), None) == [full_date.isoformat()]


@pytest.mark.parametrize(
    ("text", "expected_value"),
    [
        ("at least twenty - one", 21),
        ("two hundred and five", 205),
        ("a dozen", 12),
        ("1.5 million", 1_500_000),
        ("two or three", 2),
        ("several", None),
        ("a total of 12", 12),
    ],
)
def test_first_number_in_a_phrase_is_parsed(text, expected_value):
    assert parse_number(text.split()) == expected_value


@given(st.integers(0, 10**12))
def test_digits_round_trip_with_and_without_separators(value):
    assert parse_number([f"{value:,}"]) == parse_number([str(value)]) == value
