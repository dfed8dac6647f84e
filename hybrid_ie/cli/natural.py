"""The `natural` command."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import hybrid_ie
lazy from hybrid_ie.reports.natural import render_graph_tables, serialize_graph
lazy from hybrid_ie.reports.terminal import make_console


def natural(
    file: Annotated[Path, Argument(help="Annotations, or the results of extract.")],
    as_json: Annotated[bool, Option("--json", help="Print JSON instead of tables.")] = False,
) -> None:
    """Show the natural scenarios: groups of event types that are reported together."""
    graph = hybrid_ie.natural_scenarios(hybrid_ie.read_results(file))
    if as_json:
        print(json.dumps(serialize_graph(graph), indent=1))
    else:
        make_console().print(*render_graph_tables(graph))
