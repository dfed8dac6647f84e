"""The record of the round in which co-training learned each rule, and of what led to it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hybrid_ie.arrays import FloatArray
from hybrid_ie.induction.bootstrapping.corpus import IndexedCorpus
from hybrid_ie.induction.ranking import RELEVANCE_THRESHOLD
from hybrid_ie.patterns.rule import FROM_EXAMPLE, Rule

FROM_WORD_MODEL = "its words"
"""The stored `because` value of a rule that shares no relevant document with an earlier rule."""

type _RuleId = tuple[str, str]
"""A rule's pattern id and role, which identify it across rounds."""


class RuleHistory:
    """The rules that have been learned so far, starting with `seed_rules`.

    Every round induces all rules again, with new scores. This class remembers which of them were
    learned, and restores the `round` and `because` that they had at that time.

    Attributes:
        current_rules: The learned rules that the latest round induced, with its scores.
    """

    def __init__(self, corpus: IndexedCorpus, seed_rules: Sequence[Rule]) -> None:
        matches = corpus.match_table
        self._column_by_pattern_id = matches.pattern_index_by_id
        self._incidence = corpus.build_incidence_matrix(
            matches.document_indices, matches.pattern_indices, matches.pattern_count
        )
        self._first_versions = {_get_rule_id(rule): rule for rule in seed_rules}
        self.current_rules = list(self._first_versions.values())

    def is_learned(self, rule: Rule) -> bool:
        """Return whether a rule with the same pattern and role is a seed or has been added."""
        return _get_rule_id(rule) in self._first_versions

    def add_rules(self, new_rules: Sequence[Rule], relevance: FloatArray, round_index: int) -> None:
        """Record that `new_rules` were learned in a round, and which current rule led to each.

        `relevance` has shape (document_count,), and is the estimate from before the round.
        """
        parent_patterns = self._find_parent_patterns(new_rules, relevance)
        for rule in new_rules:
            rule_id = _get_rule_id(rule)
            if rule.statistics.relevant:
                origin = parent_patterns.get(rule_id, FROM_WORD_MODEL)
                self._first_versions[rule_id] = replace(rule, round=round_index, because=origin)
            else:  # Only an example can justify a rule that matches no relevant document.
                self._first_versions[rule_id] = replace(rule, round=0, because=FROM_EXAMPLE)

    def update_current_rules(self, induced_rules: Sequence[Rule]) -> None:
        """Set `current_rules` to the learned ones among `induced_rules`, with their history."""
        self.current_rules = [
            replace(rule, round=first_version.round, because=first_version.because)
            for rule in induced_rules
            if (first_version := self._first_versions.get(_get_rule_id(rule)))
        ]

    def _find_parent_patterns(
        self, new_rules: Sequence[Rule], relevance: FloatArray
    ) -> dict[_RuleId, str]:
        """Return, for each new rule, the current pattern whose relevant documents it shares most.

        A new rule that shares no relevant document with any current rule is omitted.
        """
        columns = self._column_by_pattern_id
        children = [rule for rule in new_rules if rule.pattern.id in columns]
        parents = [rule for rule in self.current_rules if rule.pattern.id in columns]
        relevant_incidence = self._incidence[relevance > RELEVANCE_THRESHOLD]
        child_incidence = relevant_incidence[:, [columns[rule.pattern.id] for rule in children]]
        parent_incidence = relevant_incidence[:, [columns[rule.pattern.id] for rule in parents]]

        # Shape (child_count, parent_count). The normalization discounts frequent parents.
        shared_counts = (child_incidence.T @ parent_incidence).toarray()
        overlaps = shared_counts / np.sqrt(np.asarray(parent_incidence.sum(axis=0)) + 1)
        return {
            _get_rule_id(child): str(parents[int(child_overlaps.argmax())].pattern)
            for child, child_overlaps in zip(children, overlaps, strict=True)
            if child_overlaps.any()
        }


def _get_rule_id(rule: Rule) -> _RuleId:
    return rule.pattern.id, rule.role
