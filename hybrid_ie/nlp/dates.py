"""Find date expressions in text, and normalize them to ISO 8601."""

import re
from datetime import date, timedelta
from typing import NamedTuple

from hybrid_ie.nlp.english.date_expressions import (
    DATE_EXPRESSIONS,
    MONTH_ABBREVIATION_LENGTH,
    MONTH_ABBREVIATIONS,
    WEEKDAY_NAMES,
)
from hybrid_ie.nlp.english.function_words import INDEFINITE_ARTICLES
from hybrid_ie.nlp.numbers import parse_number

_DATE_REGEXES = [
    re.compile(rf"\b{expression}\b".replace(" ", r"\s"), re.IGNORECASE)
    for expression in DATE_EXPRESSIONS
]
# The text before a dash that occurs early in the first sentence.
_DATELINE_REGEX = re.compile(r"[^.!?—–]{0,120}?(?=--|—|–|\s-\s)")
_MAX_DATELINE_SEARCH_CHARACTERS = 300

_MAX_FUTURE_INTERVAL = timedelta(days=30)
"""How far after the reference date a day and month without a year may fall."""
_TWO_DIGIT_YEAR_PIVOT = 69
"""The lowest two-digit year that is in the 1900s, as in POSIX `strptime`."""
_MAX_TWO_DIGIT_YEAR = 99
_LEAP_YEAR = 2000
_DAYS_PER_WEEK = 7
_MONTHS_PER_YEAR = 12
_FULL_DATE_LENGTH = len("YYYY-MM-DD")

type _DateFields = dict[str, str]
"""The lowercase text of each named group that matched in one of DATE_EXPRESSIONS."""


class DateMention(NamedTuple):
    """A date expression in a text.

    Attributes:
        start: The offset of its first character.
        end: The offset after its last character.
        value: The ISO 8601 value, with the precision of the text: "2024-03-09", "2024-W10",
            "2024-03", "2024", or "--03-09" if the year is unknown. None if it is undetermined.
    """

    start: int
    end: int
    value: str | None


def find_dates(text: str, reference_date: date | None) -> list[DateMention]:
    """Return the date expressions in `text`, in text order and without overlaps.

    Args:
        text: A text with single spaces between its words.
        reference_date: The publication date. Without it, "yesterday" and the like have no value.
    """
    mentions: list[DateMention] = []
    for regex in _DATE_REGEXES:
        for match in regex.finditer(text):
            start, end = match.span()
            if any(start < mention.end and mention.start < end for mention in mentions):
                continue
            fields = {name: group.lower() for name, group in match.groupdict().items() if group}
            try:
                mentions.append(DateMention(start, end, _normalize_date(fields, reference_date)))
            except ValueError, OverflowError:
                continue  # The date does not exist, such as 31 February.
    return sorted(mentions)


def parse_full_date(text: str) -> date | None:
    """Return the first date in a short `text` whose day, month and year are all unambiguous."""
    for mention in find_dates(" ".join(text.split()), None):
        if mention.value and len(mention.value) == _FULL_DATE_LENGTH:
            return date.fromisoformat(mention.value)
    return None


def find_dateline_date(text: str) -> date | None:
    """Return the date in a dateline that starts `text`, such as "LIMA, 3 MAY 89 (AP) --"."""
    dateline = _DATELINE_REGEX.match(" ".join(text[:_MAX_DATELINE_SEARCH_CHARACTERS].split()))
    return parse_full_date(dateline[0]) if dateline else None


def _normalize_date(fields: _DateFields, reference_date: date | None) -> str | None:
    if "first_field" in fields:
        return _normalize_numeric_date(fields)
    if "month" in fields:
        return _normalize_calendar_date(fields, reference_date)
    if "year" in fields:
        return fields["year"]
    if reference_date is None:
        return None
    if "weekday" in fields:
        return _resolve_weekday(fields, reference_date)
    if "unit" in fields:
        return _resolve_elapsed_time(fields, reference_date)
    return _resolve_relative_day(fields, reference_date)


def _normalize_numeric_date(fields: _DateFields) -> str | None:
    """Return None where day-first and month-first order give different dates, as in 01/02/2024."""
    month, day = sorted([int(fields["first_field"]), int(fields["second_field"])])
    is_unambiguous = day > _MONTHS_PER_YEAR or day == month
    return date(int(fields["year"]), month, day).isoformat() if is_unambiguous else None


def _normalize_calendar_date(fields: _DateFields, reference_date: date | None) -> str | None:
    """Return the value of an expression that has a month, and possibly a day and a year."""
    month, day, has_day = _parse_month(fields["month"]), int(fields.get("day", 1)), "day" in fields
    if "year" in fields:
        year = _parse_year(fields["year"])
    elif reference_date is None:
        # A leap year, so that 29 February is valid.
        return f"{date(_LEAP_YEAR, month, day):--%m-%d}" if has_day else None
    elif "last_year" in fields:
        year = reference_date.year - 1
    else:
        # News mostly reports the past, so choose the latest year that is not far in the future.
        latest_date = reference_date + _MAX_FUTURE_INTERVAL if has_day else reference_date
        year = latest_date.year
        if (month, day) > (latest_date.month, latest_date.day):
            year -= 1
    full_date = date(year, month, day).isoformat()
    return full_date if has_day else full_date[: len("YYYY-MM")]


def _parse_month(text: str) -> int:
    if text.isdigit():
        return int(text)
    return MONTH_ABBREVIATIONS.index(text[:MONTH_ABBREVIATION_LENGTH]) + 1


def _parse_year(text: str) -> int:
    year = int(text)
    if year > _MAX_TWO_DIGIT_YEAR:
        return year
    century_start = 1900 if year >= _TWO_DIGIT_YEAR_PIVOT else 2000
    return century_start + year


def _resolve_weekday(fields: _DateFields, reference_date: date) -> str:
    """Return the latest such weekday up to `reference_date`, adjusted for "last" or "next"."""
    weekday = WEEKDAY_NAMES.index(fields["weekday"])
    days_ago = (reference_date.weekday() - weekday) % _DAYS_PER_WEEK
    if fields.get("direction") == "next":
        days_ago -= _DAYS_PER_WEEK
    elif fields.get("direction") == "last" and days_ago == 0:
        days_ago = _DAYS_PER_WEEK
    return (reference_date - timedelta(days=days_ago)).isoformat()


def _resolve_relative_day(fields: _DateFields, reference_date: date) -> str:
    """Return the value of "today", "yesterday" or "the day before yesterday"."""
    days_ago = 1 if "yesterday" in fields else 0
    if "day_before" in fields:
        days_ago += 1
    return (reference_date - timedelta(days=days_ago)).isoformat()


def _resolve_elapsed_time(fields: _DateFields, reference_date: date) -> str | None:
    """Return the value of "three weeks ago" or "last month", with the precision of its unit."""
    count_word = fields.get("count", "one")
    count = 1 if count_word in INDEFINITE_ARTICLES else parse_number([count_word])
    if count is None:
        return None
    match fields["unit"]:
        case "day":
            return (reference_date - timedelta(days=count)).isoformat()
        case "week":
            iso_date = (reference_date - timedelta(weeks=count)).isocalendar()
            return f"{iso_date.year}-W{iso_date.week:02}"
        case "year":
            return str(reference_date.year - int(count))
        case _:
            total_months = reference_date.year * _MONTHS_PER_YEAR + reference_date.month - 1
            year, month_index = divmod(total_months - int(count), _MONTHS_PER_YEAR)
            return f"{year}-{month_index + 1:02}"
