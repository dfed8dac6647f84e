"""The default bootstrapping algorithm: co-training of rules and a bag-of-words classifier.

The rules and the classifier alternate in estimating which documents are relevant. Unlike in
Yangarber's algorithm, a match counts only if its filler suits a role, and its weight grows with
the similarity between its trigger and the scenario's. This and the rivals prevent topic drift.
"""

import numpy as np

from hybrid_ie.arrays import FloatArray
from hybrid_ie.induction.bootstrapping.relevance import RelevanceEstimator
from hybrid_ie.induction.bootstrapping.role_words import add_role_words, find_new_role_words
from hybrid_ie.induction.bootstrapping.rounds import BootstrapState, BootstrapTask, Round
from hybrid_ie.induction.bootstrapping.rule_history import RuleHistory
from hybrid_ie.induction.ranking import Ranking
from hybrid_ie.patterns.rule import RejectedPatterns

DEFAULT_MAX_ROUNDS = 8
FIRST_ROUND_RULE_LIMIT = 60
RULE_LIMIT_GROWTH = 4
"""The factor by which the limit on new rules grows in each round."""
CONVERGENCE_TOLERANCE = 0.03
"""The largest change in relevance, as a fraction of total relevance, that counts as converged."""
MAX_RIVAL_FRACTION = 0.5
"""The largest fraction of a round's gain in relevance that may go to the documents of rivals."""

STOP_CONVERGED = "no candidate pattern was left, and document relevance had converged"
STOP_TOPIC_DRIFT = "most of the documents that it would add next belong to rival topics"
STOP_ROUND_LIMIT = "it reached the maximum number of rounds"


def run_cotraining(task: BootstrapTask) -> BootstrapState:
    """Learn rules, role words and document relevance in alternating rounds.

    Once no candidate rule is left, the run stops if relevance has converged or would drift into a
    rival. If `task.max_rounds` is set, exactly that many rounds run instead.
    """
    trainer = _CoTrainer(task)
    for round_index in range(1, (task.max_rounds or DEFAULT_MAX_ROUNDS) + 1):
        if stop_reason := trainer.run_round(round_index):
            return trainer.get_state(stop_reason)
    return trainer.get_state(STOP_ROUND_LIMIT)


class _CoTrainer:
    """The state of one co-training run. Relevance arrays have shape (document_count,)."""

    def __init__(self, task: BootstrapTask) -> None:
        self._task = task
        self._rejected_patterns = RejectedPatterns(task.reviewed_rules)
        self._estimator = RelevanceEstimator(task)
        self._history = RuleHistory(task.corpus, task.induction.build_seed_rules())
        self._induction = task.induction  # Replaced whenever role words are added.
        self._word_relevance = self._estimator.initial_relevance
        self._rounds: list[Round] = []
        self._record_round(self._estimator.initial_relevance, new_words={})

    def run_round(self, round_index: int) -> str | None:
        """Run one round. Return the reason to stop, or None to continue."""
        previous_relevance = self._rounds[-1].relevance
        deferred_rule_count = self._learn_rules(round_index, previous_relevance)
        active_rules = self._rejected_patterns.filter_rules(self._history.current_rules)
        estimate = self._estimator.estimate_relevance(active_rules)
        self._word_relevance, relevance = estimate.from_words, estimate.combined

        if deferred_rule_count == 0 and not self._task.max_rounds:
            if _has_converged(previous_relevance, relevance):
                self._record_round(relevance, new_words={})
                return STOP_CONVERGED
            if _has_drifted(previous_relevance, relevance, self._estimator.rival_scores):
                self._record_round(previous_relevance, new_words={})
                return STOP_TOPIC_DRIFT

        new_words = find_new_role_words(self._induction, active_rules, relevance)
        if new_words:
            scenario = add_role_words(self._induction.scenario, new_words)
            self._induction = self._induction.copy_with_role_words(scenario)
        self._record_round(relevance, new_words)
        return None

    def get_state(self, stop_reason: str) -> BootstrapState:
        """Return the rules, the scenario and the rounds so far."""
        rules, scenario = self._history.current_rules, self._induction.scenario
        return BootstrapState(rules, scenario, self._rounds, stop_reason)

    def _learn_rules(self, round_index: int, previous_relevance: FloatArray) -> int:
        """Learn the best new rules, up to the round's limit. Return how many exceeded the limit."""
        induced_rules = self._induction.induce_rules(
            self._word_relevance, Ranking.EVENTS, self._task.reviewed_rules
        )
        induced_rules.sort(key=lambda rule: -rule.score)
        candidates = [rule for rule in induced_rules if not self._history.is_learned(rule)]
        rule_limit = FIRST_ROUND_RULE_LIMIT * RULE_LIMIT_GROWTH ** (round_index - 1)
        new_rules = candidates[:rule_limit]
        self._history.add_rules(new_rules, previous_relevance, round_index)
        self._history.update_current_rules(induced_rules)
        return len(candidates) - len(new_rules)

    def _record_round(self, relevance: FloatArray, new_words: dict[str, list[str]]) -> None:
        self._rounds.append(Round(len(self._history.current_rules), new_words, relevance))


def _has_converged(previous_relevance: FloatArray, relevance: FloatArray) -> bool:
    total_change = np.abs(relevance - previous_relevance).sum()
    return bool(total_change <= CONVERGENCE_TOLERANCE * previous_relevance.sum())


def _has_drifted(
    previous_relevance: FloatArray, relevance: FloatArray, rival_scores: FloatArray
) -> bool:
    """Return whether the documents that gained relevance mostly belong to rivals."""
    gains = (relevance - previous_relevance).clip(min=0)
    return bool(gains @ rival_scores > MAX_RIVAL_FRACTION * gains.sum())
