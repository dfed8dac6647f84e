"""The data of the HTML pages that show patterns and an evaluation."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from pathlib import Path

from hybrid_ie.evaluation.cooccurrence import natural_scenarios
from hybrid_ie.evaluation.error_analysis import ErrorAnalysis
from hybrid_ie.evaluation.scores import evaluate
from hybrid_ie.io.pages import save_page
from hybrid_ie.patterns.inspection import RuleReport
from hybrid_ie.records import Document, Entity, Event, Result
from hybrid_ie.reports.natural import serialize_graph
from hybrid_ie.reports.patterns import serialize_rule_report
from hybrid_ie.reports.scores import serialize_score

_MAX_CURVE_POINTS = 15


def save_pattern_page(
    reports: Sequence[RuleReport], path: str | Path, results: Iterable[Result] = ()
) -> None:
    """Write an HTML page with a sortable table of patterns, and plots of their statistics.

    Args:
        reports: The patterns' reports, from `inspect`.
        path: The output file.
        results: The patterns' results on a corpus. If they have events, the page also draws the
            graph of `natural_scenarios`.
    """
    results = list(results)
    has_events = any(result.events for result in results)
    data = {
        "rules": [serialize_rule_report(report) for report in reports],
        "graph": serialize_graph(natural_scenarios(results)) if has_events else None,
    }
    save_page("patterns", data, Path(path))


def save_evaluation_page(
    gold: Sequence[Document | Result], predicted: Sequence[Result], path: str | Path
) -> None:
    """Write an HTML page of scores, precision-recall curves, mistakes and their costs.

    Args:
        gold: The annotated documents, or annotations that `read_results` returned.
        predicted: The results to score. A document with no result counts as having no events.
        path: The output file.
    """
    # With exactly one result per gold document, `evaluate` does not warn at every curve point.
    events_by_id = {result.id: result.events for result in predicted}
    results = [Result(document.id, events=events_by_id.get(document.id, ())) for document in gold]
    scores = evaluate(gold, results, quiet=True)
    error_analysis = ErrorAnalysis(gold, results)
    data = {
        "scores": [{"measure": name, **serialize_score(score)} for name, score in scores.items()],
        "curves": _compute_curves(gold, results),
        "mistakes": [asdict(mistake) for mistake in error_analysis.list_mistakes()],
        "costs": [asdict(cost) for cost in error_analysis.compute_costs()],
    }
    save_page("evaluation", data, Path(path))


def _compute_curves(
    gold: Sequence[Document | Result], results: Sequence[Result]
) -> dict[str, list[dict[str, float]]]:
    """Return the precision-recall points of "entity" and of each "entity/ROLE", by score name.

    The thresholds are evenly spaced quantiles of the predicted entities' confidences.
    """
    confidences = sorted(
        _get_entity_confidence(entity)
        for result in results
        for event in result.events
        for _, entity in event.fillers()
    )
    stride = 1 + len(confidences) // _MAX_CURVE_POINTS
    points_by_name: dict[str, list[dict[str, float]]] = {}
    for threshold in dict.fromkeys(confidences[::stride]):
        filtered_results = [
            replace(
                result, events=tuple(_filter_fillers(event, threshold) for event in result.events)
            )
            for result in results
        ]
        for name, score in evaluate(gold, filtered_results, resamples=0, quiet=True).items():
            if name.startswith("entity") and score.counts.prediction_count:
                points_by_name.setdefault(name, []).append(
                    {"threshold": threshold, "precision": score.precision, "recall": score.recall}
                )
    return points_by_name


def _get_entity_confidence(entity: Entity) -> float:
    """Return the highest confidence of any mention. A mention without one counts as 1."""
    return max(1.0 if mention.confidence is None else mention.confidence for mention in entity)


def _filter_fillers(event: Event, threshold: float) -> Event:
    """Return `event` with only the fillers whose confidence is at least `threshold`."""
    roles = {
        role: tuple(entity for entity in entities if _get_entity_confidence(entity) >= threshold)
        for role, entities in event.roles.items()
    }
    return replace(event, roles=roles)
