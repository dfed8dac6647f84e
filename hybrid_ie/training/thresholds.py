"""Selecting a model's decision thresholds on held-out predictions."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from hybrid_ie.evaluation.records import Score
from hybrid_ie.evaluation.scores import evaluate
from hybrid_ie.events.entities import group_entities
from hybrid_ie.events.thresholds import (
    DEFAULT_ROLE_THRESHOLD,
    DecisionThresholds,
    passes_document_threshold,
)
from hybrid_ie.models.training_set import TrainingSet
from hybrid_ie.models.validation import (
    FixedThresholds,
    ThresholdPolicy,
    ThresholdSearch,
    Validation,
    ValidationMethod,
)
from hybrid_ie.predictions import NO_ROLE, ArgumentPrediction, DocumentPrediction
from hybrid_ie.records import Event, Result

ROLE_THRESHOLD_GRID = (0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.6, 0.7)
DOCUMENT_THRESHOLD_GRID = (0.3, 0.25, 0.2)
THRESHOLD_DECIMALS = 3
PSEUDO_LABEL_THRESHOLD = 0.15
"""Patterns miss about half of the fillers, so a model that learns from them is underconfident."""

# A threshold is shrunk toward a prior that counts as this many gold fillers. The prior of the
# overall threshold is DEFAULT_ROLE_THRESHOLD, and that of each role's is the overall one.
OVERALL_PRIOR_WEIGHT, ROLE_PRIOR_WEIGHT = 20, 300

MAX_F1_LOSS = 0.2
"""The F1 points that the document threshold may cost, to suppress events in off-topic news."""
MAX_DOCUMENT_THRESHOLD_EXCESS = 0.1
"""Its limit above the overall threshold: a weak model's scores are all low."""


def select_thresholds(
    policy: ThresholdPolicy, validation: Validation, training_set: TrainingSet
) -> DecisionThresholds:
    """Return the thresholds for the roles of `training_set`, as the estimator's `policy` asks."""
    roles = training_set.roles
    if isinstance(policy, FixedThresholds):
        return DecisionThresholds.from_roles(
            roles, policy.role_threshold, policy.document_threshold
        )
    relies_on_pseudo_labels = (training_set.meta_training_mask & ~training_set.is_gold).any()
    if relies_on_pseudo_labels and validation.method != ValidationMethod.VALIDATION_SET:
        return DecisionThresholds.from_roles(roles, PSEUDO_LABEL_THRESHOLD)
    grid = [DecisionThresholds.from_roles(roles, threshold) for threshold in ROLE_THRESHOLD_GRID]
    if policy == ThresholdSearch.SHARED:
        return max(grid, key=lambda thresholds: _score_fillers(validation, thresholds)["head"].f1)
    grid_scores = [_score_fillers(validation, thresholds) for thresholds in grid]
    return _select_role_thresholds(validation, grid_scores, roles)


def _select_role_thresholds(
    validation: Validation, grid_scores: Sequence[Mapping[str, Score]], roles: Sequence[str]
) -> DecisionThresholds:
    """Return a threshold for each role, and the highest document threshold that costs little."""

    def estimate_threshold(measure_suffix: str, prior: float, prior_weight: float) -> float:
        if f"head{measure_suffix}" not in grid_scores[0]:
            return prior
        f1_scores = np.array([_average_f1(scores, measure_suffix) for scores in grid_scores])
        gold_count = grid_scores[0][f"head{measure_suffix}"].counts.gold_count
        weight = gold_count if f1_scores.any() else 0
        if validation.method == ValidationMethod.VALIDATION_SET:
            # A soft maximum, which averages the thresholds within about a point of the best.
            softmax_weights = np.exp(f1_scores - f1_scores.max())
            estimate = softmax_weights @ np.array(ROLE_THRESHOLD_GRID) / softmax_weights.sum()
        else:
            # For calibrated scores, F1 peaks at a threshold of half its best value (Lipton et al.
            # 2014). That varies less than the threshold that happens to score best.
            estimate = f1_scores.max() / 100 / 2
        return float((weight * estimate + prior_weight * prior) / (weight + prior_weight))

    overall = estimate_threshold("", DEFAULT_ROLE_THRESHOLD, OVERALL_PRIOR_WEIGHT)
    role_thresholds = {
        role: round(estimate_threshold(f"/{role}", overall, ROLE_PRIOR_WEIGHT), THRESHOLD_DECIMALS)
        for role in roles
    }
    baseline = DecisionThresholds(role_thresholds, 0.0)
    if all(document.label for document in validation.documents):
        return baseline  # without irrelevant documents, the document model has learned nothing
    min_f1 = _average_f1(_score_fillers(validation, baseline)) - MAX_F1_LOSS
    for document_threshold in DOCUMENT_THRESHOLD_GRID:
        thresholds = DecisionThresholds(role_thresholds, document_threshold)
        if (
            document_threshold <= overall + MAX_DOCUMENT_THRESHOLD_EXCESS
            and _average_f1(_score_fillers(validation, thresholds)) >= min_f1
        ):
            return thresholds
    return baseline


def _average_f1(scores: Mapping[str, Score], measure_suffix: str = "") -> float:
    return (scores[f"head{measure_suffix}"].f1 + scores[f"entity{measure_suffix}"].f1) / 2


def _score_fillers(validation: Validation, thresholds: DecisionThresholds) -> dict[str, Score]:
    """Return the scores with each document's fillers in one event, which needs no clustering."""
    documents = validation.documents
    results = [
        Result(document.id, events=(_merge_fillers(prediction, thresholds),))
        for document, prediction in zip(documents, validation.predictions, strict=True)
    ]
    return evaluate(documents, results, resamples=0, quiet=True)


def _merge_fillers(prediction: DocumentPrediction, thresholds: DecisionThresholds) -> Event:
    """Return one untyped event with the first mention of each entity that passes `thresholds`."""
    relevance, arguments = thresholds.filter_arguments(prediction)
    event_confidence = max((argument.event_confidence for argument in arguments), default=0)
    if not passes_document_threshold(event_confidence, relevance, thresholds.document):
        return Event("", {})
    arguments_by_role: dict[str, list[ArgumentPrediction]] = defaultdict(list)
    for argument in arguments:
        if argument.role != NO_ROLE and not argument.is_subevent:
            arguments_by_role[argument.role].append(argument)
    roles = {
        role: tuple((entity[0].phrase.get_mention(),) for entity in group_entities(role_arguments))
        for role, role_arguments in arguments_by_role.items()
    }
    return Event("", roles)
