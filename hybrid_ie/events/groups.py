"""Joining events of a scenario's groups into templates, by the roles that they share.

A template is one output event with the roles of all its members, which become its sub-events.
For example, one person's departure and another's appointment make one succession.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from hybrid_ie.events.event_cluster import EventCluster
from hybrid_ie.records import Entity, Event
from hybrid_ie.schema.scenario import Group

MAX_SENTENCE_DISTANCE = 3
"""The greatest distance at which an event joins a template without agreeing in every role."""
PROXIMITY_WEIGHT = 0.5
"""The score for being within MAX_SENTENCE_DISTANCE. An agreeing role scores 1."""


def merge_grouped_events(
    events_by_cluster: Mapping[EventCluster, Event], groups: Mapping[str, Group]
) -> Iterator[Event]:
    """Yield the events in order, with each template in the position of its first member.

    Args:
        events_by_cluster: The record of each event, in text order.
        groups: The scenario's groups, by name. Events of other types are yielded unchanged.
    """
    templates_by_first_member = {
        members[0]: _build_template(name, [events_by_cluster[member] for member in members])
        for name, group in groups.items()
        for members in _partition_clusters(events_by_cluster, group)
    }
    grouped_types = {event_type for group in groups.values() for event_type in group.events}
    for cluster, event in events_by_cluster.items():
        if cluster in templates_by_first_member:
            yield templates_by_first_member[cluster]
        elif event.type not in grouped_types:
            yield event


def _partition_clusters(clusters: Iterable[EventCluster], group: Group) -> list[list[EventCluster]]:
    """Return the members of each template. A cluster joins the best one, and the last of equals."""
    templates: list[list[EventCluster]] = []
    for cluster in clusters:
        if cluster.type not in group.events:
            continue
        scored_indices = [
            (_score_membership(cluster, members, group), index)
            for index, members in enumerate(templates)
        ]
        best_score, best_index = max(scored_indices, default=(0.0, 0))
        if best_score > 0:
            templates[best_index].append(cluster)
        else:
            templates.append([cluster])
    return templates


def _score_membership(
    cluster: EventCluster, members: Sequence[EventCluster], group: Group
) -> float:
    """Return how well `cluster` fits the template of `members`, or 0 if it cannot join it.

    A template has at most one event of each type, and no disagreement in a role of `group.same`.
    A role that one side leaves empty counts as compatible only within MAX_SENTENCE_DISTANCE.
    """
    agreement_count = 0
    for member in members:
        if member.type == cluster.type:
            return 0
        for role in cluster.entities.keys() & member.entities.keys() & set(group.same):
            if cluster.entities[role].isdisjoint(member.entities[role]):
                return 0
            agreement_count += 1
    distance = min(member.compute_sentence_distance(cluster.arguments[0]) for member in members)
    if distance <= MAX_SENTENCE_DISTANCE:
        return agreement_count + PROXIMITY_WEIGHT
    return agreement_count if agreement_count >= len(group.same) else 0


def _build_template(group_name: str, members: Sequence[Event]) -> Event:
    """Return an event with the distinct fillers of `members`, and their highest confidence."""
    entities_by_role: dict[str, list[Entity]] = defaultdict(list)
    for member in members:
        for role, entity in member.fillers():
            if entity not in entities_by_role[role]:
                entities_by_role[role].append(entity)
    return Event(
        group_name,
        roles={role: tuple(entities_by_role[role]) for role in sorted(entities_by_role)},
        triggers=tuple(trigger for member in members for trigger in member.triggers),
        subevents=tuple(members),
        confidence=max(member.confidence or 0 for member in members),
    )
