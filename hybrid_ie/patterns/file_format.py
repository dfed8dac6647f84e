"""The layout of a pattern file: header, rules, scenario, fingerprints and end marker.

The scenario and the fingerprints are optional, and a hand-written file needs neither the header
nor the end marker. Rules may also come last, because users append them with `>>`. Every line
defined here is stored in users' files and recognized by its text, so it must not be reworded.
"""

import re
import textwrap
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from hybrid_ie.errors import InputError
from hybrid_ie.patterns.fingerprints import FINGERPRINT_LENGTH, ID_LENGTH
from hybrid_ie.patterns.notation import SLOTS
from hybrid_ie.patterns.rule_format import format_column_headings
from hybrid_ie.schema.scenario import Scenario

FORMAT_VERSION = 2

SCENARIO_HEADING = "==== scenario ===="
FINGERPRINTS_HEADING = "==== what was induced, by which your edits are told apart ===="
END_MARKER = "==== end ===="
MAX_FINGERPRINT_LINE_LENGTH = 126

_VERSION_LINE = f"# hybrid-ie patterns, format {FORMAT_VERSION}"
_LEGEND_LINES = (
    "# Change, add or delete lines as you like: inducing into this file again keeps your edits.",
    "# status: new, accepted or rejected. All but the rejected fire.",
    "# takes:  any; or typical (the role's words), similar (words like them), names, or a class.",
    "# fires:  always; or in context (only where another pattern has found an event).",
    "#",
    format_column_headings(),
)
_LEGEND_LINE_WORDS = [line.split() for line in _LEGEND_LINES]
_VERSION_REGEX = re.compile(r"#\s*hybrid-ie patterns, format (\d+)")
_SLOT_REGEX = re.compile("|".join(SLOTS), re.IGNORECASE)
# In TOML a slot can only be in a string or a comment, so one of these characters precedes it.
_RULE_LINE_REGEX = re.compile(rf"""(?!')[^"=\[#]*(?:{_SLOT_REGEX.pattern})""", re.IGNORECASE)
_FINGERPRINT_REGEX = re.compile(rf"(\w{{{ID_LENGTH}}}):(\w{{{FINGERPRINT_LENGTH}}})")
_FINGERPRINT_LINE_REGEX = re.compile(rf"(?:{_FINGERPRINT_REGEX.pattern}\s*)+")


@dataclass
class FileSections:
    """The lines of a pattern file, grouped by section. Line numbers start at 1.

    Attributes:
        version: The format version in the header, or None if the file has no header.
        rule_lines: The rules and the user's comments, stripped, by line number.
        scenario_lines: The lines of the embedded scenario, by line number.
        fingerprints: The fingerprints, by id.
    """

    version: int | None = None
    rule_lines: dict[int, str] = field(default_factory=dict)
    scenario_lines: dict[int, str] = field(default_factory=dict)
    fingerprints: dict[str, str] = field(default_factory=dict)

    def parse_scenario(self, file_name: str) -> Scenario | None:
        """Return the embedded scenario, or None if the file has none."""
        if not any(map(str.strip, self.scenario_lines.values())):
            return None
        # Blank lines replace the rest of the file, so that errors have the file's line numbers.
        line_numbers = range(1, max(self.scenario_lines) + 1)
        toml = "\n".join(self.scenario_lines.get(line_number, "") for line_number in line_numbers)
        return Scenario.parse(toml, file_name)


def is_pattern_text(text: str) -> bool:
    """Return whether `text` has a pattern file's header, or a slot such as `<subject>`."""
    return bool(_VERSION_REGEX.search(text) or _SLOT_REGEX.search(text))


def split_sections(text: str, file_name: str) -> FileSections:
    """Return the lines of a pattern file grouped by section, without its header and headings.

    Raises:
        InputError: If the file has a newer format, or has the current format and is truncated.
    """
    sections = FileSections()
    heading = None
    has_end_marker = False
    for line_number, raw_line in enumerate(re.split(r"\r\n?|\n", text), 1):
        line = raw_line.strip()
        if line.startswith(END_MARKER):
            heading, has_end_marker = None, True
            # If an editor dropped the final newline, an appended rule is on the marker's line.
            line = line.removeprefix(END_MARKER).lstrip()
        if version_match := _VERSION_REGEX.match(line):
            # Concatenated files have several headers.
            sections.version = max(int(version_match[1]), sections.version or 0)
        elif line in (SCENARIO_HEADING, FINGERPRINTS_HEADING):
            heading = line
        elif heading == FINGERPRINTS_HEADING and _FINGERPRINT_LINE_REGEX.fullmatch(line):
            sections.fingerprints.update(_FINGERPRINT_REGEX.findall(line))
        elif heading == SCENARIO_HEADING and not _RULE_LINE_REGEX.match(line):
            sections.scenario_lines[line_number] = raw_line
        elif line and line.split() not in _LEGEND_LINE_WORDS:
            sections.rule_lines[line_number] = line

    if sections.version is not None and sections.version > FORMAT_VERSION:
        raise InputError(
            f"{file_name}: a newer hybrid-ie wrote this file, in pattern format "
            f"{sections.version}. This one reads up to format {FORMAT_VERSION}. Upgrade hybrid-ie."
        )
    ends_in_version_line = bool(text) and _VERSION_LINE.startswith(text)
    if ends_in_version_line or (sections.version == FORMAT_VERSION and not has_end_marker):
        raise InputError(
            f"{file_name}: the pattern file is truncated: the line {END_MARKER!r} is missing. "
            "Copy it again, or delete it and induce it again. If you shortened it on purpose, "
            "add that line at the end."
        )
    return sections


def join_sections(
    rule_lines: Iterable[str], scenario: Scenario | None, fingerprints: Mapping[str, str]
) -> str:
    """Return the text of a pattern file. An empty section is omitted."""
    lines = [_VERSION_LINE, *_LEGEND_LINES, *rule_lines]
    if scenario:
        lines += ["", SCENARIO_HEADING, scenario.to_toml().rstrip()]
    if fingerprints:
        entries = " ".join(map(":".join, sorted(fingerprints.items())))
        lines += ["", FINGERPRINTS_HEADING, *textwrap.wrap(entries, MAX_FINGERPRINT_LINE_LENGTH)]
    return "\n".join([*lines, "", END_MARKER]) + "\n"
