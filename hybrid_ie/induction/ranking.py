"""Ranking of patterns by how well they separate relevant from irrelevant documents."""

from enum import StrEnum
from functools import cached_property

import numpy as np

from hybrid_ie.arrays import FloatArray, IntArray, sum_by_group
from hybrid_ie.induction.match_table import MatchTable, compute_deduplication_weights
from hybrid_ie.nlp.semantic_classes import SemanticClasses
from hybrid_ie.patterns.frames import has_verb
from hybrid_ie.patterns.rule import PatternStatistics

RELEVANCE_THRESHOLD = 0.5
"""The relevance that separates relevant from irrelevant documents."""
CHANCE_PRECISION = 0.5
"""The balanced precision of a pattern that is equally frequent in both classes of documents."""
DEFAULT_MIN_SUPPORT = 2
"""The number of relevant documents that a pattern must match."""
MIN_DOCUMENTS_FOR_DEFAULT_SUPPORT = 30
"""With fewer relevant documents, few patterns occur twice, so the minimum support is 1."""
MAX_LOG_ODDS = 4
"""The cap on the base-2 log odds of relevance in the `events` ranking."""

# Factors of the `events` ranking, relative to 1 for a pattern with a verb. Verbs and event nouns
# report events, whereas other nouns only indicate the topic.
EVENT_NOUN_WEIGHT = 0.9
TOPIC_NOUN_WEIGHT = 0.6
MODIFIER_SLOT_WEIGHT = 0.7

PATTERN_FILE_DECIMALS = 2
"""The decimal places of the confidences and scores in a pattern file."""
_COUNT_DECIMALS = 6
"""Counts are rounded, so that fractions that sum to a whole document compare equal to it."""


class Ranking(StrEnum):
    """The formula that scores patterns.

    Attributes:
        EVENTS: Counts documents, corrects for class imbalance, and favors words for events.
        RLOGF: The RlogF formula of Riloff (1996).
    """

    EVENTS = "events"
    RLOGF = "rlogf"


class PatternCounts:
    """The number of relevant and of irrelevant documents that each pattern matches.

    Counts can be fractional: a document of relevance 0.8 adds 0.8 to one and 0.2 to the other.

    Args:
        match_table: The matches in the corpus.
        relevance: Shape (document_count,). Each document's relevance, from 0 to 1.

    Attributes:
        relevant_counts: Shape (pattern_count,).
        irrelevant_counts: Shape (pattern_count,).
        min_support: The number of relevant documents that a pattern needs in this corpus.
    """

    def __init__(self, match_table: MatchTable, relevance: FloatArray) -> None:
        self.relevance = relevance
        self._match_table = match_table
        self._match_relevance = relevance[match_table.document_indices]

        # Pattern i has the matches `_matches_by_pattern[_offsets[i] : _offsets[i + 1]]`.
        self._matches_by_pattern = np.argsort(match_table.pattern_indices, kind="stable")
        self._offsets = np.searchsorted(
            match_table.pattern_indices[self._matches_by_pattern],
            np.arange(match_table.pattern_count + 1),
        )

        weights = compute_deduplication_weights(
            match_table.pattern_indices, match_table.document_indices
        )
        relevant_counts = self._sum_by_pattern(weights * self._match_relevance)
        irrelevant_counts = self._sum_by_pattern(weights * (1 - self._match_relevance))
        self.relevant_counts = relevant_counts.round(_COUNT_DECIMALS)
        self.irrelevant_counts = irrelevant_counts.round(_COUNT_DECIMALS)
        has_enough_documents = relevance.sum() >= MIN_DOCUMENTS_FOR_DEFAULT_SUPPORT
        self.min_support = DEFAULT_MIN_SUPPORT if has_enough_documents else 1

    @cached_property
    def balanced_precision(self) -> FloatArray:
        """Shape (pattern_count,). The relevant fraction of each pattern's documents.

        The two classes are weighted equally, and the fraction has add-one smoothing.
        """
        # The larger class is scaled down. Scaling the smaller class up would turn one stray match
        # in it into dozens.
        class_ratio = compute_class_ratio(self.relevance)
        relevant_counts = self.relevant_counts / max(class_ratio, 1)
        irrelevant_counts = self.irrelevant_counts * min(class_ratio, 1)
        return np.asarray((relevant_counts + 1) / (relevant_counts + irrelevant_counts + 2))

    def get_match_indices(self, pattern_index: int) -> IntArray:
        """Return the indices of the pattern's matches in the match table, in ascending order."""
        start, end = self._offsets[pattern_index], self._offsets[pattern_index + 1]
        return self._matches_by_pattern[start:end]

    def get_statistics(
        self, pattern_index: int, match_indices: IntArray | None = None
    ) -> PatternStatistics:
        """Return the pattern's document counts and its most frequent fillers.

        Args:
            pattern_index: An index into the match table's `pattern_ids`.
            match_indices: The matches whose fillers are counted; by default all of the pattern's.
                Matches in irrelevant documents are ignored.
        """
        if match_indices is None:
            match_indices = self.get_match_indices(pattern_index)
        is_relevant = self._match_relevance[match_indices] >= RELEVANCE_THRESHOLD
        return PatternStatistics(
            round(self.relevant_counts[pattern_index]),
            round(self.irrelevant_counts[pattern_index]),
            self._match_table.list_frequent_fillers(match_indices[is_relevant]),
        )

    def compute_scores(self, ranking: Ranking, semantic_classes: SemanticClasses) -> FloatArray:
        """Return each pattern's score under `ranking`, shape (pattern_count,). Higher is better."""
        if ranking == Ranking.RLOGF:
            return self._compute_rlogf_scores()
        return self._compute_event_scores(semantic_classes)

    def _compute_rlogf_scores(self) -> FloatArray:
        # Riloff 1996: relevance rate × log2(frequency). It counts matches, not documents.
        relevant_match_counts = self._sum_by_pattern(self._match_relevance)
        relevance_rates = relevant_match_counts / np.diff(self._offsets)
        return np.asarray(relevance_rates * np.log2(relevant_match_counts.clip(min=1)))

    def _compute_event_scores(self, semantic_classes: SemanticClasses) -> FloatArray:
        """Return log odds of relevance × log of relevant documents × the trigger's weight."""
        precision = self.balanced_precision
        log_odds = np.log2(precision / (1 - precision)).clip(0, MAX_LOG_ODDS)
        trigger_words = self._match_table.trigger_words
        trigger_weights = np.array(
            [
                _get_trigger_weight(pattern_id, trigger_words[pattern_id], semantic_classes)
                for pattern_id in self._match_table.pattern_ids
            ]
        )
        return np.asarray(log_odds * np.log2(1 + self.relevant_counts) * trigger_weights)

    def _sum_by_pattern(self, match_values: FloatArray) -> FloatArray:
        match_table = self._match_table
        return sum_by_group(match_table.pattern_indices, match_values, match_table.pattern_count)


def compute_class_ratio(relevance: FloatArray) -> float:
    """Return the number of relevant documents per irrelevant one, or 1 if none is irrelevant.

    Weighting each irrelevant document by this ratio gives both classes the same total weight.
    """
    irrelevant_count = (1 - relevance).sum()
    return float(relevance.sum() / irrelevant_count) if irrelevant_count >= 1 else 1.0


def round_for_file(value: float) -> float:
    """Return a rule's confidence or score, rounded to the precision of a pattern file."""
    return round(float(value), PATTERN_FILE_DECIMALS)


def _get_trigger_weight(
    pattern_id: str, trigger_word: str, semantic_classes: SemanticClasses
) -> float:
    """Return how strongly the pattern's form indicates an event rather than a topic, up to 1."""
    if has_verb(pattern_id):
        return 1.0
    is_event_noun = semantic_classes.classify_noun(trigger_word) == "event"
    weight = EVENT_NOUN_WEIGHT if is_event_noun else TOPIC_NOUN_WEIGHT
    return weight * MODIFIER_SLOT_WEIGHT if pattern_id.startswith("<modifier>") else weight
