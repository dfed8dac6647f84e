"""The working record of one event while its arguments are being collected."""

from collections import Counter
from collections.abc import Iterable, KeysView
from dataclasses import dataclass, field
from typing import Self

from hybrid_ie.events.time_and_location import TimeAndLocation
from hybrid_ie.nlp.english.event_cues import DEFINITE_DETERMINERS
from hybrid_ie.nlp.grammar import find_prepositional_objects
from hybrid_ie.predictions import ArgumentPrediction
from hybrid_ie.schema.scenario import DATE, PLACE

SHARED_FILLER_DISTANCE = -0.1
"""Less than 0, so that an event with the same filler is nearer than others in the sentence."""
LATER_EVENT_PENALTY = 0.5
"""Added to the distance of an event that follows the argument: news puts causes before effects."""


@dataclass(eq=False)
class EventCluster:
    """The arguments of one event. It starts as one clause (an event mention) and absorbs others.

    Attributes:
        arguments: The arguments of the event itself, without those of its sub-events.
        entities: The ids, in the document's `EntityIndex`, of the entities that fill each role.
        time_and_location: The date and place candidates of each of its sentences, by sentence
            index in ascending order.
        type_scores: The evidence for each event type: a sum of weighted probabilities.
        new_event_sentence_index: The first of its sentences that calls it a new event, as
            "In a separate incident" does, or None.
        subevents: The arguments of its sub-events.
    """

    arguments: list[ArgumentPrediction] = field(default_factory=list)
    entities: dict[str, set[int]] = field(default_factory=dict)
    time_and_location: dict[int, TimeAndLocation] = field(default_factory=dict)
    type_scores: Counter[str] = field(default_factory=Counter)
    new_event_sentence_index: int | None = None
    subevents: list[ArgumentPrediction] = field(default_factory=list)

    @classmethod
    def from_subevent(cls, argument: ArgumentPrediction, event_type: str) -> Self:
        """Return a cluster of `event_type` for a sub-event `argument` that has no parent event."""
        return cls(
            arguments=[argument],
            time_and_location={argument.sentence.index: {DATE: [], PLACE: []}},
            type_scores=Counter({event_type: 1}),
            subevents=[argument],
        )

    @classmethod
    def from_clusters(cls, clusters: Iterable[EventCluster]) -> Self:
        """Return a new cluster that combines `clusters`, which are left unchanged."""
        combined_cluster = cls()
        for cluster in clusters:
            combined_cluster.absorb_cluster(cluster)
        return combined_cluster

    @property
    def start(self) -> tuple[int, int]:
        """The (sentence index, head index) of its first argument in the text."""
        return min(argument.position for argument in self.arguments)

    @property
    def sentence_indices(self) -> KeysView[int]:
        """The indices of the sentences of its event mentions."""
        return self.time_and_location.keys()

    @property
    def type(self) -> str:
        """The event type with the highest score."""
        return max(self.type_scores, key=self.type_scores.__getitem__)

    @property
    def confidence(self) -> float:
        """The probability that it is a reportable event: the highest of any of its arguments."""
        return max(argument.event_confidence for argument in self.arguments)

    def has_filler(self, argument: ArgumentPrediction) -> bool:
        """Return whether one of its arguments, in any role, has the head token of `argument`."""
        position = argument.position
        return any(member.position == position for member in self.arguments)

    def compute_sentence_distance(self, argument: ArgumentPrediction) -> float:
        """Return the number of sentences between `argument` and its nearest event mention.

        SHARED_FILLER_DISTANCE and LATER_EVENT_PENALTY break ties between events.
        """
        if self.has_filler(argument):
            return SHARED_FILLER_DISTANCE
        offsets = (argument.sentence.index - index for index in self.sentence_indices)
        return min(offset if offset >= 0 else LATER_EVENT_PENALTY - offset for offset in offsets)

    def compute_token_distance(self, argument: ArgumentPrediction) -> int:
        """Return the number of tokens from `argument` to its nearest argument in that sentence.

        The distance is 0 if the two have the same trigger, or if it has no argument there.
        """
        distances = (
            0 if member.trigger == argument.trigger else abs(member.head - argument.head)
            for member in self.arguments
            if member.sentence is argument.sentence
        )
        return min(distances, default=0)

    def get_values(self, kind: str) -> set[str]:
        """Return each DATE or PLACE candidate's lowercase value, or its words if it has none."""
        return {
            str(candidate.value or " ".join(candidate.phrase.words)).lower()
            for candidates_by_kind in self.time_and_location.values()
            for candidate in candidates_by_kind[kind]
        }

    def add_argument(self, argument: ArgumentPrediction, entity_id: int | None) -> None:
        """Add `argument`, whose `entity_id` is None if it is a quantity and not an entity."""
        self.arguments.append(argument)
        if entity_id is not None:
            self.entities.setdefault(argument.role, set()).add(entity_id)

    def absorb_cluster(self, cluster: EventCluster) -> None:
        """Add the contents of `cluster`, except its sub-events, which are attached afterward."""
        self.arguments += cluster.arguments
        self.type_scores.update(cluster.type_scores)
        for role, entity_ids in cluster.entities.items():
            self.entities.setdefault(role, set()).update(entity_ids)
        self.time_and_location = dict(
            sorted((cluster.time_and_location | self.time_and_location).items())
        )
        new_event_indices = (self.new_event_sentence_index, cluster.new_event_sentence_index)
        self.new_event_sentence_index = min(
            (index for index in new_event_indices if index is not None), default=None
        )


type EventMention = EventCluster
"""A cluster of one clause or trigger, before it is joined with others."""


def is_anaphoric(argument: ArgumentPrediction) -> bool:
    """Return whether `argument` refers back to an event that is reported elsewhere.

    It does if it is a continuation, or if its trigger is a definite noun, as in "the recall".
    """
    if argument.is_continuation:
        return True
    sentence, trigger = argument.sentence, argument.trigger
    if trigger is None or not sentence.tags[trigger].startswith("NN"):
        return False
    # In "responsibility for the recall", the event is the object of the trigger's preposition.
    nouns = [trigger, *(noun for _, noun in find_prepositional_objects(sentence, trigger))]
    first_words = (sentence.lower[sentence.get_subtree_bounds(noun)[0]] for noun in nouns)
    return not DEFINITE_DETERMINERS.isdisjoint(first_words)
