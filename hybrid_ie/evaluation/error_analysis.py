"""The mistakes in a corpus's results, each with its context, and the F1 that each kind costs."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from hybrid_ie.evaluation.corrections import Correction, EventComparison
from hybrid_ie.evaluation.scores import evaluate, get_document
from hybrid_ie.records import Document, Mention, Result
lazy from hybrid_ie.evaluation.reachability import find_gold_without_candidate

_CONTEXT_CHARACTERS = 80
_COST_MEASURES = ("head", "entity", "template")
_COST_DECIMALS = 2


@dataclass(frozen=True, slots=True)
class Mistake:
    """A missed or spurious filler or event.

    Attributes:
        id: The document's id.
        side: "missed" or "spurious".
        kind: The category of the error, such as "wrong span".
        role: The filler's role, or "" if the mistake is a whole event.
        filler: The filler's text, or the type of a whole event.
        context: The text around the filler, with the filler in square brackets. It is "" for a
            whole event, and if the annotations have no text or it does not contain the filler.
    """

    id: str
    side: str
    kind: str
    role: str
    filler: str
    context: str


@dataclass(frozen=True, slots=True)
class MistakeCost:
    """The gain in F1, in percentage points, from correcting only the mistakes of one kind.

    Attributes:
        kind: The category of the errors.
        count: Their number. An error that is listed as both missed and spurious counts once.
        head: The gain in the "head" measure.
        entity: The gain in the "entity" measure.
        template: The gain in the "template" measure.
    """

    kind: str
    count: int
    head: float
    entity: float
    template: float


class _DocumentErrors(NamedTuple):
    document: Document
    comparison: EventComparison
    corrections: list[Correction]


class ErrorAnalysis:
    """The classified errors of a corpus, from which both mistakes and their costs are derived.

    Construction is the slow step: it parses the annotated sentences, and compares every document.

    Args:
        gold: The annotated documents, or annotations that `read_results` returned.
        predicted: The results to compare. A document with no result counts as having no events.
    """

    def __init__(self, gold: Iterable[Document | Result], predicted: Iterable[Result]) -> None:
        predicted_events_by_id = {result.id: result.events for result in predicted}
        self._documents = [_build_gold_document(source) for source in gold]
        gold_events = (event for document in self._documents for event in document.events or ())
        roles = {role for event in gold_events for role in event.roles}
        self._document_errors = []
        for document, unreachable_entities in zip(
            self._documents, find_gold_without_candidate(self._documents), strict=True
        ):
            predicted_events = predicted_events_by_id.get(document.id, ())
            comparison = EventComparison(document.events or (), predicted_events, roles)
            corrections = comparison.find_corrections(unreachable_entities)
            self._document_errors.append(_DocumentErrors(document, comparison, corrections))

    def list_mistakes(self) -> list[Mistake]:
        """Return every missed or spurious filler and event, in document order."""
        return [
            Mistake(
                id=document.id,
                side=side,
                kind=correction.kind,
                role=role,
                filler=mention.text,
                context=_format_context(document.text, mention) if role else "",
            )
            for document, _, corrections in self._document_errors
            for correction in corrections
            for side, role, mention in correction.items
        ]

    def compute_costs(self) -> list[MistakeCost]:
        """Return the cost of each kind of mistake that occurs, by descending sum of its gains."""
        baseline_f1 = self._compute_corrected_f1(kind=None)
        count_by_kind = Counter(
            correction.kind for errors in self._document_errors for correction in errors.corrections
        )
        costs = []
        for kind, count in count_by_kind.items():
            gains = {
                measure: round(f1 - baseline_f1[measure], _COST_DECIMALS)
                for measure, f1 in self._compute_corrected_f1(kind).items()
            }
            costs.append(MistakeCost(kind, count, **gains))
        return sorted(costs, key=lambda cost: -(cost.head + cost.entity + cost.template))

    def _compute_corrected_f1(self, kind: str | None) -> dict[str, float]:
        """Return F1 by measure after correcting the errors of `kind`, or no errors for None."""
        corrected_results = []
        for document, comparison, corrections in self._document_errors:
            corrected_events = comparison.apply_corrections(
                correction for correction in corrections if correction.kind == kind
            )
            corrected_results.append(Result(document.id, events=corrected_events))
        scores = evaluate(self._documents, corrected_results, resamples=0, quiet=True)
        return {measure: scores[measure].f1 for measure in _COST_MEASURES}


def mistakes(gold: Iterable[Document | Result], predicted: Iterable[Result]) -> list[Mistake]:
    """Return every missed or spurious filler and event, in document order.

    Args:
        gold: The annotated documents, or annotations that `read_results` returned. Their texts
            supply the contexts, and their annotated sentences are parsed.
        predicted: The results to compare. A document with no result counts as having no events.
    """
    return ErrorAnalysis(gold, predicted).list_mistakes()


def mistake_costs(
    gold: Iterable[Document | Result], predicted: Iterable[Result]
) -> list[MistakeCost]:
    """Return the F1 that correcting each kind of mistake alone would gain, largest first.

    The arguments are those of `mistakes`. Costs overlap, so they do not sum to 100 minus F1.
    """
    return ErrorAnalysis(gold, predicted).compute_costs()


def _build_gold_document(source: Document | Result) -> Document:
    """Return `source` as a document. Missing text or events become empty."""
    document = get_document(source)
    return Document(source.id, document.text if document else "", events=source.events or ())


def _format_context(text: str, mention: Mention) -> str:
    """Return `mention` in square brackets amid its surrounding text, or "" if it is not there."""
    start, end = mention.start, mention.end
    if start is None or end is None:
        escaped_words = map(re.escape, re.findall(r"\w+", mention.text))
        match = re.search(r"\b" + r"\W+".join(escaped_words) + r"\b", text, re.IGNORECASE)
        if match is None:
            return ""
        start, end = match.span()
    if not text[start:end]:
        return ""
    left_context = text[max(start - _CONTEXT_CHARACTERS, 0) : start]
    right_context = text[end : end + _CONTEXT_CHARACTERS]
    return " ".join(f"{left_context}[{text[start:end]}]{right_context}".split())
