"""Terminal output and JSON for the rules that `inspect` lists and `review` presents."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text

from hybrid_ie.patterns.inspection import ConcordanceLine, RuleReport
from hybrid_ie.patterns.rule import Rule
from hybrid_ie.reports.terminal import make_cell, make_table
from hybrid_ie.review import ReviewItem

MAX_CONTEXT_LENGTH = 110
"""The number of characters displayed on each side of an example's filler."""

PRECISION_DECIMALS = 3

_EXAMPLE_INDENT = 3


def serialize_rule_report(report: RuleReport) -> dict[str, Any]:
    """Return a rule's settings, statistics and examples, ready for JSON."""
    rule = report.rule
    precision = rule.statistics.precision
    return {
        "rank": report.rank,
        "pattern": str(rule.pattern),
        "role": rule.role or None,
        "event": rule.event or None,
        "status": rule.status,
        "takes": rule.takes or ["any"],
        "in_context": rule.in_context,
        "confidence": rule.confidence,
        "score": rule.score,
        "precision": None if precision is None else round(precision, PRECISION_DECIMALS),
        **asdict(rule.statistics),
        "round": rule.round,
        "because": rule.because or None,
        "note": rule.note,
        "examples": [
            {"id": example.id, "filler": example.filler, "text": str(example)}
            for example in report.examples
        ],
    }


def render_rule_reports(reports: Sequence[RuleReport]) -> Iterator[RenderableType]:
    """Yield a table with one row per rule, then the example sentences of each rule."""
    headings = [">#", "pattern", "role, event", "status", ">relevant", "commonest fillers"]
    yield make_table(headings, map(_build_rule_row, reports))
    for report in reports:
        if report.examples:
            yield make_cell(f"{report.rank}. {report.rule.pattern}  {report.rule.role}", "bold")
        for example in report.examples:
            yield Padding.indent(_render_example(example), _EXAMPLE_INDENT)


def render_review_item(item: ReviewItem, remaining_count: int) -> Iterator[Text]:
    """Yield the lines that present one rule for review: its labels, counts and examples."""
    rule, statistics = item.rule, item.rule.statistics
    labels = _format_labels(rule) or "no role"
    summary = f"In {statistics.relevant} relevant and {statistics.irrelevant} irrelevant documents."
    if item.is_suggestion:
        summary += " It is added to the file only if you accept or reject it."
    yield Text()
    yield Text.assemble(
        make_cell(rule.pattern, "bold"),
        "  ",
        make_cell(labels, "green"),
        f"  ({remaining_count:,} left)",
    )
    yield make_cell(summary, "dim")
    for example in item.examples:
        yield Text("  ") + _render_example(example)


def _build_rule_row(report: RuleReport) -> list[object]:
    rule, statistics = report.rule, report.rule.statistics
    if document_count := statistics.relevant + statistics.irrelevant:
        # As `Text`, because `cell` would replace the no-break space and remove the padding.
        precision = Text(f"{statistics.relevant}/{document_count}\u00a0{statistics.precision:4.0%}")
    else:
        precision = Text("unseen")
    fillers = ", ".join(statistics.fillers)
    return [report.rank, rule.pattern, _format_labels(rule), rule.status, precision, fillers]


def _format_labels(rule: Rule) -> str:
    """Return the rule's role and event type, omitting whichever is empty."""
    return ", ".join(label for label in (rule.role, rule.event) if label)


def _render_example(example: ConcordanceLine) -> Text:
    """Return the highlighted filler in its truncated context, followed by the document's id."""
    left_context, right_context = example.before, example.after
    if len(left_context) > MAX_CONTEXT_LENGTH:
        left_context = "…" + left_context[-MAX_CONTEXT_LENGTH:]
    if len(right_context) > MAX_CONTEXT_LENGTH:
        right_context = right_context[:MAX_CONTEXT_LENGTH] + "…"
    return Text.assemble(
        make_cell(left_context),
        make_cell(f"[{example.filler}]", "bold cyan"),
        make_cell(right_context),
        make_cell(f" ({example.id})", "dim"),
    )
