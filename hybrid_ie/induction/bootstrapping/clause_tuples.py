"""The subject-verb-object tuples that Yangarber's bootstrapping algorithm learns.

A tuple is a verb pattern combined with the semantic class of its filler: a verb with the class of
its subject or its object, or the class of a subject with a verb and its object.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from hybrid_ie.arrays import BoolArray, FloatArray, sum_by_group
from hybrid_ie.induction.affinity import RoleMatches
from hybrid_ie.induction.bootstrapping.corpus import IndexedCorpus
from hybrid_ie.induction.role_rules import RoleInduction
from hybrid_ie.nlp.semantic_classes import SEMANTIC_CLASSES
from hybrid_ie.patterns.frames import AGENT, PATIENT, get_frame, has_verb
from hybrid_ie.patterns.rule import Rule

MIN_SEED_MATCH_FRACTION = 0.5
"""A tuple is a seed if the seed rules of one role accept at least this fraction of its matches."""
MIN_ROLE_AFFINITY = 0.25
"""A tuple gets no role if its fillers' mean compatibility with every role is below this."""


class TupleTable:
    """The distinct tuples in a corpus. Its length is `tuple_count`.

    Attributes:
        pattern_indices: Shape (tuple_count,). Each tuple's index into the match table's patterns.
        class_indices: Shape (tuple_count,). Each tuple's index into `SEMANTIC_CLASSES`.
        incidence: A sparse binary matrix of shape (document_count, tuple_count).
        document_frequencies: Shape (tuple_count,). The number of documents with each tuple.
    """

    def __init__(self, corpus: IndexedCorpus) -> None:
        matches = corpus.match_table
        self._corpus_match_count = len(matches)
        is_clause_pattern = np.array(list(map(_is_clause_pattern, matches.pattern_ids)))
        self._match_indices = np.flatnonzero(is_clause_pattern[matches.pattern_indices])

        # Each (pattern, class) pair is encoded as one integer, to find the distinct pairs.
        class_count = len(SEMANTIC_CLASSES)
        class_of_filler = np.array(
            [SEMANTIC_CLASSES.index(filler.semantic_class) for filler in matches.fillers]
        )
        match_codes = (
            matches.pattern_indices * class_count + class_of_filler[matches.filler_indices]
        )
        tuple_codes, self._tuple_of_match = np.unique(
            match_codes[self._match_indices], return_inverse=True
        )
        self.pattern_indices, self.class_indices = np.divmod(tuple_codes, class_count)

        self.incidence = corpus.build_incidence_matrix(
            matches.document_indices[self._match_indices], self._tuple_of_match, len(tuple_codes)
        )
        self.document_frequencies = np.asarray(self.incidence.sum(axis=0)).ravel()

    def __len__(self) -> int:
        return len(self.pattern_indices)

    def get_seed_mask(
        self, induction: RoleInduction, reviewed_rules: Sequence[Rule] = ()
    ) -> BoolArray:
        """Return whether each tuple is a seed of the scenario of `induction`."""
        seed_rules = induction.build_seed_rules(reviewed_rules)
        accepted_fractions = self._average_by_tuple(
            (role_matches, confidences > 0)
            for role_matches, confidences in induction.compute_match_confidences(seed_rules)
        )
        return np.asarray(accepted_fractions.max(axis=1, initial=0) >= MIN_SEED_MATCH_FRACTION)

    def assign_roles(self, induction: RoleInduction) -> list[str]:
        """Return the role to which each tuple has the highest semantic affinity, or "" for none."""
        roles = list(induction.matches_by_role)
        affinities = self._average_by_tuple(
            (role_matches, role_matches.compatibility_scores)
            for role_matches in induction.matches_by_role.values()
        )
        best_columns, best_affinities = affinities.argmax(axis=1), affinities.max(axis=1)
        return [
            roles[column] if affinity >= MIN_ROLE_AFFINITY else ""
            for column, affinity in zip(
                best_columns.tolist(), best_affinities.tolist(), strict=True
            )
        ]

    def _average_by_tuple(
        self, values_by_role: Iterable[tuple[RoleMatches, FloatArray]]
    ) -> FloatArray:
        """Return the mean value of each tuple's matches, shape (tuple_count, role_count).

        Each role has values of shape (role_match_count,). Matches outside the role count as 0.
        """
        sums_by_role = []
        for role_matches, role_values in values_by_role:
            match_values = np.zeros(self._corpus_match_count)
            match_values[role_matches.match_indices] = role_values
            sums_by_role.append(
                sum_by_group(self._tuple_of_match, match_values[self._match_indices], len(self))
            )
        match_counts = np.bincount(self._tuple_of_match)
        return np.asarray(np.array(sums_by_role).T / match_counts[:, None])


def _is_clause_pattern(pattern_id: str) -> bool:
    """Return whether the pattern's slot is the logical subject or object of a verb."""
    return has_verb(pattern_id) and get_frame(pattern_id).position in (AGENT, PATIENT)
