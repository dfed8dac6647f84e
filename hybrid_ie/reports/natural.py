"""Tables and JSON for the co-occurrence graph of event types that `natural_scenarios` returns."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import networkx as nx
from rich.table import Table

from hybrid_ie.reports.terminal import make_table

MAX_DISPLAYED_LINKS = 15


def serialize_graph(graph: nx.Graph[str]) -> dict[str, Any]:
    """Return the nodes as "types" and the edges as "links", strongest first, ready for JSON."""
    return {
        "types": [
            {"type": event_type, **attributes} for event_type, attributes in graph.nodes(data=True)
        ],
        "links": _list_links(graph),
    }


def render_graph_tables(graph: nx.Graph[str]) -> Iterator[Table]:
    """Yield a table of the communities of event types, then one of the strongest links."""
    yield make_table(
        [">#", "event types (documents)"], _build_community_rows(graph), "Natural scenarios"
    )
    link_rows = (_build_link_row(graph, link) for link in _list_links(graph)[:MAX_DISPLAYED_LINKS])
    yield make_table(
        ["type", "comes with", ">documents", ">sentences"], link_rows, "Strongest links"
    )


def _list_links(graph: nx.Graph[str]) -> list[dict[str, Any]]:
    links = (
        {"types": [left_type, right_type], **attributes}
        for left_type, right_type, attributes in graph.edges(data=True)
    )
    return sorted(links, key=lambda link: link["weight"], reverse=True)


def _build_community_rows(graph: nx.Graph[str]) -> list[list[object]]:
    """Return one row per community, which lists its event types in order of frequency."""
    document_counts = dict(graph.nodes(data="documents"))
    labels_by_community = defaultdict(list)
    for event_type in sorted(graph, key=document_counts.__getitem__, reverse=True):
        community = graph.nodes[event_type]["community"]
        labels_by_community[community].append(f"{event_type} ({document_counts[event_type]})")
    return [
        [community, ", ".join(labels)] for community, labels in sorted(labels_by_community.items())
    ]


def _build_link_row(graph: nx.Graph[str], link: dict[str, Any]) -> list[str]:
    """Return a row with the fraction of the rarer type's occurrences that include the other."""
    rarer_type, commoner_type = sorted(
        link["types"], key=lambda event_type: graph.nodes[event_type]["documents"]
    )
    rarer_counts = graph.nodes[rarer_type]
    fractions = (f"{link[unit]} of {rarer_counts[unit]}" for unit in ("documents", "sentences"))
    return [rarer_type, commoner_type, *fractions]
