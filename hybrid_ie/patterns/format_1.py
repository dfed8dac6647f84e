"""Support for pattern format 1, in files and embedded in stored models.

Format 1 has no end marker, so truncation can only be inferred.
"""

import re

from hybrid_ie.errors import InputError
from hybrid_ie.patterns.file_format import FINGERPRINTS_HEADING, SCENARIO_HEADING, FileSections
from hybrid_ie.patterns.rule_format import COLUMN_WIDTHS, COLUMNS, split_cells, split_list
from hybrid_ie.patterns.selectional_preference import COMPATIBILITY_LEVELS

VERSION = 1

MIN_GENERATED_CELL_COUNT = COLUMNS.index("fillers") + 1
"""A generated rule line has every column up to "fillers"."""

# Whole "id:fingerprint " entries, followed by a strict prefix of another.
_TRUNCATED_FINGERPRINTS_REGEX = re.compile(
    r"(?:[0-9a-f]{10}:[0-9a-f]{6} )*(?:[0-9a-f]{0,10}|[0-9a-f]{10}:[0-9a-f]{0,5})"
)


def validate_completeness(text: str, sections: FileSections, file_name: str) -> None:
    """Raise InputError if the format 1 `text` is evidently truncated.

    A missing section or final newline is not enough: models embed patterns that have no scenario
    or no fingerprints, and some editors omit the newline.
    """
    has_sections = bool(sections.scenario_lines or sections.fingerprints)
    last_line = text.splitlines()[-1]
    if last_line and any(
        heading.startswith(last_line) for heading in (SCENARIO_HEADING, FINGERPRINTS_HEADING)
    ):
        symptom = "it ends at a section heading"
    elif last_line and _TRUNCATED_FINGERPRINTS_REGEX.fullmatch(last_line):
        symptom = "its last fingerprint is incomplete"
    elif not has_sections and not text.endswith(("\n", "\r")) and _is_truncated_rule(last_line):
        symptom = "its last rule is incomplete"
    elif not has_sections and any(map(_needs_scenario, sections.rule_lines.values())):
        symptom = "its rules refer to role words, but its scenario is missing"
    else:
        return
    raise InputError(
        f"{file_name}: the pattern file is truncated: {symptom}. Copy it again, or delete it and "
        "induce it again. If you shortened it on purpose, also delete its first line."
    )


def _is_truncated_rule(line: str) -> bool:
    """Return whether `line` is padded as a generated rule is, but has too few columns."""
    pattern_cell, _, _ = line.partition("#")[0].partition("|")
    is_padded = len(pattern_cell) >= COLUMN_WIDTHS["pattern"]
    return is_padded and len(split_cells(line)) < MIN_GENERATED_CELL_COUNT


def _needs_scenario(line: str) -> bool:
    """Return whether `line` is a generated rule whose `takes` only a scenario can define."""
    cells = split_cells(line)
    if len(cells) < MIN_GENERATED_CELL_COUNT:
        return False
    filler_types = split_list(cells[COLUMNS.index("takes")])
    return any(filler_type in COMPATIBILITY_LEVELS for filler_type in filler_types)
