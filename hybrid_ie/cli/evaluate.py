"""The `evaluate` command."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import hybrid_ie
from hybrid_ie.cli.options import validate_output_path
lazy from hybrid_ie.evaluation.error_analysis import ErrorAnalysis
lazy from hybrid_ie.reports.scores import (
    build_cost_table,
    build_mistake_table,
    build_score_table,
    serialize_score,
)
lazy from hybrid_ie.reports.terminal import make_console


def evaluate(
    gold: Annotated[Path, Argument(help="The annotations.")],
    predicted: Annotated[Path, Argument(help="The results of extract.")],
    as_json: Annotated[bool, Option("--json", help="Print JSON instead of a table.")] = False,
    show_errors: Annotated[
        bool, Option("--errors", help="List the errors, and the F1 that each kind costs.")
    ] = False,
    html: Annotated[
        Path | None, Option(help="An HTML page of precision-recall curves and errors to write.")
    ] = None,
) -> None:
    """Score results against annotations."""
    validate_output_path(html, [gold, predicted])
    gold_results = hybrid_ie.read_results(gold)
    predicted_results = hybrid_ie.read_results(predicted)
    scores = hybrid_ie.evaluate(gold_results, predicted_results)
    errors, error_costs = [], []
    if show_errors:
        analysis = ErrorAnalysis(gold_results, predicted_results)
        errors, error_costs = analysis.list_mistakes(), analysis.compute_costs()
    if html:
        hybrid_ie.save_evaluation_page(gold_results, predicted_results, html)
    if as_json:
        report: dict[str, Any] = {name: serialize_score(score) for name, score in scores.items()}
        if show_errors:
            report["mistakes"] = [asdict(error) for error in errors]
            report["costs"] = [asdict(cost) for cost in error_costs]
        print(json.dumps(report, indent=1))
    elif show_errors:
        make_console().print(
            build_mistake_table(errors), build_cost_table(error_costs), build_score_table(scores)
        )
    else:
        make_console().print(build_score_table(scores))
