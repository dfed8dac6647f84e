"""Assignment of an event type to each induced rule."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from hybrid_ie.arrays import BoolArray, FloatArray, IntArray, sum_by_group
from hybrid_ie.induction.match_table import MatchTable
from hybrid_ie.induction.triggers import EXACT_SIMILARITY, TriggerFeatures
from hybrid_ie.nlp.semantic_classes import SemanticClasses
from hybrid_ie.patterns.frames import has_verb
from hybrid_ie.patterns.seeds import Seed
from hybrid_ie.schema.scenario import Scenario

SYNONYM_THRESHOLD = 0.6
"""A trigger whose cosine to one of an event type's triggers exceeds this denotes the same event."""
ENTITY_CLASSES = frozenset({"person", "organization", "place", "facility"})
"""The semantic classes whose nouns do not denote events."""

# The weights of the terms in an event type's score.
SYNONYM_SIMILARITY_WEIGHT = 2
NON_SYNONYM_SIMILARITY_WEIGHT = 0.5
EXAMPLE_WEIGHT = 0.3
COOCCURRENCE_WEIGHT = 0.3

SEED_FRAME_EXAMPLE_COUNT = 2.0
"""A frame that fills the same role in an example counts as this many verbatim occurrences."""

# Related event types occur in the same documents, so sentences distinguish them better.
DOCUMENT_COOCCURRENCE_WEIGHT = 0.2
SENTENCE_COOCCURRENCE_WEIGHT = 1

_EPSILON = 1e-9


class EventTypeAssigner:
    """Chooses a pattern's event type from its trigger, the examples and its co-occurrences.

    Arrays of shape (pattern_count, event_type_count) have their columns in the order of
    `scenario.events`. A dependent event type is one that `requires` another.

    Attributes:
        max_similarities: Shape (pattern_count,). The highest similarity between each pattern's
            trigger and a trigger of any event type, from 0 to 1.
    """

    def __init__(
        self,
        match_table: MatchTable,
        scenario: Scenario,
        seeds: Sequence[Seed],
        trigger_features: TriggerFeatures,
        semantic_classes: SemanticClasses,
    ) -> None:
        self._match_table = match_table
        self._event_types = scenario.events
        self._example_roles = {(seed.event_type, seed.role) for seed in seeds}
        self._trigger_features = trigger_features

        similarities = np.array(
            [trigger_features.compute_event_similarity(name) for name in scenario.events]
        ).T
        # The vector of "chairman" is close to that of "resigned", but a person is not an event.
        has_entity_trigger = _get_entity_trigger_mask(match_table, semantic_classes)
        is_capped = has_entity_trigger[:, None] & (similarities < EXACT_SIMILARITY)
        self._similarities = np.where(
            is_capped, similarities.clip(max=SYNONYM_THRESHOLD), similarities
        )
        self.max_similarities: FloatArray = self._similarities.max(axis=1)

    def get_synonym_mask(self, role: str) -> BoolArray:
        """Return whether each pattern's trigger denotes an event type that allows `role`."""
        is_synonym = self._similarities > SYNONYM_THRESHOLD
        return np.asarray((is_synonym & self._get_allowed_type_mask(role)).any(axis=1))

    def score_event_types(self, role: str) -> FloatArray:
        """Return how well each event type fits each pattern when the pattern extracts `role`.

        Similarity dominates if the trigger is a synonym of one of the event type's. Otherwise
        co-occurrence usually decides.

        Returns:
            Shape (pattern_count, event_type_count). A score is positive if the event type allows
            `role`, and 0 if it does not.
        """
        similarity_weights = np.where(
            self._similarities > SYNONYM_THRESHOLD,
            SYNONYM_SIMILARITY_WEIGHT,
            NON_SYNONYM_SIMILARITY_WEIGHT,
        )
        example_counts = np.array(
            [self._count_examples(role, name) for name in self._event_types]
        ).T
        scores = (
            self._similarities * similarity_weights
            + EXAMPLE_WEIGHT * example_counts
            + COOCCURRENCE_WEIGHT * self._cooccurrence_fractions
            + _EPSILON
        )
        return np.asarray(np.where(self._get_allowed_type_mask(role), scores, 0.0))

    def select_event_type(self, role: str, match_indices: IntArray, scores: FloatArray) -> str:
        """Return the event type of one rule.

        It is the most frequent gold type of the rule's fillers. The best-scoring type is used
        instead if no filler is annotated with `role`, or if that type is a dependent one.

        Args:
            role: The rule's role.
            match_indices: The matches that the rule accepts, as indices into the match table.
            scores: Shape (event_type_count,). The pattern's row of `score_event_types(role)`.
        """
        best_scoring_type = list(self._event_types)[int(scores.argmax())]
        gold_type_counts = Counter(
            gold_type
            for phrase_index in self._match_table.phrase_indices[match_indices].tolist()
            for gold_role, gold_type in self._match_table.gold_labels.get(phrase_index, ())
            if gold_role == role
        )
        if not gold_type_counts or self._event_types[best_scoring_type].requires:
            return best_scoring_type
        return max(gold_type_counts, key=gold_type_counts.__getitem__)

    def _get_allowed_type_mask(self, role: str) -> BoolArray:
        """Return whether each event type allows `role`, shape (event_type_count,).

        A dependent type that has examples allows only their roles. Other types allow any role.
        """
        return np.array(
            [
                not (event_type.requires and event_type.examples)
                or (name, role) in self._example_roles
                for name, event_type in self._event_types.items()
            ]
        )

    def _count_examples(self, role: str, event_type: str) -> FloatArray:
        """Return each pattern's weighted support in the examples of `event_type`."""
        is_in_example = self._trigger_features.get_event_example_mask(event_type)
        has_seed_frame = self._trigger_features.get_seed_frame_mask(role, event_type)
        frame_counts = np.where(has_seed_frame, SEED_FRAME_EXAMPLE_COUNT, 0.0)
        return np.asarray(is_in_example.astype(float) + frame_counts)

    @cached_property
    def _cooccurrence_fractions(self) -> FloatArray:
        """Shape (pattern_count, event_type_count). Each type's fraction of the co-occurrence.

        The fraction of a dependent type is 0.
        """
        scores = np.zeros((len(self._event_types), self._match_table.pattern_count)).T
        for column, event_type in enumerate(self._event_types.values()):
            if not event_type.requires:
                is_exact_trigger = self._similarities[:, column] == EXACT_SIMILARITY
                scores[:, column] = _score_cooccurrence(self._match_table, is_exact_trigger)
        return np.asarray(scores / (scores.sum(axis=1, keepdims=True) + _EPSILON))


def _score_cooccurrence(match_table: MatchTable, is_exact_trigger: BoolArray) -> FloatArray:
    """Return how often each pattern shares a document or sentence with an event type's triggers.

    `is_exact_trigger` marks the patterns that have one of those triggers. It and the result have
    shape (pattern_count,).
    """
    is_trigger_match = is_exact_trigger[match_table.pattern_indices]
    scores = np.zeros(match_table.pattern_count)
    for unit_indices, weight in (
        (match_table.document_indices, DOCUMENT_COOCCURRENCE_WEIGHT),
        (match_table.sentence_indices, SENTENCE_COOCCURRENCE_WEIGHT),
    ):
        log_trigger_counts = np.log1p(np.bincount(unit_indices, is_trigger_match))
        # Dividing by the root of the mean reduces the advantage of a frequent event type.
        unit_scores = log_trigger_counts / (log_trigger_counts.mean() + _EPSILON) ** 0.5
        scores += weight * sum_by_group(
            match_table.pattern_indices, unit_scores[unit_indices], match_table.pattern_count
        )
    return scores


def _get_entity_trigger_mask(
    match_table: MatchTable, semantic_classes: SemanticClasses
) -> BoolArray:
    """Return whether each pattern's trigger is a noun of one of the `ENTITY_CLASSES`."""
    return np.array(
        [
            not has_verb(pattern_id)
            and semantic_classes.classify_noun(match_table.trigger_words[pattern_id])
            in ENTITY_CLASSES
            for pattern_id in match_table.pattern_ids
        ]
    )
