"""AutoSlog-TS (Riloff 1996). The annotations stand in for the person who reviewed its patterns."""

import numpy as np

from hybrid_ie.models.baselines.pattern_model import PatternModel
from hybrid_ie.models.training_set import TrainingSet
from hybrid_ie.patterns.rule import Rule
lazy from hybrid_ie.models.baselines.pattern_statistics import CorpusPatterns

REVIEWED_PATTERN_COUNT = 2000
MIN_RELEVANCE_RATE = 0.5
MIN_PRECISION = 0.3
PRECISION_SMOOTHING = 2


class AutoSlogModel(PatternModel):
    """Ranks patterns by RlogF, and keeps a top one in each role where it is precise enough."""

    def _fit(self, training_set: TrainingSet) -> None:
        corpus = CorpusPatterns(training_set)
        scores = np.where(corpus.relevance_rates > MIN_RELEVANCE_RATE, corpus.rlogf, 0)
        reviewed_indices = np.argsort(-scores, kind="stable")[:REVIEWED_PATTERN_COUNT]
        rules: list[Rule] = []
        for role in corpus.role_matches:
            correct_counts = role.sum_by_cell(role.get_gold_mask()).sum(axis=1)
            match_counts = role.cell_counts.sum(axis=1)
            is_precise = correct_counts >= MIN_PRECISION * (match_counts + PRECISION_SMOOTHING)
            is_accepted = np.isin(role.pattern_indices, reviewed_indices) & is_precise
            rules += corpus.build_rules(
                role, is_accepted, corpus.rlogf[role.pattern_indices], max_secondary_relevance=0
            )
        self.patterns_ = corpus.rank_rules(rules)
