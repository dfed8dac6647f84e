"""Scores, mistakes and mistake costs, as terminal tables and as JSON."""

from collections.abc import Mapping, Sequence
from typing import Any

from rich.table import Table

from hybrid_ie.evaluation.error_analysis import Mistake, MistakeCost
from hybrid_ie.evaluation.records import Score
from hybrid_ie.reports.terminal import make_table

_JSON_DECIMALS = 2

# A heading that starts with ">" marks a right-aligned column.
_SCORE_HEADINGS = (
    "measure",
    ">precision",
    ">recall",
    ">F1",
    ">95% interval",
    ">correct",
    ">matched",
    ">spurious rate",
)
_MISTAKE_HEADINGS = ("document", "mistake", "kind", "role", "context")
_COST_HEADINGS = ("kind", ">count", ">head", ">entity", ">template")


def serialize_score(score: Score) -> dict[str, Any]:
    """Return the JSON object of `score`: its rounded percentages, and the fields of its counts."""
    return {
        "p": round(score.precision, _JSON_DECIMALS),
        "r": round(score.recall, _JSON_DECIMALS),
        "f1": round(score.f1, _JSON_DECIMALS),
        "spurious_rate": round(score.spurious_rate, _JSON_DECIMALS),
        "interval": [round(bound, _JSON_DECIMALS) for bound in score.interval],
        **score.counts._asdict(),
    }


def build_score_table(scores: Mapping[str, Score], title: str = "") -> Table:
    """Return a table with a row for each named score.

    "correct" shows the counts behind precision, and "matched" shows those behind recall.
    """
    rows = (
        [
            name,
            f"{score.precision:.1f}",
            f"{score.recall:.1f}",
            f"{score.f1:.1f}",
            "{:.1f}–{:.1f}".format(*score.interval),
            f"{score.counts.correct_prediction_count}/{score.counts.prediction_count}",
            f"{score.counts.matched_gold_count}/{score.counts.gold_count}",
            f"{score.spurious_rate:.0f}%",
        ]
        for name, score in scores.items()
    )
    return make_table(_SCORE_HEADINGS, rows, title)


def build_mistake_table(mistakes: Sequence[Mistake]) -> Table:
    """Return a table with a row for each mistake. One without a context shows only its filler."""
    rows = (
        [
            mistake.id,
            mistake.side,
            mistake.kind,
            mistake.role or "(event)",
            mistake.context or mistake.filler,
        ]
        for mistake in mistakes
    )
    return make_table(_MISTAKE_HEADINGS, rows, "Mistakes")


def build_cost_table(costs: Sequence[MistakeCost]) -> Table:
    """Return a table of the F1 points that each kind of mistake costs in each measure."""
    rows = (
        [cost.kind, cost.count, f"{cost.head:.1f}", f"{cost.entity:.1f}", f"{cost.template:.1f}"]
        for cost in costs
    )
    return make_table(_COST_HEADINGS, rows, "F1 cost of each kind of mistake")
