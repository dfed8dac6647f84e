"""Converting a finished event cluster into the `Event` record that users see."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from hybrid_ie.events.entity_index import EntityIndex
from hybrid_ie.events.event_cluster import EventCluster
from hybrid_ie.events.qualifiers import QualifierDetector
from hybrid_ie.events.quantities import select_largest_totals
from hybrid_ie.events.time_and_location import TimeAndLocationSelector
from hybrid_ie.predictions import CONFIDENCE_DECIMALS, NO_ROLE, ArgumentPrediction
from hybrid_ie.records import Entity, Event, Mention


@dataclass(frozen=True)
class EventConverter:
    """Chooses the fillers that an event reports, and converts them into records.

    Attributes:
        qualifiers: Labels events and fillers.
        time_and_location_selector: Fills the date and place roles that have no filler.
        trained_roles: The roles that a model fills, which the selector leaves empty.
    """

    qualifiers: QualifierDetector
    time_and_location_selector: TimeAndLocationSelector
    trained_roles: Collection[str]

    def convert_cluster(self, cluster: EventCluster, entity_index: EntityIndex) -> Event:
        """Return the event of `cluster`, with one sub-event for each sub-event type.

        The event's roles include the fillers of its sub-events. Its triggers and qualifiers come
        only from the arguments that have an event type.
        """
        reported_arguments = self._select_arguments(cluster, entity_index)
        arguments_by_subevent_type: dict[str, list[ArgumentPrediction]] = defaultdict(list)
        for argument in cluster.subevents:
            if argument in reported_arguments:
                arguments_by_subevent_type[argument.event_type or ""].append(argument)
        subevents = tuple(
            Event(event_type, self._build_roles(arguments, entity_index), _list_triggers(arguments))
            for event_type, arguments in arguments_by_subevent_type.items()
        )
        typed_arguments = [
            argument
            for argument in cluster.arguments
            if argument.event_type or argument.type_probabilities
        ]
        return Event(
            cluster.type,
            roles=self._build_roles(reported_arguments, entity_index),
            triggers=_list_triggers(typed_arguments),
            subevents=subevents,
            qualifiers=self.qualifiers.find_event_qualifiers(typed_arguments),
            confidence=round(cluster.confidence, CONFIDENCE_DECIMALS),
        )

    def _select_arguments(
        self, cluster: EventCluster, entity_index: EntityIndex
    ) -> list[ArgumentPrediction]:
        """Return the predicted arguments, the largest totals, and the best dates and places."""
        arguments = [*cluster.arguments, *cluster.subevents]
        # Only the quantities that rules found are missing from the index.
        entity_ids = entity_index.entity_ids
        totals = select_largest_totals(
            argument for argument in arguments if argument not in entity_ids
        )
        selected_arguments = [
            argument for argument in arguments if argument in entity_ids or argument in totals
        ]
        excluded_roles = {*self.trained_roles, *(argument.role for argument in selected_arguments)}
        selected_arguments += self.time_and_location_selector.select_arguments(
            cluster.time_and_location.values(), excluded_roles
        )
        return selected_arguments

    def _build_roles(
        self, arguments: Sequence[ArgumentPrediction], entity_index: EntityIndex
    ) -> dict[str, tuple[Entity, ...]]:
        """Return the distinct entities of each role in text order, with roles sorted by name."""
        entities_by_role: dict[str, dict[int | ArgumentPrediction, Entity]] = defaultdict(dict)
        for argument in sorted(arguments, key=lambda argument: argument.position):
            # An argument that is not indexed is an entity of its own.
            identity = entity_index.entity_ids.get(argument, argument)
            if argument.role == NO_ROLE or identity in entities_by_role[argument.role]:
                continue
            first_mention, *other_mentions = entity_index.get_entity(argument)
            qualifiers = self.qualifiers.find_filler_qualifiers(
                argument.role, entity_index.list_head_tokens(argument)
            )
            entity = (replace(first_mention, qualifiers=qualifiers), *other_mentions)
            entities_by_role[argument.role][identity] = entity
        return {role: tuple(entities_by_role[role].values()) for role in sorted(entities_by_role)}


def _list_triggers(arguments: Sequence[ArgumentPrediction]) -> tuple[Mention, ...]:
    """Return the distinct triggers of `arguments`, in text order."""
    triggers_by_position = {
        (argument.sentence.index, trigger): argument.sentence.get_mention(trigger, trigger)
        for argument in arguments
        if (trigger := argument.trigger) is not None
    }
    return tuple(triggers_by_position[position] for position in sorted(triggers_by_position))
