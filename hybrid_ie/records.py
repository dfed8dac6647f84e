"""Documents, annotations and results: frozen records that do not depend on spaCy."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

UNLABELED_ROLE = "filler"
"""The role of a filler whose pattern has no role."""

type Value = str | float
"""A date in ISO 8601, the name of a place, or a number."""


@dataclass(frozen=True, slots=True)
class Evidence:
    """The reason why a mention was reported. Extraction never reads it.

    Attributes:
        layer: The name of the stage that accepted the mention, such as "event sentence".
        patterns: The patterns that match the mention, strongest first.
        scores: The score that each stage gave it, by stage name.
    """

    layer: str
    patterns: tuple[str, ...] = ()
    scores: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Mention:
    """A span of a document's text.

    Attributes:
        text: The characters of the span.
        start: The offset of its first character. Results always have offsets; annotations may not.
        end: The offset after its last character.
        confidence: The estimated probability that it fills its role.
        evidence: The reason why it was reported.
        value: The normalized date, place or number, where the text determines one.
        qualifiers: The names of the scenario's qualifiers that apply, such as "suspected".
        kind: The kind of its role, if the role has one: "date", "place" or "number".
    """

    text: str
    start: int | None = None
    end: int | None = None
    confidence: float | None = field(default=None, compare=False)
    evidence: Evidence | None = field(default=None, compare=False)
    value: Value | None = None
    qualifiers: tuple[str, ...] = ()
    kind: str | None = field(default=None, compare=False)


type Entity = tuple[Mention, ...]
"""The mentions that refer to one thing, most informative first."""


@dataclass(frozen=True, slots=True)
class Event:
    """An extracted or annotated event.

    Attributes:
        type: The event type. An annotation may list alternatives, as in "attack / bombing".
        roles: The entities that fill each role, by role name.
        triggers: The words that name the event.
        subevents: The sub-events, such as the deaths in an attack, or the members of a group.
        qualifiers: The names of the scenario's qualifiers that apply, such as "attempted".
        confidence: The estimated probability that the text reports the event.
    """

    type: str
    roles: Mapping[str, tuple[Entity, ...]]
    triggers: tuple[Mention, ...] = ()
    subevents: tuple[Event, ...] = ()
    qualifiers: tuple[str, ...] = ()
    confidence: float | None = field(default=None, compare=False)

    def fillers(self) -> Iterator[tuple[str, Entity]]:
        """Yield a (role, entity) pair for each filler of the event."""
        for role, entities in self.roles.items():
            for entity in entities:
                yield role, entity


@dataclass(frozen=True, slots=True)
class Annotation:
    """The events that a labeler assigns to one document.

    Attributes:
        events: The events, in the form of `Document.events`. An empty tuple means there are none.
    """

    events: tuple[Event, ...]


@dataclass(frozen=True, slots=True)
class Document:
    """A text, with its relevance label and annotations if it has them.

    Attributes:
        id: An identifier that is unique in its corpus.
        text: The full text.
        relevant: Whether it reports the kind of event, or None if that is unknown.
        events: The annotated events. `()` states that there are none; None, that it is unannotated.
        source_location: The file and line that it was read from, or "".
        date: The publication date, against which relative dates such as "yesterday" are resolved.
        kept: The input columns to copy to the results, by column name.
    """

    id: str
    text: str
    relevant: bool | None = None
    events: tuple[Event, ...] | None = None
    source_location: str = field(default="", compare=False)
    date: str | None = None
    kept: Mapping[str, str] = field(default_factory=dict, compare=False)

    @property
    def label(self) -> bool | None:
        """`relevant` or, if that is None, whether the annotations have an event."""
        if self.relevant is None and self.events is not None:
            return bool(self.events)
        return self.relevant

    @property
    def display_location(self) -> str:
        """The prefix of messages about this document: `source_location`, or else its id."""
        return self.source_location or f"document {self.id!r}"


@dataclass(frozen=True, slots=True)
class InvalidDocument:
    """A placeholder in a stream for a document that could not be read, with the error message."""

    id: str
    error: str


@dataclass(frozen=True, slots=True)
class Result:
    """The output of an extractor for one document.

    Attributes:
        id: The document's id.
        relevance: The estimated probability that the document reports the kind of event.
        events: The extracted events, in order of appearance.
        error: The reason why the document was not processed, or None if it was.
        made_by: The provenance: the digests and settings that determine the result, by name.
        document: The input document, where it is available.
        kept: The input columns that were copied from the document, by column name.
    """

    id: str
    relevance: float = 0.0
    events: tuple[Event, ...] = ()
    error: str | None = None
    made_by: Mapping[str, str] = field(default_factory=dict)
    document: Document | None = field(default=None, compare=False, repr=False)
    kept: Mapping[str, str] = field(default_factory=dict, compare=False)


def list_accepted_types(gold_type: str) -> list[str]:
    """Return the predicted types that are correct for `gold_type`, the primary one first.

    " / " separates alternatives. A slash without spaces may be part of one name, so
    "merger/acquisition" is its own primary type, and accepts each half as well.
    """
    names = [*gold_type.split(" / "), *gold_type.split("/"), gold_type]
    return list(dict.fromkeys(name.strip() for name in names))


def get_primary_type(event: Event) -> str:
    """Return the type that a model learns from an annotated `event`, or "event" if it has none."""
    return list_accepted_types(event.type)[0] or "event"
