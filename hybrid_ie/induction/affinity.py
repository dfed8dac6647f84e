"""Estimation of how often a pattern's filler has a given role.

This extends semantic affinity (Patwardhan & Riloff 2007), which uses only the fillers' semantic
class and therefore cannot distinguish two roles of one class, such as attacker and victim.

The estimates are made per cell. A cell is one pattern combined with one of the
`COMPATIBILITY_LEVELS` of its fillers: typical role words, similar words, or names.
"""

from typing import NamedTuple

import numpy as np

from hybrid_ie.arrays import BoolArray, FloatArray, IntArray, sigmoid, sum_by_group
from hybrid_ie.induction.match_table import MatchTable, compute_deduplication_weights
from hybrid_ie.induction.ranking import compute_class_ratio
from hybrid_ie.induction.triggers import TriggerFeatures
from hybrid_ie.patterns.selectional_preference import (
    COMPATIBILITY_LEVELS,
    SelectionalPreference,
    get_compatibility_level,
)

LEVEL_COUNT = len(COMPATIBILITY_LEVELS)


class AffinityWeights(NamedTuple):
    """The weight of each feature in the logistic model of a cell's precision.

    Attributes:
        cell_relevance: The log odds that a match in the cell is in a relevant document.
        pattern_relevance: The same log odds, over all of the pattern's cells.
        compatibility: The mean compatibility of the cell's fillers with the role.
        best_role_rate: The fraction of the cell's fillers that suit no other role better.
        cell_corroboration: The square root of the rate at which other phrases in the document give
            the head word of the cell's filler the same role.
        pattern_corroboration: The same, over all of the pattern's cells.
        semantic_affinity: The fraction of the pattern's matches whose filler suits the role.
        seed_position: 1 if an example has the role in the pattern's slot position, otherwise 0.
        trigger_similarity: The cosine between the pattern's trigger and such an example's.
        seed_frame: 1 if an example has the role in the pattern's frame, otherwise 0.
    """

    cell_relevance: float
    pattern_relevance: float
    compatibility: float
    best_role_rate: float
    cell_corroboration: float
    pattern_corroboration: float
    semantic_affinity: float
    seed_position: float
    trigger_similarity: float
    seed_frame: float


# Fitted once, on the training annotations of MUC-4 and CASIE. The two domains gave similar values.
AFFINITY_WEIGHTS = AffinityWeights(
    cell_relevance=0.4,
    pattern_relevance=0.2,
    compatibility=3.2,
    best_role_rate=1.2,
    cell_corroboration=1.1,
    pattern_corroboration=2.5,
    semantic_affinity=0.4,
    seed_position=0.3,
    trigger_similarity=0.8,
    seed_frame=0.4,
)
AFFINITY_INTERCEPT = -6.85

MIN_RELEVANCE_LOG_ODDS = -3
MAX_RELEVANCE_LOG_ODDS = 2
RATE_SMOOTHING_COUNT = 2
"""Added to the denominator of a rate, so that a rate over few matches is close to 0."""
MAX_MATCH_CONFIDENCE = 0.95
"""The cap on one phrase's confidence in a noisy-OR, so that no single phrase is conclusive."""
PRIOR_MATCH_COUNT = 3
"""The number of annotated matches that weigh as much as the logistic model's estimate."""

# The second pass is corroborated by the fillers that the first pass found. Its match confidences
# are max(slope × precision − offset, 0), so a cell with a precision up to 0.2 corroborates nothing.
FEEDBACK_SLOPE = 1.5
FEEDBACK_OFFSET = 0.3

_INCOMPATIBLE_LEVEL = -1
_MIN_MEAN_DENOMINATOR = 0.5
"""Prevents division by zero. The count of a nonempty cell is at least 1, so it is unaffected."""


class RoleMatches:
    """The matches whose filler is compatible with one role, grouped into cells.

    A cell table has shape (row_count, LEVEL_COUNT): a row for each of `pattern_indices`, and a
    column for each of `COMPATIBILITY_LEVELS`. An entity is one head word in one document. Sums
    count an entity once per cell, because a filler that a document repeats is one observation.

    Attributes:
        match_indices: Shape (role_match_count,). The index of each match in `match_table`.
        document_indices: Shape (role_match_count,). Each match's document.
        compatibility_scores: Shape (role_match_count,). How well each filler suits the role, up
            to 1 for a listed role word.
        is_best_role: Shape (role_match_count,). Whether no other role suits the filler better.
        pattern_rows: Shape (role_match_count,). Each match's row in a cell table.
        pattern_indices: Shape (row_count,). Each row's index into `matches.pattern_ids`.
        cell_counts: A cell table of the number of entities.
    """

    def __init__(
        self, match_table: MatchTable, selectional_preference: SelectionalPreference, role: str
    ) -> None:
        self.match_table = match_table
        self.role = role

        # These arrays have one row for each distinct filler in the corpus.
        all_role_scores = np.array(
            [selectional_preference.score_roles(filler) for filler in match_table.fillers]
        )
        filler_scores = all_role_scores[:, selectional_preference.roles.index(role)]
        levels = map(
            get_compatibility_level, match_table.fillers, filler_scores.tolist(), strict=True
        )
        filler_level_indices = np.array(
            [
                COMPATIBILITY_LEVELS.index(level) if level else _INCOMPATIBLE_LEVEL
                for level in levels
            ]
        )

        is_compatible = filler_level_indices[match_table.filler_indices] != _INCOMPATIBLE_LEVEL
        self.match_indices: IntArray = np.flatnonzero(is_compatible)
        filler_indices = match_table.filler_indices[self.match_indices]
        self.document_indices: IntArray = match_table.document_indices[self.match_indices]
        self.compatibility_scores: FloatArray = filler_scores[filler_indices]
        is_best_role_of_filler = filler_scores >= all_role_scores.max(axis=1)
        self.is_best_role: BoolArray = is_best_role_of_filler[filler_indices]
        self.pattern_indices, self.pattern_rows = np.unique(
            match_table.pattern_indices[self.match_indices], return_inverse=True
        )
        self._flat_cell_indices = (
            self.pattern_rows * LEVEL_COUNT + filler_level_indices[filler_indices]
        )

        head_word_count = match_table.head_word_indices.max() + 1
        head_word_indices = match_table.head_word_indices[self.match_indices]
        entity_codes = self.document_indices * head_word_count + head_word_indices
        _, self._entity_indices = np.unique(entity_codes, return_inverse=True)
        self._match_weights = compute_deduplication_weights(
            self._flat_cell_indices, self._entity_indices
        )
        self.cell_counts = self.sum_by_cell(np.ones(len(self.match_indices)))

    def list_pattern_ids(self) -> list[str]:
        """Return the id of the pattern in each row of a cell table."""
        return [self.match_table.pattern_ids[index] for index in self.pattern_indices.tolist()]

    def get_match_values(self, cell_table: FloatArray) -> FloatArray:
        """Return the value of each match's cell in `cell_table`, shape (role_match_count,)."""
        return cell_table.ravel()[self._flat_cell_indices]

    def sum_by_cell(self, match_values: FloatArray | BoolArray) -> FloatArray:
        """Return a cell table of the sums of `match_values`, which has one value per match."""
        cell_count = len(self.pattern_indices) * LEVEL_COUNT
        sums = sum_by_group(self._flat_cell_indices, self._match_weights * match_values, cell_count)
        return sums.reshape(-1, LEVEL_COUNT)

    def average_by_cell(self, match_values: FloatArray | BoolArray) -> FloatArray:
        """Return a cell table of the means of `match_values`. Empty cells get their column's."""
        sums = self.sum_by_cell(match_values)
        level_means = sums.sum(axis=0) / self.cell_counts.sum(axis=0).clip(min=1)
        cell_means = sums / self.cell_counts.clip(min=_MIN_MEAN_DENOMINATOR)
        return np.where(self.cell_counts > 0, cell_means, level_means)

    def compute_corroboration(self, match_confidences: FloatArray) -> FloatArray:
        """Return the probability that another phrase of each match's entity has the role.

        It is a noisy-OR over the entity's other phrases, each with the confidence of its best
        match. The argument and the result have shape (role_match_count,).
        """
        _, first_matches, phrase_of_match = np.unique(
            self.match_table.phrase_indices[self.match_indices],
            return_index=True,
            return_inverse=True,
        )
        # These arrays have one value per phrase. A log error is log(1 − confidence).
        log_errors = np.zeros(len(first_matches))
        match_log_errors = np.log1p(-match_confidences.clip(max=MAX_MATCH_CONFIDENCE))
        np.minimum.at(log_errors, phrase_of_match, match_log_errors)
        entity_of_phrase = self._entity_indices[first_matches]
        entity_log_errors = np.bincount(entity_of_phrase, log_errors)[entity_of_phrase]
        leave_one_out_log_errors: FloatArray = entity_log_errors - log_errors
        return np.asarray(1 - np.exp(leave_one_out_log_errors.clip(max=0))[phrase_of_match])

    def get_gold_mask(self) -> BoolArray:
        """Return whether each match's entity is annotated with the role, in any of its phrases."""
        gold_labels = self.match_table.gold_labels
        has_gold_role = [
            any(role == self.role for role, _ in gold_labels.get(phrase_index, ()))
            for phrase_index in self.match_table.phrase_indices[self.match_indices].tolist()
        ]
        is_gold_entity = np.bincount(self._entity_indices, has_gold_role) > 0
        return is_gold_entity[self._entity_indices]


def estimate_precision(
    role_matches: RoleMatches,
    trigger_features: TriggerFeatures,
    relevance: FloatArray,
    is_seeded: BoolArray,
) -> FloatArray:
    """Return a cell table of the probability that a match's filler has the role.

    If the corpus has annotations, the model's estimate is the prior for the observed precision.

    Args:
        role_matches: The matches of the role.
        trigger_features: The relation of the corpus's patterns to the scenario's examples.
        relevance: Shape (document_count,). Each document's relevance, from 0 to 1.
        is_seeded: Shape (row_count,). Whether each pattern is assumed to extract the role. Without
            annotations, the fillers of these patterns corroborate the others.
    """
    if not role_matches.match_table.gold_labels:
        is_seed_match = is_seeded[role_matches.pattern_rows]
        seed_confidences = np.where(is_seed_match, role_matches.compatibility_scores, 0.0)
        return _predict_with_feedback(role_matches, trigger_features, relevance, seed_confidences)

    is_gold = role_matches.get_gold_mask()
    prior = _predict_with_feedback(role_matches, trigger_features, relevance, is_gold.astype(float))
    is_annotated = role_matches.match_table.is_annotated[role_matches.document_indices]
    correct_counts = role_matches.sum_by_cell(is_gold & is_annotated)
    annotated_counts = role_matches.sum_by_cell(is_annotated)
    return np.asarray(
        (correct_counts + PRIOR_MATCH_COUNT * prior) / (annotated_counts + PRIOR_MATCH_COUNT)
    )


def _predict_with_feedback(
    role_matches: RoleMatches,
    trigger_features: TriggerFeatures,
    relevance: FloatArray,
    match_confidences: FloatArray,
) -> FloatArray:
    """Run the model twice, with the first pass's output as the second's match confidences."""
    first_pass = _predict_precision(role_matches, trigger_features, relevance, match_confidences)
    match_precision = role_matches.get_match_values(first_pass)
    feedback_confidences = np.maximum(FEEDBACK_SLOPE * match_precision - FEEDBACK_OFFSET, 0)
    return _predict_precision(role_matches, trigger_features, relevance, feedback_confidences)


def _predict_precision(
    role_matches: RoleMatches,
    trigger_features: TriggerFeatures,
    relevance: FloatArray,
    match_confidences: FloatArray,
) -> FloatArray:
    """Return a cell table of the logistic model's output. `AffinityWeights` defines the features.

    A feature of a whole pattern has shape (row_count, 1), and is broadcast over its cells.
    """
    match_relevance = relevance[role_matches.document_indices]
    relevant_counts = role_matches.sum_by_cell(match_relevance)
    irrelevant_counts = role_matches.sum_by_cell(1 - match_relevance)
    irrelevant_counts *= compute_class_ratio(relevance)
    cell_relevance = _compute_log_odds(relevant_counts, irrelevant_counts)
    pattern_relevance = _compute_log_odds(
        _sum_levels(relevant_counts), _sum_levels(irrelevant_counts)
    )

    cell_counts = role_matches.cell_counts
    corroboration = role_matches.compute_corroboration(match_confidences * match_relevance)
    corroborated_counts = role_matches.sum_by_cell(corroboration * match_relevance)
    cell_corroboration = np.sqrt(_compute_smoothed_rate(corroborated_counts, cell_counts))
    pattern_corroboration = np.sqrt(
        _compute_smoothed_rate(_sum_levels(corroborated_counts), _sum_levels(cell_counts))
    )

    # Indexing an array over all patterns with this column gives shape (row_count, 1).
    pattern_column = role_matches.pattern_indices[:, None]
    total_match_counts = np.bincount(role_matches.match_table.pattern_indices)[pattern_column]
    semantic_affinity = _compute_smoothed_rate(_sum_levels(cell_counts), total_match_counts)
    trigger_similarity = trigger_features.compute_role_similarity(role_matches.role)[pattern_column]
    has_seed_frame = trigger_features.get_seed_frame_mask(role_matches.role)[pattern_column]

    weights = AFFINITY_WEIGHTS
    log_odds = (
        weights.cell_relevance * cell_relevance
        + weights.pattern_relevance * pattern_relevance
        + weights.compatibility * role_matches.average_by_cell(role_matches.compatibility_scores)
        + weights.best_role_rate * role_matches.average_by_cell(role_matches.is_best_role)
        + weights.cell_corroboration * cell_corroboration
        + weights.pattern_corroboration * pattern_corroboration
        + weights.semantic_affinity * semantic_affinity
        # The similarity is NaN if no example has the slot position, and both terms are then 0.
        + np.nan_to_num(weights.seed_position + weights.trigger_similarity * trigger_similarity)
        + np.where(has_seed_frame, weights.seed_frame, 0.0)
        + AFFINITY_INTERCEPT
    )
    return sigmoid(log_odds)


def _sum_levels(cell_table: FloatArray) -> FloatArray:
    """Return each pattern's total over its compatibility levels, shape (row_count, 1)."""
    return np.asarray(cell_table.sum(axis=1, keepdims=True))


def _compute_log_odds(relevant_counts: FloatArray, irrelevant_counts: FloatArray) -> FloatArray:
    """Return the clipped natural log odds of relevance, with add-one smoothing."""
    odds = (relevant_counts + 1) / (irrelevant_counts + 1)
    return np.asarray(np.log(odds).clip(MIN_RELEVANCE_LOG_ODDS, MAX_RELEVANCE_LOG_ODDS))


def _compute_smoothed_rate(counts: FloatArray, totals: FloatArray) -> FloatArray:
    return np.asarray(counts / (totals + RATE_SMOOTHING_COUNT))
