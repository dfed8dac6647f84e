"""`PatternSet`: the contents of a pattern file."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple, Self

from hybrid_ie.errors import InputError
from hybrid_ie.io.atomic import open_atomic_text
from hybrid_ie.io.text import read_text, reject_binary_content
from hybrid_ie.paths import resolve_resource_path
from hybrid_ie.patterns import format_1
from hybrid_ie.patterns.file_format import is_pattern_text, join_sections, split_sections
from hybrid_ie.patterns.fingerprints import hash_text
from hybrid_ie.patterns.rule import Rule
from hybrid_ie.patterns.rule_format import format_rule, parse_rule
from hybrid_ie.schema.scenario import Scenario, validate_name

MAX_REPORTED_VALUE_LENGTH = 200

_EXACT_RULE_FIELDS = (
    "pattern", "role", "event", "status", "takes", "in_context", "note", "comments", "round",
)  # fmt: skip
"""The fields of a rule that a file must preserve exactly. The others are rounded or descriptive."""


class _SourceFile(NamedTuple):
    """The SHA-256 of a loaded file, and a snapshot of the contents for which it is valid.

    Comparing snapshots detects every change, whether by `dataclasses.replace` or by mutation of a
    dict, and lets an unchanged copy keep the hash.
    """

    sha256: str
    snapshot: tuple[object, ...]


@dataclass(frozen=True)
class PatternSet:
    """Ranked rules, with the scenario to which they refer. Iterating yields the rules.

    Attributes:
        rules: The rules, best first.
        scenario: The embedded scenario, which lets the file work alone.
        fingerprints: Hashes of the rules and scenario as induction wrote them, by id. They reveal
            a user's edits: see `hybrid_ie.patterns.fingerprints`.
        closing_comments: The user's comment lines after the last rule.
    """

    rules: tuple[Rule, ...]
    scenario: Scenario | None = None
    fingerprints: Mapping[str, str] = field(default_factory=dict)
    closing_comments: tuple[str, ...] = ()
    _source_file: _SourceFile | None = field(default=None, compare=False, repr=False, kw_only=True)

    def __iter__(self) -> Iterator[Rule]:
        return iter(self.rules)

    def __len__(self) -> int:
        return len(self.rules)

    @classmethod
    def load(cls, path: str | Path, scenario: Scenario | None = None) -> Self:
        """Read a pattern file.

        Args:
            path: A path, or the name of a shipped pattern file, such as "terrorism".
            scenario: A scenario to use instead of the embedded one.

        Raises:
            InputError: If the file is unreadable, invalid or truncated, or has no rules.
        """
        file_path = resolve_resource_path(path, ".patterns")
        patterns = cls.parse(read_text(file_path), str(file_path), scenario)
        if not patterns.rules:
            raise InputError(
                f"{file_path}: the file has no patterns. Run induce or bootstrap, or write one "
                "rule per line, such as: <subject> was kidnapped | Victim"
            )
        # The file's hash does not cover another scenario, and a pipe cannot be read again.
        if scenario is not None or not file_path.is_file():
            return patterns
        file_digest = sha256(file_path.read_bytes()).hexdigest()
        return replace(patterns, _source_file=_SourceFile(file_digest, patterns._take_snapshot()))

    @classmethod
    def load_if_exists(cls, path: Path) -> Self | None:
        """Read the file that saving to `path` would replace, so that its edits can be kept.

        Returns:
            The pattern set, which may be empty, or None if `path` is not a pattern file.
        """
        if not path.is_file():
            return None
        text = read_text(path)
        return cls.parse(text, str(path)) if is_pattern_text(text) else None

    @classmethod
    def parse(
        cls, text: str, source_name: str = "patterns", scenario: Scenario | None = None
    ) -> Self:
        """Return the pattern set in the text of a pattern file.

        Args:
            text: The contents of the file, with any line endings.
            source_name: The file name to show in error messages.
            scenario: A scenario to use instead of the embedded one, which is then not parsed.

        Raises:
            InputError: If `text` is invalid or truncated, or has a newer format.
        """
        sections = split_sections(text, source_name)
        if sections.version == format_1.VERSION:
            format_1.validate_completeness(text, sections, source_name)
        if scenario is None:
            scenario = sections.parse_scenario(source_name)
        rules = []
        pending_comments: list[str] = []
        for line_number, line in sections.rule_lines.items():
            if line.startswith("#"):
                pending_comments.append(line)
                continue
            try:
                rules.append(parse_rule(line, scenario, pending_comments))
            except InputError as error:
                raise InputError(f"{source_name}:{line_number}: {error}") from None
            pending_comments = []
        return cls(tuple(rules), scenario, sections.fingerprints, tuple(pending_comments))

    def to_text(self) -> str:
        """Return the text of the pattern file, after checking that it loads as this pattern set.

        Scores and confidences are rounded, and the fillers in the statistics are sanitized.

        Raises:
            InputError: If the format cannot represent some value, such as the role "Item#".
        """
        # UTF-8 cannot encode a lone surrogate, so the check must see it as a file would store it.
        text = self._format_text().encode(errors="backslashreplace").decode()
        if (message := self._find_round_trip_error(text)) is None:
            return text
        # The usual cause is a name, for which `validate_name` has a more specific message.
        for rule in self:
            for name in filter(None, (rule.role, rule.event)):
                validate_name(name)
        raise InputError(message)

    def save(self, path: str | Path) -> None:
        """Write the pattern file to `path`, replacing any existing file atomically.

        Raises:
            InputError: If `to_text` or the write fails. An existing file is then unchanged.
        """
        try:
            text = self.to_text()
        except InputError as error:
            raise InputError(f"{path}: not written: {error}") from None
        with open_atomic_text(Path(path)) as stream:
            stream.write(text)

    def compute_digest(self) -> str:
        """Return the hexadecimal SHA-256 that identifies these patterns in a result's `made_by`.

        It is the hash of the loaded file while the contents are still that file's. Otherwise it is
        the hash of the text that `save` would write.
        """
        if self._source_file and self._source_file.snapshot == self._take_snapshot():
            return self._source_file.sha256
        return hash_text(self._format_text())

    def _take_snapshot(self) -> tuple[object, ...]:
        """Return a value that changes with the contents, and is cheaper to build than the text."""
        # Equality ignores a pattern's text and the order of a scenario's roles, but results don't.
        return (
            tuple(self.rules),
            [rule.pattern.text for rule in self],
            repr(self.scenario),
            dict(self.fingerprints),
            tuple(self.closing_comments),
        )

    def _format_text(self) -> str:
        """Return the text of the pattern file, without checking that it loads."""
        rule_lines = [line for rule in self for line in (*rule.comments, format_rule(rule))]
        rule_lines += self.closing_comments
        return join_sections(rule_lines, self.scenario, self.fingerprints)

    def _find_round_trip_error(self, text: str) -> str | None:
        """Return why a file with `text` would not load as this pattern set, or None if it would."""
        try:
            reject_binary_content(text, "generated text")
            reloaded = self.parse(text, "generated text")
        except InputError as error:
            return f"these patterns would not load from a file: {error}"
        if difference := next(_describe_differences(self, reloaded), None):
            return f"a pattern file cannot store {difference}. Change that value."
        return None


def _describe_differences(original: PatternSet, reloaded: PatternSet) -> Iterator[str]:
    """Yield a description of each value of `original` that saving and loading changed."""
    for rule, reloaded_rule in zip(original, reloaded, strict=False):
        for name in _EXACT_RULE_FIELDS:
            value, reloaded_value = getattr(rule, name), getattr(reloaded_rule, name)
            if value != reloaded_value:
                yield (
                    f"{name}={value!r} of the rule {str(rule.pattern)!r}, "
                    f"which would load as {reloaded_value!r}"
                )
    if len(original) != len(reloaded):
        yield f"these {len(original)} rules, which would load as {len(reloaded)}"
    for name in ("scenario", "fingerprints", "closing_comments"):
        if (value := getattr(original, name)) != getattr(reloaded, name):
            yield f"{name}={value!r:.{MAX_REPORTED_VALUE_LENGTH}}, which would load differently"
