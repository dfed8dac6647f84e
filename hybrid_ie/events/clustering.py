"""Event coreference: deciding which event mentions of a document report the same event."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Protocol

import networkx as nx

from hybrid_ie.events.event_cluster import EventCluster, EventMention, is_anaphoric
from hybrid_ie.nlp.morphology import stem_verb
from hybrid_ie.predictions import NO_ROLE
from hybrid_ie.schema.scenario import DATE, PLACE, Scenario

MAX_NEIGHBORS = 12
"""The number of earlier mentions that each is linked to, which keeps a long text's graph sparse."""
MAX_COMPARED_ARGUMENTS = 12
"""The number of a cluster's arguments that are searched for named subjects, to bound the time."""
SHARED_ENTITY_WEIGHT = 0.6
"""The weight added to the edge between two mentions for each entity that they share."""
MIN_TYPE_SIMILARITY = 0.8
"""The cosine similarity of type scores from which two clusters have the same event type."""
MIN_CONFLICT_MARGIN = 2
"""Two clusters conflict if their differences outnumber their shared fillers by this many."""

_EPSILON = 1e-9


class EventClusterer(Protocol):
    """A strategy for joining a document's event mentions into events."""

    def splits_by_trigger(self, scenario: Scenario) -> bool:
        """Return whether each trigger starts an event mention, rather than each main clause."""

    def cluster_mentions(
        self, mentions: Sequence[EventMention], scenario: Scenario
    ) -> list[EventCluster]:
        """Return one cluster for each event, in text order, leaving `mentions` unchanged."""


class RuleClusterer:
    """Joins event mentions unless they conflict."""

    def splits_by_trigger(self, scenario: Scenario) -> bool:
        """Return whether `scenario` has groups, whose members often share a clause."""
        return bool(scenario.groups)

    def cluster_mentions(
        self, mentions: Sequence[EventMention], scenario: Scenario
    ) -> list[EventCluster]:
        """Return the result of `cluster_by_rules`. With groups, every role is exclusive."""
        return cluster_by_rules(mentions, scenario.roles if scenario.groups else ())


class TriggerClusterer:
    """Reports one event for each trigger, as ACE does."""

    def splits_by_trigger(self, scenario: Scenario) -> bool:
        """Return True, whatever the scenario."""
        return True

    def cluster_mentions(
        self, mentions: Sequence[EventMention], scenario: Scenario
    ) -> list[EventCluster]:
        """Return each mention as an event of its own."""
        return list(mentions)


def cluster_by_rules(
    mentions: Sequence[EventMention], exclusive_roles: Collection[str] = ()
) -> list[EventCluster]:
    """Return new clusters that join `mentions`, in text order.

    This is single-link agglomerative clustering: the edges of a similarity graph are taken in
    order of decreasing weight, and each joins its two clusters unless `has_conflict` holds.

    Args:
        mentions: The event mentions, in text order.
        exclusive_roles: The roles in which different fillers always mean different events.
    """
    edges = _build_similarity_graph(mentions).edges(data="weight")
    roots = nx.utils.UnionFind()
    clusters_by_root = {
        index: EventCluster.from_clusters([mention]) for index, mention in enumerate(mentions)
    }
    for left_index, right_index, _ in sorted(edges, key=_get_edge_weight, reverse=True):
        left_root, right_root = roots[left_index], roots[right_index]
        if left_root == right_root or has_conflict(
            clusters_by_root[left_root], clusters_by_root[right_root], exclusive_roles
        ):
            continue
        roots.union(left_root, right_root)
        new_root = roots[left_root]
        absorbed_root = right_root if new_root == left_root else left_root
        clusters_by_root[new_root].absorb_cluster(clusters_by_root.pop(absorbed_root))
    return sorted(clusters_by_root.values(), key=lambda cluster: cluster.start)


def compute_type_similarity(left: EventCluster, right: EventCluster) -> float:
    """Return the cosine similarity of the two clusters' type scores, from 0 to 1."""
    dot_product = sum(
        score * right.type_scores[event_type] for event_type, score in left.type_scores.items()
    )
    left_norm = math.hypot(*left.type_scores.values())
    right_norm = math.hypot(*right.type_scores.values())
    return dot_product / (left_norm * right_norm + _EPSILON)


def has_conflict(
    left: EventCluster, right: EventCluster, exclusive_roles: Collection[str] = ()
) -> bool:
    """Return whether the rules keep two clusters apart.

    They do if `has_cannot_link` holds. They also do if the clusters share no sentence, and their
    differing roles and places outnumber their agreeing roles by MIN_CONFLICT_MARGIN. A learned
    clusterer may override that second condition.
    """
    if has_cannot_link(left, right, exclusive_roles):
        return True
    if _has_shared_sentence(left, right):
        return False
    agreeing_roles, differing_roles = _compare_roles(left, right)
    difference_count = len(differing_roles)
    if are_values_incompatible(left.get_values(PLACE), right.get_values(PLACE)):
        difference_count += 1
    return difference_count - len(agreeing_roles) >= MIN_CONFLICT_MARGIN


def has_cannot_link(
    left: EventCluster, right: EventCluster, exclusive_roles: Collection[str] = ()
) -> bool:
    """Return whether two clusters are certainly different events, which no clusterer may join.

    The evidence is a different filler in one of `exclusive_roles`, a different event type, a cue
    such as "in a separate incident", different named subjects of one verb, or different dates.
    """
    earlier, later = sorted([left, right], key=lambda cluster: min(cluster.sentence_indices))
    agreeing_roles, differing_roles = _compare_roles(earlier, later)
    has_shared_sentence = _has_shared_sentence(earlier, later)
    if not differing_roles.isdisjoint(exclusive_roles):
        return True

    if compute_type_similarity(earlier, later) < MIN_TYPE_SIMILARITY:
        # The types may differ only because one mention describes the other's event loosely.
        is_restatement = (
            all(argument.is_continuation for argument in earlier.arguments)
            or all(map(is_anaphoric, later.arguments))
            or (has_shared_sentence and not differing_roles)
        )
        if exclusive_roles or not is_restatement:
            return True

    # A common noun such as "workers" may recur in many events, but one affected name seldom does.
    has_different_fillers = not agreeing_roles or (
        bool(differing_roles)
        and _collect_affected_names(earlier).isdisjoint(_collect_affected_names(later))
    )
    is_introduced_as_new = (
        later.new_event_sentence_index is not None
        and min(earlier.sentence_indices) < later.new_event_sentence_index
    )
    if is_introduced_as_new and has_different_fillers:
        return True

    # "Alder closed a plant, and Birch closed another" reports two events.
    if not agreeing_roles and _collect_named_actions(earlier) & _collect_named_actions(later):
        return True

    return (
        not has_shared_sentence
        and has_different_fillers
        and are_values_incompatible(earlier.get_values(DATE), later.get_values(DATE))
    )


def are_values_incompatible(left_values: set[str], right_values: set[str]) -> bool:
    """Return whether both sets have dates or places, and no pair of them can be the same.

    Two values can be the same if one is a substring of the other, as with "2024-03" and
    "2024-03-09", or "san miguel" and "san miguel department".
    """
    if not left_values or not right_values:
        return False
    return not any(left in right or right in left for left in left_values for right in right_values)


def _build_similarity_graph(mentions: Sequence[EventMention]) -> nx.Graph[int]:
    """Return a graph on mention indices, weighted by proximity, event type and shared entities."""
    graph: nx.Graph[int] = nx.Graph()
    mention_indices_by_filler: dict[tuple[str, int], list[int]] = defaultdict(list)
    for index, mention in enumerate(mentions):
        for earlier_index in range(max(index - MAX_NEIGHBORS, 0), index):
            earlier_mention = mentions[earlier_index]
            sentence_gap = min(mention.sentence_indices) - min(earlier_mention.sentence_indices)
            weight = 1 / (1 + sentence_gap) + compute_type_similarity(mention, earlier_mention)
            graph.add_edge(earlier_index, index, weight=weight)
        for filler in _iterate_fillers(mention):
            for earlier_index in mention_indices_by_filler[filler][-MAX_NEIGHBORS:]:
                weight = graph.get_edge_data(earlier_index, index, {"weight": 0})["weight"]
                graph.add_edge(earlier_index, index, weight=weight + SHARED_ENTITY_WEIGHT)
            mention_indices_by_filler[filler].append(index)
    return graph


def _get_edge_weight(edge: tuple[int, int, float]) -> float:
    *_, weight = edge
    return weight


def _iterate_fillers(cluster: EventCluster) -> Iterator[tuple[str, int]]:
    """Yield the (role, entity id) pairs of `cluster` in a deterministic order."""
    for role, entity_ids in cluster.entities.items():
        for entity_id in sorted(entity_ids):
            yield role, entity_id


def _compare_roles(left: EventCluster, right: EventCluster) -> tuple[set[str], set[str]]:
    """Divide the roles that both clusters fill into those with a shared entity, and the rest."""
    common_roles = (left.entities.keys() & right.entities.keys()) - {NO_ROLE}
    differing_roles = {
        role for role in common_roles if left.entities[role].isdisjoint(right.entities[role])
    }
    return common_roles - differing_roles, differing_roles


def _has_shared_sentence(left: EventCluster, right: EventCluster) -> bool:
    return not left.sentence_indices.isdisjoint(right.sentence_indices)


def _collect_affected_names(cluster: EventCluster) -> set[str]:
    """Return the head words of its names, except subjects: one agent may cause many events."""
    return {
        argument.phrase.head_word
        for argument in cluster.arguments
        if argument.phrase.is_name and argument.sentence.deps[argument.head] != "nsubj"
    }


def _collect_named_actions(cluster: EventCluster) -> set[tuple[str, str]]:
    """Return the (role, verb stem) of each name that is the subject of a verb."""
    actions = set()
    for argument in cluster.arguments[:MAX_COMPARED_ARGUMENTS]:
        sentence = argument.sentence
        is_named_subject = argument.phrase.is_name and sentence.deps[argument.head] == "nsubj"
        if is_named_subject and not argument.is_continuation:
            verb = sentence.heads[argument.head]
            actions.add((argument.role, stem_verb(sentence.lower[verb])))
    return actions
