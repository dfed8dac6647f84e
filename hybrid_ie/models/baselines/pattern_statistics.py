"""The corpus statistics from which the two pattern baselines select their rules."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from hybrid_ie.arrays import BoolArray, FloatArray, sum_by_group
from hybrid_ie.induction.affinity import RoleMatches
from hybrid_ie.induction.gold_statistics import count_gold_fillers
from hybrid_ie.induction.match_table import BatchMatchTable, MatchTable
from hybrid_ie.induction.ranking import PatternCounts, Ranking
from hybrid_ie.models.training_set import TrainingSet
from hybrid_ie.patterns.notation import Pattern
from hybrid_ie.patterns.pattern_set import PatternSet
from hybrid_ie.patterns.rule import Rule
from hybrid_ie.patterns.selectional_preference import COMPATIBILITY_LEVELS, SelectionalPreference
from hybrid_ie.schema.inference import infer_scenario

RULE_DECIMALS = 2


class CorpusPatterns:
    """Every pattern of a training set. The arrays have shape (pattern_count,).

    Attributes:
        matches: Every match of every pattern.
        role_matches: For each role, the matches whose fillers are compatible with it.
        rlogf: The RlogF score (Riloff 1996).
        match_counts: The number of matches.
        relevance_rates: The fraction of the matches that are in relevant documents.
    """

    def __init__(self, training_set: TrainingSet) -> None:
        self._lexicon = training_set.preprocessor.lexicon
        classes = training_set.preprocessor.semantic_classes
        training_set.parse_rows(np.arange(len(training_set.document_index_by_sentence)))
        batch = BatchMatchTable(training_set.parsed_documents, classes)
        self.matches = matches = MatchTable(training_set.documents, [batch])
        self._scenario = infer_scenario(count_gold_fillers(matches), None)
        preference = SelectionalPreference(self._scenario, (), classes)
        self.role_matches = [
            RoleMatches(matches, preference, role) for role in self._scenario.roles
        ]
        self._counts = PatternCounts(matches, training_set.is_relevant.astype(float))
        self.rlogf = self._counts.compute_scores(Ranking.RLOGF, classes)
        self.match_counts = np.bincount(matches.pattern_indices)
        is_relevant_match = training_set.is_relevant[matches.document_indices]
        relevant_counts = sum_by_group(
            matches.pattern_indices, is_relevant_match, len(matches.pattern_ids)
        )
        self.relevance_rates = relevant_counts / self.match_counts

    def build_rules(
        self,
        role: RoleMatches,
        is_selected: BoolArray,
        scores: FloatArray,
        max_secondary_relevance: float,
    ) -> Iterator[Rule]:
        """Yield a rule for each selected pattern, with the commonest gold type of its matches.

        Args:
            role: The matches of one role.
            is_selected: Aligned with `role.pattern_indices`.
            scores: The rank scores, aligned likewise.
            max_secondary_relevance: A pattern whose relevance rate is at most this is secondary:
                it fires only in context.
        """
        matches = self.matches
        for row in np.flatnonzero(is_selected):
            index = int(role.pattern_indices[row])
            type_counts = Counter(
                event_type
                for phrase in matches.phrase_indices[self._counts.get_match_indices(index)].tolist()
                for _, event_type in matches.gold_labels.get(phrase, ())
            )
            yield Rule(
                Pattern.from_id(matches.pattern_ids[index], self._lexicon.get_rank),
                role.role,
                max(self._scenario.events, key=type_counts.__getitem__),
                takes=COMPATIBILITY_LEVELS,
                in_context=bool(self.relevance_rates[index] <= max_secondary_relevance),
                confidence=round(float(self.relevance_rates[index]), RULE_DECIMALS),
                score=round(float(scores[row]), RULE_DECIMALS),
                statistics=self._counts.get_statistics(index),
            )

    def rank_rules(self, rules: list[Rule]) -> PatternSet:
        """Return `rules` by falling score, with the scenario that the annotations imply."""
        return PatternSet(tuple(sorted(rules, key=lambda rule: -rule.score)), self._scenario)
