"""Natural scenarios (Grishman 2010, section 2): communities of event types that co-occur."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import combinations

import networkx as nx

from hybrid_ie.errors import InputError
from hybrid_ie.evaluation.scores import get_document
from hybrid_ie.nlp.segmentation import split_sentences
from hybrid_ie.records import Document, Event, Result

_MIN_SHARED_DOCUMENT_COUNT = 2
_LOUVAIN_SEED = 0


class _CooccurrenceCounts:
    """The frequencies of event types, and of sorted pairs of them, in units of one size.

    A unit is a document or a sentence.
    """

    def __init__(self) -> None:
        self.unit_count = 0
        self.type_counts = Counter[str]()
        self.pair_counts = Counter[tuple[str, str]]()

    def add_unit(self, event_types: Collection[str]) -> None:
        """Count one unit, which contains the distinct `event_types`."""
        self.unit_count += 1
        self.type_counts.update(event_types)
        self.pair_counts.update(combinations(sorted(event_types), 2))

    def compute_association(self, pair: tuple[str, str]) -> float:
        """Return the excess of a pair's count over its expectation under independence.

        The excess is clipped at 0, and divided by the geometric mean of the two types' counts.
        """
        count_product = self.type_counts[pair[0]] * self.type_counts[pair[1]]
        if not count_product:
            return 0.0
        expected_count = count_product / self.unit_count
        return float(max(self.pair_counts[pair] - expected_count, 0) / count_product**0.5)


def natural_scenarios(documents: Iterable[Document | Result]) -> nx.Graph[str]:
    """Return the co-occurrence graph of the event and sub-event types in annotations or results.

    Returns:
        A graph with a node for each type, and an edge between types that share at least two
        documents. Nodes and edges have the counts `documents` and `sentences`. An edge's `weight`
        is the sum of its types' association in documents and in sentences, which is 0 for
        independent types. A node's `community` numbers its scenario from 1, most frequent first.

    Raises:
        InputError: `documents` have no events.
    """
    document_counts, sentence_counts = _CooccurrenceCounts(), _CooccurrenceCounts()
    for source in documents:
        events = [event for parent in source.events or () for event in (parent, *parent.subevents)]
        document_counts.add_unit({event.type for event in events})
        if document := get_document(source):
            for event_types in _list_types_by_sentence(document.text, events):
                sentence_counts.add_unit(event_types)
    if not document_counts.type_counts:
        raise InputError("The input has no events. Use annotations, or results from extract.")
    graph = _build_graph(document_counts, sentence_counts)
    _assign_communities(graph)
    return graph


def _list_types_by_sentence(text: str, events: Sequence[Event]) -> list[set[str]]:
    """Return, for each sentence of `text`, the types of the events that have a trigger in it."""
    sentence_starts = [start for start, _ in split_sentences(text)]
    types_by_index: dict[int, set[str]] = defaultdict(set)
    for event in events:
        for trigger in event.triggers:
            if trigger.start is not None:
                types_by_index[bisect_right(sentence_starts, trigger.start) - 1].add(event.type)
    return [types_by_index[index] for index in range(len(sentence_starts))]


def _build_graph(
    document_counts: _CooccurrenceCounts, sentence_counts: _CooccurrenceCounts
) -> nx.Graph[str]:
    # The Louvain method depends on insertion order, so each type is added in sorted order, followed
    # by its edges to later types.
    graph: nx.Graph[str] = nx.Graph()
    event_types = sorted(document_counts.type_counts)
    for index, event_type in enumerate(event_types):
        graph.add_node(
            event_type,
            documents=document_counts.type_counts[event_type],
            sentences=sentence_counts.type_counts[event_type],
        )
        for later_type in event_types[index + 1 :]:
            pair = (event_type, later_type)
            if document_counts.pair_counts[pair] >= _MIN_SHARED_DOCUMENT_COUNT:
                graph.add_edge(
                    *pair,
                    documents=document_counts.pair_counts[pair],
                    sentences=sentence_counts.pair_counts[pair],
                    weight=document_counts.compute_association(pair)
                    + sentence_counts.compute_association(pair),
                )
    return graph


def _assign_communities(graph: nx.Graph[str]) -> None:
    """Set each node's `community` by the Louvain method, on the edges of positive weight."""
    positive_graph = nx.subgraph_view(
        graph, filter_edge=lambda *edge: graph.edges[edge]["weight"] > 0
    )
    communities = nx.community.louvain_communities(positive_graph, seed=_LOUVAIN_SEED)
    communities.sort(key=lambda nodes: -sum(graph.nodes[node]["documents"] for node in nodes))
    for community_id, nodes in enumerate(communities, 1):
        nx.set_node_attributes(graph, dict.fromkeys(nodes, community_id), "community")
