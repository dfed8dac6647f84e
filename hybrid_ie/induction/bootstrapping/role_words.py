"""Extension of each role's word list with the fillers that standalone rules often extract."""

from collections.abc import Mapping, Sequence

import msgspec
import numpy as np

from hybrid_ie.arrays import FloatArray, IntArray, sum_by_group
from hybrid_ie.induction.match_table import compute_deduplication_weights
from hybrid_ie.induction.role_rules import RoleInduction
from hybrid_ie.patterns.rule import Rule
from hybrid_ie.schema.scenario import Scenario

MAX_NEW_WORDS_PER_ROUND = 3
MIN_WORD_SUPPORT = 4
"""The number of relevant documents in which a word must fill the role."""
MIN_WORD_PRECISION = 0.3
"""That number as a fraction of all documents in which the word is the head of any filler."""
PRECISION_SMOOTHING_COUNT = 2
"""Added to the denominator of that fraction, to lower it for rare words."""


def find_new_role_words(
    induction: RoleInduction, rules: Sequence[Rule], relevance: FloatArray
) -> dict[str, list[str]]:
    """Return the common nouns to add to each role, best first. Roles that gain none are omitted.

    Args:
        induction: Rule induction with the current role words.
        rules: The learned rules. Those that fire only in event context are ignored.
        relevance: Shape (document_count,). Each document's relevance, from 0 to 1.
    """
    matches = induction.match_table
    filler_index_by_word = dict(
        zip(matches.head_word_indices.tolist(), matches.filler_indices.tolist(), strict=True)
    )
    document_frequencies = np.bincount(
        matches.head_word_indices,
        compute_deduplication_weights(matches.head_word_indices, matches.document_indices),
    )
    standalone_rules = [rule for rule in rules if not rule.in_context]
    words_by_role = {}
    for role_matches, confidences in induction.compute_match_confidences(standalone_rules):
        is_unlisted_word = role_matches.compatibility_scores < 1
        is_candidate = (confidences > 0) & is_unlisted_word & role_matches.is_best_role
        word_indices = matches.head_word_indices[role_matches.match_indices[is_candidate]]
        document_indices = role_matches.document_indices[is_candidate]
        weights = compute_deduplication_weights(word_indices, document_indices)
        support = sum_by_group(
            word_indices, weights * relevance[document_indices], len(document_frequencies)
        )
        fillers = [
            matches.fillers[filler_index_by_word[word_index]]
            for word_index in _rank_qualifying_words(support, document_frequencies).tolist()
        ]
        if common_nouns := [filler.head_word for filler in fillers if not filler.is_name]:
            words_by_role[role_matches.role] = common_nouns[:MAX_NEW_WORDS_PER_ROUND]
    return words_by_role


def add_role_words(scenario: Scenario, words_by_role: Mapping[str, Sequence[str]]) -> Scenario:
    """Return a copy of `scenario` in which `words_by_role` are appended to the roles' words."""
    roles = {
        name: msgspec.structs.replace(role, words=(*role.words, *words_by_role.get(name, ())))
        for name, role in scenario.roles.items()
    }
    return msgspec.structs.replace(scenario, roles=roles)


def _rank_qualifying_words(support: FloatArray, document_frequencies: FloatArray) -> IntArray:
    """Return the indices of the words with enough support and precision, best first.

    Both arguments have shape (head_word_count,).
    """
    precision = support / (document_frequencies + PRECISION_SMOOTHING_COUNT)
    is_qualified = (support >= MIN_WORD_SUPPORT) & (precision >= MIN_WORD_PRECISION)
    ranked_indices = np.argsort(-precision * np.log1p(support), kind="stable")
    return np.asarray(ranked_indices[is_qualified[ranked_indices]])
