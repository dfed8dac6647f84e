"""Format scores and Markdown tables."""

from collections.abc import Iterable, Mapping, Sequence

from hybrid_ie.evaluation.records import Score

MEASURES = ("head", "entity", "template")
FILLER_MEASURES = ("head", "entity")


def format_f1(score: Score) -> str:
    """Return the F1 to one decimal, such as "63.7"."""
    return f"{score.f1:.1f}"


def format_f1_with_interval(score: Score) -> str:
    """Return the F1 and its 95% confidence interval, such as "63.7 (59–68)"."""
    lower_bound, upper_bound = score.interval
    return f"{format_f1(score)} ({lower_bound:.0f}–{upper_bound:.0f})"


def format_f1_scores(scores: Mapping[str, Score], measures: Iterable[str]) -> str:
    """Return the F1 of each of `measures`, such as "63.7 / 54.6"."""
    return " / ".join(format_f1(scores[measure]) for measure in measures)


def format_precision_recall_f1(score: Score) -> str:
    """Return the three percentages, such as "55 / 63 / 58.5"."""
    return f"{score.precision:.0f} / {score.recall:.0f} / {format_f1(score)}"


def format_proportion(count: int, total_count: int) -> str:
    """Return a percentage with its counts, such as "3.9% (9 of 230)". 0 of 0 is 0%."""
    return f"{count / max(total_count, 1):.1%} ({count} of {total_count})"


def format_table(headings: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    """Return a Markdown table with `str` of each cell, and no final newline."""
    lines: list[Iterable[object]] = [headings, ["---"] * len(headings), *rows]
    return "\n".join(f"| {' | '.join(map(str, cells))} |" for cells in lines)
