"""Classification of one document's errors, each with the edit that would correct it.

An event id is the index of a predicted event. A gold event has the id of the predicted event that
it is aligned with or, if it is unaligned, an id after those of all predicted events.
"""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from hybrid_ie.evaluation.metrics import (
    NormalizedEntity,
    find_best_alignment,
    is_accepted_type,
    is_same_entity,
    normalize_entity,
)
from hybrid_ie.nlp.mentions import normalize_mention
from hybrid_ie.records import Entity, Event, Mention, get_primary_type

MISSED = "missed"
SPURIOUS = "spurious"

# In the alignment of events, one shared filler outweighs a matching type.
_SHARED_FILLER_WEIGHT = 2
_MATCHING_TYPE_WEIGHT = 1


class Argument(NamedTuple):
    """One entity in one role of a predicted or gold event."""

    event_id: int
    role: str
    entity: Entity

    @property
    def all_texts(self) -> NormalizedEntity:
        """The normalized texts of all mentions, any of which is correct for a gold argument."""
        return normalize_entity(self.entity)

    @property
    def scored_texts(self) -> NormalizedEntity:
        """A set of the first mention's normalized text, by which a prediction is judged."""
        return normalize_entity(self.entity[:1])

    def has_text_of(self, gold: Argument) -> bool:
        """Return whether this prediction's first mention is a mention of `gold`, in any role."""
        return self.scored_texts <= gold.all_texts

    def is_correct_for(self, gold: Argument) -> bool:
        """Return whether this prediction has the role and a text of `gold`, in any event."""
        return self.role == gold.role and self.has_text_of(gold)

    def has_overlap_with(self, gold: Argument) -> bool:
        """Return whether the roles are equal, and one mention has all the words of the other."""
        if self.role != gold.role:
            return False
        words = set(normalize_mention(self.entity[0].text).split())
        gold_word_sets = (set(text.split()) for text in gold.all_texts)
        return any(words <= gold_words or gold_words <= words for gold_words in gold_word_sets)


type _EntityGroup = list[Argument]
"""The arguments that have one entity in one role, in different events. The first stands for all."""


class ErrorItem(NamedTuple):
    """A missed or spurious filler or event, under which an error is listed.

    Attributes:
        side: MISSED or SPURIOUS.
        role: The filler's role, or "" for an event.
        mention: The filler's first mention, or the event's type as a mention without offsets.
    """

    side: str
    role: str
    mention: Mention

    @classmethod
    def from_argument(cls, side: str, argument: Argument) -> ErrorItem:
        """Return the item that lists a filler."""
        return cls(side, argument.role, argument.entity[0])

    @classmethod
    def from_event(cls, side: str, event: Event) -> ErrorItem:
        """Return the item that lists a whole event."""
        return cls(side, "", Mention(event.type))


@dataclass(frozen=True, slots=True)
class Correction:
    """One error, and the edit of the predictions that corrects it.

    Attributes:
        kind: The category of the error, such as "wrong span".
        items: What to list for the error. A substitution has a spurious and a missed item.
        removed_arguments: The predicted arguments to delete.
        added_arguments: The arguments to insert.
        event_types: The new type of each event to add or retype, by event id. None deletes it.
    """

    kind: str
    items: Sequence[ErrorItem]
    removed_arguments: Sequence[Argument] = ()
    added_arguments: Sequence[Argument] = ()
    event_types: Mapping[int, str | None] = field(default_factory=dict)


class EventComparison:
    """The alignment of one document's predicted events with its gold events.

    Unlike scoring, it aligns events by their fillers even if their types differ, so that a wrong
    type is one error.

    Args:
        gold_events: The document's annotated events.
        predicted_events: The events to compare with them.
        roles: The roles that are scored. Predicted fillers of other roles are ignored.
    """

    def __init__(
        self, gold_events: Sequence[Event], predicted_events: Sequence[Event], roles: Container[str]
    ) -> None:
        self._predicted_events = predicted_events
        self._predicted_arguments = [
            argument
            for event_id, event in enumerate(predicted_events)
            for argument in _list_arguments(event_id, event)
            if argument.role in roles
        ]
        predicted_count = len(predicted_events)
        alignment = find_best_alignment(
            [
                [self._compute_gain(gold_event, event_id) for event_id in range(predicted_count)]
                for gold_event in gold_events
            ]
        )
        self._gold_event_by_id = {
            alignment.get(gold_index, predicted_count + gold_index): gold_event
            for gold_index, gold_event in enumerate(gold_events)
        }
        self._gold_arguments = [
            argument
            for event_id, gold_event in self._gold_event_by_id.items()
            for argument in _list_arguments(event_id, gold_event)
        ]

    def find_corrections(self, unreachable_entities: Container[Entity] = ()) -> list[Correction]:
        """Return the errors in fillers, then those in events.

        Args:
            unreachable_entities: The gold entities to classify as "no candidate" if missed.
        """
        corrections = [*self._find_filler_errors(unreachable_entities), *self._find_event_errors()]
        for event_id, gold_event in self._gold_event_by_id.items():
            corrections += self._find_gold_event_errors(event_id, gold_event)
        return corrections

    def apply_corrections(self, corrections: Iterable[Correction]) -> tuple[Event, ...]:
        """Return the predicted events after `corrections`, with only their types and roles."""
        arguments = list(self._predicted_arguments)
        type_by_id: dict[int, str | None] = {
            event_id: event.type for event_id, event in enumerate(self._predicted_events)
        }
        for correction in corrections:
            arguments = [
                argument for argument in arguments if argument not in correction.removed_arguments
            ]
            arguments += correction.added_arguments
            type_by_id.update(correction.event_types)

        roles_by_id: dict[int, dict[str, tuple[Entity, ...]]] = defaultdict(dict)
        for event_id, role, entity in dict.fromkeys(arguments):
            fillers = roles_by_id[event_id].get(role, ())
            if all(entity[0].text != filler[0].text for filler in fillers):
                roles_by_id[event_id][role] = (*fillers, entity)
            if event_id not in type_by_id:  # a filler of an unaligned gold event adds that event
                type_by_id[event_id] = get_primary_type(self._gold_event_by_id[event_id])
        return tuple(
            Event(event_type, roles_by_id[event_id])
            for event_id, event_type in type_by_id.items()
            if event_type is not None
        )

    def _compute_gain(self, gold_event: Event, event_id: int) -> int:
        """Return the gain of aligning `gold_event` with the predicted event `event_id`."""
        predicted_arguments = self._get_predicted_arguments(event_id)
        gain = sum(
            _SHARED_FILLER_WEIGHT
            for gold in _list_arguments(event_id, gold_event)
            if any(predicted.has_overlap_with(gold) for predicted in predicted_arguments)
        )
        if is_accepted_type(gold_event.type, self._predicted_events[event_id].type):
            gain += _MATCHING_TYPE_WEIGHT
        return gain

    def _get_predicted_arguments(self, event_id: int) -> list[Argument]:
        return [argument for argument in self._predicted_arguments if argument.event_id == event_id]

    def _get_gold_arguments(self, event_id: int) -> list[Argument]:
        return [argument for argument in self._gold_arguments if argument.event_id == event_id]

    def _is_predicted(self, event_id: int) -> bool:
        """Return False for the id of an unaligned gold event, and True for any other."""
        return event_id < len(self._predicted_events)

    def _find_filler_errors(self, unreachable_entities: Container[Entity]) -> Iterator[Correction]:
        """Yield errors as the "entity" measure counts them: once per document, not per event."""
        spurious_groups, missed_groups = self._find_unmatched_groups()
        for spurious_group in spurious_groups:
            predicted = spurious_group[0]
            spurious_item = ErrorItem.from_argument(SPURIOUS, predicted)
            substitution = self._find_substitution(predicted, missed_groups)
            if substitution is None:
                kind = self._classify_spurious_filler(spurious_group)
                yield Correction(kind, [spurious_item], removed_arguments=spurious_group)
                continue
            kind, missed_group = substitution
            missed_groups.remove(missed_group)
            gold = missed_group[0]
            yield Correction(
                kind,
                [spurious_item, ErrorItem.from_argument(MISSED, gold)],
                removed_arguments=spurious_group,
                added_arguments=[
                    gold._replace(event_id=argument.event_id) for argument in spurious_group
                ],
            )
        for missed_group in missed_groups:
            yield Correction(
                self._classify_missed_filler(missed_group, unreachable_entities),
                [ErrorItem.from_argument(MISSED, missed_group[0])],
                added_arguments=missed_group,
            )

    def _find_unmatched_groups(self) -> tuple[list[_EntityGroup], list[_EntityGroup]]:
        """Match entities greedily, one to one. Return the predicted and gold ones that remain."""
        spurious_groups = _group_by_entity(
            self._predicted_arguments, lambda argument: argument.scored_texts
        )
        missed_groups = []
        for gold_group in _group_by_entity(
            self._gold_arguments, lambda argument: argument.all_texts
        ):
            for predicted_group in spurious_groups:
                if predicted_group[0].is_correct_for(gold_group[0]):
                    spurious_groups.remove(predicted_group)
                    break
            else:
                missed_groups.append(gold_group)
        return spurious_groups, missed_groups

    def _find_substitution(
        self, predicted: Argument, missed_groups: Sequence[_EntityGroup]
    ) -> tuple[str, _EntityGroup] | None:
        """Return the kind of error and the missed entity, if `predicted` is a near miss of one."""
        if any(predicted.is_correct_for(gold) for gold in self._gold_arguments):
            return None  # it duplicates a correct prediction
        for missed_group in missed_groups:
            if predicted.has_overlap_with(missed_group[0]):
                return "wrong span", missed_group
        for missed_group in missed_groups:
            if predicted.has_text_of(missed_group[0]):
                return "wrong role", missed_group
        return None

    def _classify_spurious_filler(self, spurious_group: _EntityGroup) -> str:
        predicted = spurious_group[0]
        if any(predicted.has_overlap_with(gold) for gold in self._gold_arguments):
            return "split entity"
        if any(predicted.has_text_of(gold) for gold in self._gold_arguments):
            return "wrong role"
        is_in_gold_event = any(
            self._find_related_gold_id(argument.event_id) is not None for argument in spurious_group
        )
        return "extra filler" if is_in_gold_event else "irrelevant incident"

    def _classify_missed_filler(
        self, missed_group: _EntityGroup, unreachable_entities: Container[Entity]
    ) -> str:
        gold = missed_group[0]
        if any(
            predicted.role == gold.role and predicted.all_texts & gold.all_texts
            for predicted in self._predicted_arguments
        ):
            return "merged entity"
        if gold.entity in unreachable_entities:
            return "no candidate"
        is_event_detected = any(
            self._is_predicted(argument.event_id)
            or self._find_arguments_in_other_events(argument.event_id)
            for argument in missed_group
        )
        return "missed filler" if is_event_detected else "missed event"

    def _find_related_gold_id(self, event_id: int) -> int | None:
        """Return the gold event that a predicted event is aligned with or shares a filler with."""
        if event_id in self._gold_event_by_id:
            return event_id
        predicted_arguments = self._get_predicted_arguments(event_id)
        for gold in self._gold_arguments:
            if any(predicted.is_correct_for(gold) for predicted in predicted_arguments):
                return gold.event_id
        return None

    def _find_arguments_in_other_events(self, event_id: int) -> list[Argument]:
        """Return a prediction for each filler of a gold event that only other events contain."""
        arguments = []
        for gold in self._get_gold_arguments(event_id):
            matches = [
                predicted
                for predicted in self._predicted_arguments
                if predicted.is_correct_for(gold)
            ]
            if matches and all(match.event_id != event_id for match in matches):
                arguments.append(matches[0])
        return arguments

    def _find_event_errors(self) -> Iterator[Correction]:
        """Yield an error for each predicted event that is unaligned or has the wrong type."""
        for event_id, event in enumerate(self._predicted_events):
            spurious_item = ErrorItem.from_event(SPURIOUS, event)
            gold_id = self._find_related_gold_id(event_id)
            if gold_id is None:
                yield Correction(
                    "irrelevant incident", [spurious_item], event_types={event_id: None}
                )
            elif gold_id != event_id:
                moved_arguments = [
                    argument._replace(event_id=gold_id)
                    for argument in self._get_predicted_arguments(event_id)
                ]
                yield Correction(
                    "split event",
                    [spurious_item],
                    added_arguments=moved_arguments,
                    event_types={event_id: None},
                )
            else:
                gold_event = self._gold_event_by_id[event_id]
                if not is_accepted_type(gold_event.type, event.type):
                    yield Correction(
                        "wrong type",
                        [spurious_item, ErrorItem.from_event(MISSED, gold_event)],
                        event_types={event_id: get_primary_type(gold_event)},
                    )

    def _find_gold_event_errors(self, event_id: int, gold_event: Event) -> Iterator[Correction]:
        """Yield the errors of a gold event that is unaligned, or whose fillers are elsewhere."""
        outside_arguments = self._find_arguments_in_other_events(event_id)
        missed_item = ErrorItem.from_event(MISSED, gold_event)
        if self._is_predicted(event_id):
            for argument in outside_arguments:
                # An argument of an unaligned event is already counted in a "split event".
                if argument.event_id in self._gold_event_by_id:
                    item = ErrorItem.from_argument(MISSED, argument)
                    yield self._build_move("wrong event", item, [argument], event_id)
        elif outside_arguments:
            yield self._build_move("merged event", missed_item, outside_arguments, event_id)
        else:
            yield Correction(
                "missed event", [missed_item], event_types={event_id: get_primary_type(gold_event)}
            )

    def _build_move(
        self, kind: str, item: ErrorItem, arguments: Sequence[Argument], target_id: int
    ) -> Correction:
        """Return the correction that moves `arguments` to the event `target_id`.

        An argument that is also correct in its present event is copied instead.
        """
        misplaced_arguments = [
            argument
            for argument in arguments
            if not any(map(argument.is_correct_for, self._get_gold_arguments(argument.event_id)))
        ]
        return Correction(
            kind,
            [item],
            removed_arguments=misplaced_arguments,
            added_arguments=[argument._replace(event_id=target_id) for argument in arguments],
        )


def _list_arguments(event_id: int, event: Event) -> list[Argument]:
    return [Argument(event_id, role, entity) for role, entity in event.fillers()]


def _group_by_entity(
    arguments: Iterable[Argument], get_texts: Callable[[Argument], NormalizedEntity]
) -> list[_EntityGroup]:
    """Group the arguments of equal role whose texts, by `get_texts`, denote the same entity."""
    groups: list[_EntityGroup] = []
    for argument in arguments:
        texts = get_texts(argument)
        for group in groups:
            if group[0].role == argument.role and is_same_entity(texts, get_texts(group[0])):
                group.append(argument)
                break
        else:
            groups.append([argument])
    return groups
