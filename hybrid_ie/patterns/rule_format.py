"""Conversion between a rule and its line of "|"-separated columns in a pattern file."""

import math
import re
from collections.abc import Collection, Iterable, Sequence

from hybrid_ie.errors import InputError, format_suggestion
from hybrid_ie.nlp.semantic_classes import SEMANTIC_CLASSES
from hybrid_ie.patterns.notation import Pattern
from hybrid_ie.patterns.rule import NEW, STATUSES, PatternStatistics, Rule
from hybrid_ie.patterns.selectional_preference import (
    COMPATIBILITY_LEVELS,
    remove_compatibility_levels,
)
from hybrid_ie.schema.scenario import Scenario

COLUMN_WIDTHS = {
    "pattern": 40,
    "role": 12,
    "event": 12,
    "status": 8,
    "takes": 23,
    "fires": 10,
    "confidence": 10,
    "score": 6,
    "relevant": 8,
    "irrelevant": 10,
    "fillers": 44,
    "round": 5,
    "because": 0,
}
"""The minimum width of each column. It is fixed, so that changing one line realigns no other."""
COLUMNS = tuple(COLUMN_WIDTHS)

_FIRES_ALWAYS = "always"
_FIRES_IN_CONTEXT = "in context"
_TAKES_ANY = "any"
_TAKES_CHOICES = (_TAKES_ANY, *COMPATIBILITY_LEVELS, *SEMANTIC_CLASSES)
_FILLER_TRANSLATION = str.maketrans({"|": "/", "#": " ", ",": " "})
_CONTROL_CHARACTER_REGEX = re.compile(r"[\x00-\x1f]")


def format_column_headings() -> str:
    """Return the comment line that names the columns, aligned with the rules."""
    return _join_cells(("# pattern", *COLUMNS[1:]))


def format_rule(rule: Rule) -> str:
    """Return the line for `rule`, with its note but without the comment lines above it."""
    cells = [
        str(rule.pattern),
        rule.role,
        rule.event,
        rule.status,
        ", ".join(rule.takes) or _TAKES_ANY,
        _FIRES_IN_CONTEXT if rule.in_context else _FIRES_ALWAYS,
        f"{rule.confidence:g}",
        f"{rule.score:.2f}",
        str(rule.statistics.relevant),
        str(rule.statistics.irrelevant),
        ", ".join(map(_sanitize_filler, rule.statistics.fillers)),
    ]
    if rule.round is not None:
        cells += [str(rule.round), rule.because]
    line = _join_cells(cells)
    return f"{line}  # {rule.note}" if rule.note else line


def split_cells(line: str) -> list[str]:
    """Return the cells of a rule's line, without its note and with white space normalized.

    A line with no "|" is split at tabs, as a spreadsheet exports it.
    """
    row, _, _ = line.partition("#")
    return [" ".join(cell.split()) for cell in row.split("|" if "|" in row else "\t")]


def parse_rule(line: str, scenario: Scenario | None, comments: Iterable[str] = ()) -> Rule:
    """Return the rule on `line`. Every column but the first may be empty or omitted.

    Args:
        line: The columns, optionally followed by "#" and a note.
        scenario: Declares the valid roles and event types. If it is None, any name is valid.
        comments: The comment lines above `line`.

    Raises:
        InputError: If a column is invalid. The caller adds the file name and line number.
    """
    row = split_cells(line)
    if any(row[len(COLUMNS) :]):
        raise InputError(f"too many columns. The columns are: {' | '.join(COLUMNS)}.")
    cells = dict.fromkeys(COLUMNS, "") | dict(zip(COLUMNS, row, strict=False))
    _, _, note = line.partition("#")
    is_bootstrapped = bool(cells["round"])
    return Rule(
        pattern=Pattern.parse(cells["pattern"]),
        role=_parse_name("role", cells["role"], scenario.roles if scenario else None),
        event=_parse_name("event", cells["event"], scenario.events if scenario else None),
        status=_parse_choice("status", cells["status"] or NEW, STATUSES),
        takes=_parse_takes(cells["takes"], has_role_words=bool(scenario and cells["role"])),
        in_context=_parse_fires(cells["fires"] or _FIRES_ALWAYS),
        confidence=_parse_number("confidence", cells["confidence"] or "1", max_value=1),
        score=_parse_number("score", cells["score"] or "0"),
        statistics=PatternStatistics(
            relevant=int(_parse_number("relevant", cells["relevant"] or "0")),
            irrelevant=int(_parse_number("irrelevant", cells["irrelevant"] or "0")),
            fillers=split_list(cells["fillers"]),
        ),
        note=note.strip(),
        comments=tuple(comments),
        round=int(_parse_number("round", cells["round"])) if is_bootstrapped else None,
        because=cells["because"] if is_bootstrapped else "",
    )


def split_list(cell: str) -> tuple[str, ...]:
    """Return the non-empty, comma-separated items of `cell`."""
    return tuple(filter(None, map(str.strip, cell.split(","))))


def _join_cells(cells: Sequence[str]) -> str:
    return " | ".join(map(str.ljust, cells, COLUMN_WIDTHS.values(), strict=False)).rstrip()


def _sanitize_filler(filler: str) -> str:
    """Replace the characters of `filler` that are syntax in a rule's line, or are not text."""
    filler = _CONTROL_CHARACTER_REGEX.sub(" ", filler.translate(_FILLER_TRANSLATION))
    return " ".join(filler.split())


def _parse_name(column: str, cell: str, declared_names: Collection[str] | None) -> str:
    """Return a role or event type as the scenario spells it, or as written if there is none."""
    if cell.lower() in STATUSES:
        raise InputError(
            f"{cell!r} is a status, but is in the {column} column. Move it to the fourth column."
        )
    if not cell or declared_names is None:
        return cell
    return _parse_choice(
        column, cell, declared_names, hint=" To add a new one, declare it in the scenario."
    )


def _parse_takes(cell: str, *, has_role_words: bool) -> tuple[str, ...]:
    """Return `Rule.takes`, without the compatibility levels if no role words can define them."""
    filler_types = [_parse_choice("takes", item, _TAKES_CHOICES) for item in split_list(cell)]
    if _TAKES_ANY in filler_types:
        return ()
    return tuple(filler_types) if has_role_words else remove_compatibility_levels(filler_types)


def _parse_fires(cell: str) -> bool:
    """Return `Rule.in_context`."""
    return _parse_choice("fires", cell, (_FIRES_ALWAYS, _FIRES_IN_CONTEXT)) == _FIRES_IN_CONTEXT


def _parse_choice(column: str, cell: str, choices: Collection[str], hint: str = "") -> str:
    """Return the choice that equals `cell` or, failing that, differs from it only in case."""
    if cell in choices:
        return cell
    for choice in choices:
        if choice.lower() == cell.lower():
            return choice
    raise InputError(
        f"{cell!r} is unknown in the {column} column. {format_suggestion(cell, choices)}{hint}"
    )


def _parse_number(column: str, cell: str, max_value: float = math.inf) -> float:
    """Return the finite number from 0 to `max_value` in `cell`."""
    try:
        value = float(cell)
    except ValueError:
        value = math.nan
    if not (math.isfinite(value) and 0 <= value <= max_value):
        valid_range = f"from 0 to {max_value}" if math.isfinite(max_value) else "of at least 0"
        raise InputError(
            f"{cell!r} is invalid in the {column} column. Write a number {valid_range}, "
            "or leave the column empty."
        )
    return value
