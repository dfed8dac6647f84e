"""The greedy learner of one scenario's tuples (Yangarber et al. 2000; Yangarber 2003)."""

from typing import NamedTuple

import numpy as np

from hybrid_ie.arrays import BoolArray, FloatArray
from hybrid_ie.induction.bootstrapping.clause_tuples import TupleTable

MIN_TUPLE_SUPPORT = 2
"""The total relevance that the documents of a candidate tuple must have."""
MIN_FRACTION_OF_BEST_SCORE = 0.95
"""A round accepts only tuples whose score is at least this fraction of its best score."""
MAX_TUPLE_PRECISION = 0.999
"""The cap on precision in the noisy-OR, which keeps its logarithm finite."""

# A tuple is too general to be a candidate if its document frequency exceeds both of these.
MAX_DOCUMENT_FRACTION = 0.1
MAX_DOCUMENT_COUNT = 10


class AcceptedTuple(NamedTuple):
    """What was known about a tuple when it was accepted.

    Attributes:
        precision: The mean relevance of its documents, minus their mean relevance to rivals.
        score: The value by which it was ranked; see `score_tuples`.
        round_index: The round that accepted it, which is 0 for a seed.
        parent_index: The earlier tuple whose documents it shares most. It is None for a seed, and
            for the first tuples of a learner that has no seeds and learns from labels.
    """

    precision: float
    score: float
    round_index: int
    parent_index: int | None


class TupleLearner:
    """Grows a set of tuples from seeds, by adding those that occur in relevant documents.

    Args:
        table: The tuples in the corpus.
        is_seed: Shape (tuple_count,). The tuples that are accepted from the start.

    Attributes:
        accepted_tuples: The accepted tuples by their index in `table`, in order of acceptance.
    """

    def __init__(self, table: TupleTable, is_seed: BoolArray) -> None:
        self._table = table
        seed_record = AcceptedTuple(precision=1.0, score=0.0, round_index=0, parent_index=None)
        self.accepted_tuples: dict[int, AcceptedTuple] = dict.fromkeys(
            np.flatnonzero(is_seed).tolist(), seed_record
        )
        max_frequency = max(MAX_DOCUMENT_FRACTION * table.incidence.shape[0], MAX_DOCUMENT_COUNT)
        self._is_candidate = ~is_seed & (table.document_frequencies <= max_frequency)

    def exclude_tuples(self, is_excluded: BoolArray) -> None:
        """Never accept the tuples where `is_excluded`, of shape (tuple_count,), is true."""
        self._is_candidate &= ~is_excluded

    def compute_relevance(self) -> FloatArray:
        """Return 1 − Π(1 − precision) over each document's accepted tuples."""
        precisions = np.array([record.precision for record in self.accepted_tuples.values()])
        log_errors = np.log1p(-precisions.clip(max=MAX_TUPLE_PRECISION))
        accepted_incidence = self._table.incidence[:, list(self.accepted_tuples)]
        return np.asarray(1 - np.exp(accepted_incidence @ log_errors))

    def accept_best_tuples(
        self, relevance: FloatArray, rival_relevance: FloatArray, round_index: int, max_count: int
    ) -> int:
        """Accept up to `max_count` candidates with a positive score. Return how many.

        Args:
            relevance: Shape (document_count,). Each document's relevance to this scenario.
            rival_relevance: Shape (document_count,). The sum of its relevance to all the others.
            round_index: The round to record for the accepted tuples.
            max_count: The maximum number of tuples to accept.
        """
        incidence = self._table.incidence
        support = incidence.T @ relevance
        precision = (support - incidence.T @ rival_relevance) / self._table.document_frequencies
        is_eligible = self._is_candidate & (support >= MIN_TUPLE_SUPPORT)
        scores = np.where(is_eligible, score_tuples(precision, support), 0.0)

        min_score = MIN_FRACTION_OF_BEST_SCORE * scores.max(initial=0)
        best_indices = np.argsort(-scores, kind="stable")[:max_count].tolist()
        new_indices = [
            index for index in best_indices if scores[index] > 0 and scores[index] >= min_score
        ]
        earlier_indices = list(self.accepted_tuples)
        for tuple_index in new_indices:
            self.accepted_tuples[tuple_index] = AcceptedTuple(
                precision=precision[tuple_index],
                score=scores[tuple_index],
                round_index=round_index,
                parent_index=self._find_parent(tuple_index, earlier_indices),
            )
            self._is_candidate[tuple_index] = False
        return len(new_indices)

    def _find_parent(self, tuple_index: int, earlier_indices: list[int]) -> int | None:
        """Return the earlier tuple whose document set has the highest cosine to this tuple's."""
        if not earlier_indices:
            return None
        incidence = self._table.incidence
        shared_counts = (incidence[:, earlier_indices].T @ incidence[:, tuple_index]).toarray()
        norms = np.sqrt(self._table.document_frequencies[earlier_indices])
        return earlier_indices[int((shared_counts.ravel() / norms).argmax())]


def score_tuples(precision: FloatArray, support: FloatArray) -> FloatArray:
    """Return precision × log(support), where support is the total relevance of a tuple's documents.

    The arguments and the result have shape (tuple_count,).
    """
    return np.asarray(precision * np.log(support.clip(min=1)))
