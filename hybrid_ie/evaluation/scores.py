"""Precision, recall and F1 over a corpus, with bootstrap confidence intervals."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from hybrid_ie.errors import InputError
from hybrid_ie.evaluation.metrics import Measure, count_matches, count_sentence_matches
from hybrid_ie.evaluation.records import MatchCounts, Score
from hybrid_ie.records import Document, Event, Result, list_accepted_types

logger = logging.getLogger(__name__)

type _CountMatrix = NDArray[np.float64]
"""A row for each document or sample, and a column for each field of MatchCounts."""

DEFAULT_RESAMPLE_COUNT = 1000

_COUNT_FIELD_COUNT = len(MatchCounts._fields)
_RESAMPLING_SEED = 0
_INTERVAL_PERCENTILES = (2.5, 97.5)
_MIN_F1_DENOMINATOR = 1e-12


def evaluate(
    gold: Iterable[Document | Result],
    predicted: Iterable[Result],
    *,
    resamples: int = DEFAULT_RESAMPLE_COUNT,
    quiet: bool = False,
) -> dict[str, Score]:
    """Score `predicted` against the annotations in `gold`, pairing documents by id.

    Args:
        gold: The annotated documents, or annotations that `read_results` returned.
        predicted: The results to score. A document with no result counts as having no events.
        resamples: The number of bootstrap samples of the documents for each `Score.interval`.
        quiet: Whether to omit the warning about predicted roles that `gold` lacks.

    Returns:
        The scores by name: "head", "head/ROLE", "entity", "entity/ROLE", "event" and "template".
        Annotations with sub-events add "subevent" and "linked". Annotations with texts, and with
        offsets on every trigger, add "sentence".

    Raises:
        InputError: A gold document is unannotated, two have one id, or none has a result.
    """
    gold = list(gold)
    gold_events, predicted_events = _pair_documents(gold, predicted)
    roles = sorted(_collect_roles(gold_events))
    if not quiet and (unscored_roles := _collect_roles(predicted_events).difference(roles)):
        logger.warning(
            "These roles are not scored, because the annotations do not use them: %s",
            ", ".join(sorted(unscored_roles)),
        )
    document_counts = _count_documents(gold, gold_events, predicted_events, roles)
    totals = _resample_totals(document_counts, resamples)

    zero_totals = np.zeros((1 + resamples, _COUNT_FIELD_COUNT))
    head_totals = [totals[Measure("head", role)] for role in roles]
    entity_totals = [totals[Measure("entity", role)] for role in roles]
    # "head" is macro-averaged over roles, and "entity" is micro-averaged.
    overall_totals = {
        "head": head_totals or [zero_totals],
        "entity": [sum(entity_totals, zero_totals)],
    }
    scores = {}
    for name, group_totals in overall_totals.items():
        scores[name] = _compute_score(group_totals)
        for role in roles:
            scores[str(Measure(name, role))] = _compute_score([totals[Measure(name, role)]])
    for measure, measure_totals in totals.items():
        if measure.role is None:
            scores[measure.name] = _compute_score([measure_totals])
    return scores


def get_document(source: Document | Result) -> Document | None:
    """Return `source` if it is a document, or else the result's document if it has one."""
    return source if isinstance(source, Document) else source.document


def _pair_documents(
    gold: Sequence[Document | Result], predicted: Iterable[Result]
) -> tuple[list[Sequence[Event]], list[Sequence[Event]]]:
    """Return the gold events and the predicted events of each document in `gold`, in its order."""
    gold_events_by_id: dict[str, Sequence[Event]] = {}
    for document in gold:
        if document.events is None:
            raise InputError(
                f'Document {document.id!r} has no annotations. Add an "events" field to it.'
            )
        # Identity is tested, so that one document may be listed twice, as in a resampled corpus.
        if gold_events_by_id.setdefault(document.id, document.events) is not document.events:
            raise InputError(
                f"The annotations have the duplicate id {document.id!r}. Assign each document a "
                "unique id."
            )
    result_by_id = {result.id: result for result in predicted}
    if gold_events_by_id.keys().isdisjoint(result_by_id):
        raise InputError(
            "No result has the id of an annotated document. Extract from the same documents."
        )
    missing_ids = [
        document_id
        for document_id in gold_events_by_id
        if document_id not in result_by_id or result_by_id[document_id].error
    ]
    if missing_ids:
        logger.warning(
            "%d annotated documents, such as %r, have no result, and count as having no events.",
            len(missing_ids),
            missing_ids[0],
        )
    if unannotated_count := len(result_by_id.keys() - gold_events_by_id.keys()):
        logger.warning("%d results have no annotations, and are not scored.", unannotated_count)
    gold_events = [gold_events_by_id[document.id] for document in gold]
    predicted_events: list[Sequence[Event]] = [
        result_by_id[document.id].events if document.id in result_by_id else () for document in gold
    ]
    return gold_events, predicted_events


def _collect_roles(events_by_document: Iterable[Sequence[Event]]) -> set[str]:
    return {role for events in events_by_document for event in events for role in event.roles}


def _count_documents(
    gold: Sequence[Document | Result],
    gold_events: Sequence[Sequence[Event]],
    predicted_events: Sequence[Sequence[Event]],
    roles: Sequence[str],
) -> dict[Measure, _CountMatrix]:
    """Return the counts of each measure that the annotations support, with a row per document."""
    all_gold_events = [event for events in gold_events for event in events]
    subevent_roles = sorted(
        {
            (subevent_type, role)
            for event in all_gold_events
            for subevent in event.subevents
            for subevent_type in list_accepted_types(subevent.type)
            for role in subevent.roles
        }
    )
    counts_by_measure: dict[Measure, _CountMatrix] = defaultdict(
        lambda: np.zeros((len(gold), _COUNT_FIELD_COUNT))
    )
    event_pairs = list(zip(gold_events, predicted_events, strict=True))
    for index, event_pair in enumerate(event_pairs):
        for measure, counts in count_matches(*event_pair, roles, subevent_roles):
            counts_by_measure[measure][index] += counts

    texts = [document.text for document in map(get_document, gold) if document]
    trigger_starts = [trigger.start for event in all_gold_events for trigger in event.triggers]
    if len(texts) == len(gold) and trigger_starts and None not in trigger_starts:
        sentence_counts = counts_by_measure[Measure("sentence")]
        for index, text in enumerate(texts):
            sentence_counts[index] += count_sentence_matches(text, *event_pairs[index])
    return counts_by_measure


def _resample_totals(
    document_counts: Mapping[Measure, _CountMatrix], resample_count: int
) -> dict[Measure, _CountMatrix]:
    """Sum each measure's counts over the corpus (row 0), and over each bootstrap sample."""
    all_counts = np.hstack(list(document_counts.values()))
    document_count = len(all_counts)
    generator = np.random.default_rng(_RESAMPLING_SEED)
    sample_totals = [all_counts.sum(axis=0)]
    for _ in range(resample_count):
        sampled_indices = generator.integers(document_count, size=document_count)
        sample_totals.append(np.bincount(sampled_indices, minlength=document_count) @ all_counts)
    totals_by_measure = np.split(np.array(sample_totals), len(document_counts), axis=1)
    return dict(zip(document_counts, totals_by_measure, strict=True))


def _compute_score(group_totals: Sequence[_CountMatrix]) -> Score:
    """Return the score whose precision and recall are averaged over groups (Huang & Riloff 2011).

    Args:
        group_totals: For each group, such as a role, a matrix from `_resample_totals`.
    """
    count_arrays = np.moveaxis(np.array(group_totals), -1, 0)  # (field, group, sample)
    correct_counts, prediction_counts, matched_counts, gold_counts = count_arrays
    precision = 100 * (correct_counts / np.maximum(prediction_counts, 1)).mean(axis=0)
    recall = 100 * (matched_counts / np.maximum(gold_counts, 1)).mean(axis=0)
    f1 = 2 * precision * recall / np.maximum(precision + recall, _MIN_F1_DENOMINATOR)
    lower_bound, upper_bound = np.percentile(f1, _INTERVAL_PERCENTILES).tolist()
    return Score(
        precision=float(precision[0]),
        recall=float(recall[0]),
        f1=float(f1[0]),
        interval=(lower_bound, upper_bound),
        counts=MatchCounts(*(int(counts[:, 0].sum()) for counts in count_arrays)),
    )
