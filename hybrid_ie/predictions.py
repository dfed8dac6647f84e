"""The records that rules and models pass to the event builder."""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import NamedTuple

from hybrid_ie.nlp.phrases import Phrase
from hybrid_ie.nlp.sentence import Sentence
from hybrid_ie.records import Evidence, Mention, Value

NO_ROLE = ""
"""The role of a prediction that only marks a trigger."""

MIN_CHUNK_ARGUMENTS = 200
"""The number of arguments after which `split_into_chunks` starts a new chunk."""

CONFIDENCE_DECIMALS = 4


class RuleSource(NamedTuple):
    """The rules that extracted an argument.

    Attributes:
        patterns: The text of each pattern that agrees on the role, strongest first.
        event_type: The event type that the deciding rule declares, or "" if it declares none.
        requires_event_context: Whether that rule only adds to an event that another one found.
    """

    patterns: tuple[str, ...]
    event_type: str
    requires_event_context: bool


@dataclass(frozen=True, slots=True, eq=False)
class ArgumentPrediction:
    """One phrase predicted to fill one role.

    An argument with neither `event_type` nor `type_probabilities` cannot start an event, and is
    attached to the nearest one.

    Attributes:
        phrase: The filler.
        role: The role name, or NO_ROLE.
        confidence: The probability that `phrase` fills `role`.
        evidence: The reason to show to the user.
        event_type: The event or sub-event type, where the predictor commits to one.
        trigger: The index in `sentence` of the token that names the event.
        event_probability: The probability that the trigger is a reportable event, if estimated.
        type_probabilities: The probability of each event type, where a classifier scores them.
        pronoun: The matched pronoun, if `phrase` is its antecedent.
        value: The normalized date, place or number.
        kind: The kind of `role`, if it has one.
        is_continuation: Whether the clause only adds to an event reported elsewhere.
        subevent_probability: The probability of the sub-event `event_type` given the filler,
            where a classifier predicts one.
        entity_id: An id shared by coreferent arguments, or None to leave coreference to rules.
        rule_source: The rules that extracted it, if rules did.
    """

    phrase: Phrase
    role: str
    confidence: float
    evidence: Evidence
    event_type: str | None = None
    trigger: int | None = None
    event_probability: float | None = None
    type_probabilities: Mapping[str, float] = field(default_factory=dict)
    pronoun: Phrase | None = None
    value: Value | None = None
    kind: str | None = None
    is_continuation: bool = False
    subevent_probability: float | None = None
    entity_id: str | None = None
    rule_source: RuleSource | None = None

    @property
    def is_subevent(self) -> bool:
        """Whether a classifier predicted this sub-event of a filler that is also listed alone."""
        return self.subevent_probability is not None

    @property
    def attachment_probability(self) -> float | None:
        """The probability that it belongs to its event or sub-event, if a classifier gave one."""
        return self.subevent_probability or self.event_probability

    @property
    def rule_patterns(self) -> tuple[str, ...]:
        """The patterns of the rules that extracted it, strongest first. Empty if no rule did."""
        return self.rule_source.patterns if self.rule_source else ()

    def can_start_event(self, subevent_types: Container[str]) -> bool:
        """Return whether it is evidence of an event of its own, rather than of a sub-event."""
        if self.is_subevent:
            return False
        if self.type_probabilities:
            return True
        return self.event_type is not None and self.event_type not in subevent_types

    @property
    def event_confidence(self) -> float:
        """The probability of a reportable event: `event_probability`, or else `confidence`."""
        return self.event_probability or self.confidence

    @property
    def sentence(self) -> Sentence:
        """The sentence in which the argument was matched."""
        return (self.pronoun or self.phrase).sentence

    @property
    def head(self) -> int:
        """The index in `sentence` of the matched head token."""
        return (self.pronoun or self.phrase).head

    @property
    def position(self) -> tuple[int, int]:
        """The (sentence index, head index) pair, which sorts in text order."""
        return self.sentence.index, self.head

    def get_mention(self, phrase: Phrase | None = None) -> Mention:
        """Return the filler, or a coreferent `phrase`, as a mention with this evidence.

        The mention of a sub-event reports the probability of that sub-event.
        """
        return replace(
            (phrase or self.phrase).get_mention(),
            confidence=round(self.subevent_probability or self.confidence, CONFIDENCE_DECIMALS),
            evidence=self.evidence,
            value=self.value,
            kind=self.kind,
        )


class DocumentPrediction(NamedTuple):
    """The probability that one document is relevant, and the arguments predicted in it."""

    relevance: float
    arguments: Sequence[ArgumentPrediction]


def split_into_chunks(
    arguments: Sequence[ArgumentPrediction], sentence_count: int
) -> Iterator[tuple[range, list[ArgumentPrediction]]]:
    """Yield consecutive ranges of sentence indices, each with its arguments in text order.

    Arguments are compared pairwise only within a chunk, so time is linear in a long document.
    """
    start_index, chunk = 0, list[ArgumentPrediction]()
    ordered_arguments = sorted(arguments, key=lambda argument: argument.position)
    for index, sentence_arguments in groupby(ordered_arguments, lambda arg: arg.sentence.index):
        if len(chunk) >= MIN_CHUNK_ARGUMENTS:
            yield range(start_index, index), chunk
            start_index, chunk = index, []
        chunk += sentence_arguments
    yield range(start_index, sentence_count), chunk


class Omission(NamedTuple):
    """The stage that dropped a phrase, the reason in words, and the phrase's scores by name."""

    stage: str
    reason: str
    scores: dict[str, float]
