"""The scenario: a user's definition of the events to extract, and of their roles."""

import json
import re
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path
from typing import Self

import msgspec

from hybrid_ie.errors import InputError
from hybrid_ie.io.text import read_text
from hybrid_ie.nlp.english.causes import DEFAULT_COMPETING_CAUSES, DEFAULT_GENERIC_TERMS
from hybrid_ie.paths import resolve_resource_path
from hybrid_ie.schema.examples import Example
from hybrid_ie.schema.toml_reader import SettingError, SettingPath, parse_toml, validate_choices
from hybrid_ie.schema.toml_writer import format_toml

NAME_CLASSES = ("person", "organization", "place", "facility", "vehicle", "technology")
"""The semantic classes of proper names that a role can accept."""

VALUE_KINDS = DATE, PLACE, NUMBER = "date", "place", "number"
"""The kinds of role whose fillers have a normalized value."""

RESERVED_NAMES = ("new", "accepted", "rejected")
"""The statuses of a pattern, which a pattern file refuses in its role and event columns."""

_PATTERN_SYNTAX_REGEX = re.compile(
    r"[#|]|<(?:subject|object|noun|possessive|modifier)>", re.IGNORECASE
)
"""What a pattern file reads as the start of a comment, a column separator or a pattern's slot."""

_LOADABLE_NAME_REGEX = re.compile(r"[^\s|#](?:[^|\r\n]*[^\s|])?")
"""More lenient than `validate_name`, because models can store names that pattern files cannot."""

_SAMPLE_EXAMPLE = '"[Norvik Motors](Company) recalled [its trucks](Product)."'


class _TomlTable(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A table of a scenario file. Its field names are the TOML keys."""


class Role(_TomlTable, frozen=True):
    """The fillers that a role accepts.

    Attributes:
        words: Typical fillers. Words with similar vectors are accepted too.
        names: The NAME_CLASSES whose proper names it accepts.
        kind: One of VALUE_KINDS, or "" if its fillers have no normalized value.
    """

    words: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    kind: str = ""


class EventType(_TomlTable, frozen=True):
    """A type of event, defined by example.

    Attributes:
        examples: Sentences that report it, with each filler written as `[its words](Role)`.
        triggers: Other words that name it.
        requires: The event types of which it is a sub-event. If empty, the type is "essential"
            (Grishman 2010): it is reported on its own.
    """

    examples: tuple[str, ...] = ()
    triggers: tuple[str, ...] = ()
    requires: tuple[str, ...] = ()


class Qualifier(_TomlTable, frozen=True):
    """A label for events or fillers that a cue word governs, such as "planned" or "suspected".

    Attributes:
        examples: Sentences with a cue word. If they annotate fillers, it labels those roles.
        triggers: Other cue words.
    """

    examples: tuple[str, ...] = ()
    triggers: tuple[str, ...] = ()


class Group(_TomlTable, frozen=True):
    """Event types that are reported together in one template, though none requires another.

    Attributes:
        events: The member event types.
        same: The roles in which the members of one template must agree.
    """

    events: tuple[str, ...] = ()
    same: tuple[str, ...] = ()


class Scenario(_TomlTable, frozen=True):
    """The events to extract, as a scenario file declares them.

    Attributes:
        name: The type of an event that has no more specific one.
        roles: The roles, by name, in the order of a table's columns.
        events: The event types, by name.
        qualifiers: The qualifiers, by name.
        groups: The groups, by name.
        competing_causes: Nouns for other kinds of event: by default accidents, disasters and
            diseases. A sub-event is dropped if its clause gives as its cause one of them, a similar
            word, or any noun of the semantic class "event", unless that word describes one of the
            essential event types.
        generic_terms: Nouns that may stand for the scenario's own event, and so are never a
            competing cause.
    """

    name: str = "event"
    roles: dict[str, Role] = {}
    events: dict[str, EventType] = {}
    qualifiers: dict[str, Qualifier] = {}
    groups: dict[str, Group] = {}
    competing_causes: tuple[str, ...] = DEFAULT_COMPETING_CAUSES
    generic_terms: tuple[str, ...] = DEFAULT_GENERIC_TERMS

    @property
    def subevent_types(self) -> list[str]:
        """The event types that are reported only as sub-events of an essential event."""
        return [name for name, event_type in self.events.items() if event_type.requires]

    @property
    def essential_types(self) -> list[str]:
        """The event types that require no other."""
        return [name for name, event_type in self.events.items() if not event_type.requires]

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read the scenario file at `path`, or the shipped scenario of that name.

        Raises:
            InputError: If the file is missing or invalid.
        """
        resolved_path = resolve_resource_path(path, ".toml")
        return cls.parse(read_text(resolved_path), str(resolved_path))

    @classmethod
    def parse(cls, text: str, source_name: str = "scenario") -> Self:
        """Return the scenario that the TOML `text` declares.

        Raises:
            InputError: If `text` is invalid. The message starts with "source_name:line:".
        """
        return parse_toml(text, source_name, cls, cls.validate)

    def to_toml(self) -> str:
        """Return the text of a scenario file, without the settings that have their default."""
        settings = msgspec.to_builtins(self)
        # msgspec omits a non-empty default only if the value is the same object.
        if self.competing_causes == DEFAULT_COMPETING_CAUSES:
            settings.pop("competing_causes", None)
        if self.generic_terms == DEFAULT_GENERIC_TERMS:
            settings.pop("generic_terms", None)
        return format_toml(settings)

    def compute_digest(self) -> str:
        """Return a SHA-256 of its settings, which ignores the file's comments and layout."""
        return sha256(
            json.dumps(msgspec.to_builtins(msgspec.structs.asdict(self))).encode()
        ).hexdigest()

    def merge(self, overrides: Scenario) -> Scenario:
        """Return this scenario with the declarations of `overrides` added.

        The result has the name of `overrides`, and lists its roles first. Where both declare a
        role, event type, qualifier or group of one name, `overrides` takes precedence, as do its
        `competing_causes` and `generic_terms` unless they are the default.
        """
        inherited_roles = {
            name: role for name, role in self.roles.items() if name not in overrides.roles
        }
        has_default_causes = overrides.competing_causes == DEFAULT_COMPETING_CAUSES
        has_default_terms = overrides.generic_terms == DEFAULT_GENERIC_TERMS
        return Scenario(
            name=overrides.name,
            roles=overrides.roles | inherited_roles,
            events=self.events | overrides.events,
            qualifiers=self.qualifiers | overrides.qualifiers,
            groups=self.groups | overrides.groups,
            competing_causes=(self if has_default_causes else overrides).competing_causes,
            generic_terms=(self if has_default_terms else overrides).generic_terms,
        )

    def validate(self) -> None:
        """Check the names, the examples' markup, and the references between declarations.

        Raises:
            InputError: For the first invalid setting.
        """
        if not self.events:
            raise SettingError(
                [], f"no event type. Add [events.NAME] with examples = [{_SAMPLE_EXAMPLE}]."
            )
        for name in (self.name, *self.roles, *self.events, *self.qualifiers, *self.groups):
            if not _LOADABLE_NAME_REGEX.fullmatch(name):
                raise SettingError(
                    [name], f"{name!r} is not a valid name. Use letters, digits and hyphens."
                )
        for name, role in self.roles.items():
            validate_choices(["roles", name, "names"], role.names, NAME_CLASSES, "name class")
            if role.kind:
                validate_choices(["roles", name, "kind"], [role.kind], VALUE_KINDS, "kind")
        for name, event_type in self.events.items():
            self._validate_examples(["events", name], event_type.examples)
            self._validate_essential_types(["events", name, "requires"], event_type.requires)
        for name, qualifier in self.qualifiers.items():
            self._validate_examples(["qualifiers", name], qualifier.examples)
        for name, group in self.groups.items():
            self._validate_group(name, group)

    def _validate_essential_types(self, path: SettingPath, type_names: Iterable[str]) -> None:
        validate_choices(path, type_names, self.essential_types, "essential event")

    def _validate_examples(self, path: SettingPath, examples: Iterable[str]) -> None:
        for markup in examples:
            example = Example.parse(markup)
            if not example.is_well_formed:
                raise SettingError(
                    [*path, markup], f"malformed example {markup!r}. Write it as {_SAMPLE_EXAMPLE}"
                )
            annotated_roles = [span.role for span in example.spans]
            validate_choices([*path, markup], annotated_roles, self.roles, "role")

    def _validate_group(self, name: str, group: Group) -> None:
        self._validate_essential_types(["groups", name, "events"], group.events)
        types_in_other_groups = {
            type_name
            for other_name, other_group in self.groups.items()
            if other_name != name
            for type_name in other_group.events
        }
        if shared_types := types_in_other_groups.intersection(group.events):
            raise SettingError(
                ["groups", name],
                f"event type {min(shared_types)!r} is in two groups. Remove it from one.",
            )
        validate_choices(["groups", name, "same"], group.same, self.roles, "role")


def validate_name(name: str) -> None:
    """Check that a pattern file can store `name`, such as that of a role or an event type.

    Call this before writing a pattern file. `Scenario.parse` accepts more names.

    Raises:
        InputError: If a pattern file with `name` would not load, or would load another name.
    """
    if not name:
        reason = "it is empty"
    elif match := _PATTERN_SYNTAX_REGEX.search(name):
        reason = f"it contains {match[0]!r}, which is part of the file's syntax"
    elif name != " ".join(name.split()):
        reason = "it has white space other than single spaces between words"
    elif name.lower() in RESERVED_NAMES:
        reason = f"it is a pattern status ({', '.join(RESERVED_NAMES)})"
    else:
        return
    raise InputError(
        f"a pattern file cannot store the name {name!r}: {reason}. Rename it in the scenario "
        "and the annotations, using letters, digits and hyphens."
    )
