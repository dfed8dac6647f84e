"""A linear model over sparse, named, binary features."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import msgspec
import numpy as np

from hybrid_ie.arrays import FloatArray, sigmoid

_ZERO_ROW = 0
"""The row of zeros that precedes the features' weights in `LinearModel._padded_weights`."""


class LinearModel(msgspec.Struct, dict=True, forbid_unknown_fields=True):
    """One linear classifier for each output. A feature that is not listed has a weight of 0.

    Attributes:
        feature_names: The feature of each row of `weights`.
        weights: Shape (feature_count, output_count).
        intercept: Shape (output_count,).
        normalizes_length: Whether each sample is scaled to unit L2 norm, so that a sample does
            not score higher for having more features.
    """

    feature_names: list[str]
    weights: np.ndarray
    intercept: np.ndarray
    normalizes_length: bool

    @cached_property
    def _row_by_feature(self) -> dict[str, int]:
        return dict(zip(self.feature_names, range(1, len(self.feature_names) + 1), strict=True))

    @cached_property
    def _padded_weights(self) -> FloatArray:
        return np.pad(self.weights.astype(np.float32), ((1, 0), (0, 0)))

    def decision_function(self, samples: Iterable[Sequence[str]]) -> FloatArray:
        """Return scores of shape (sample_count, output_count). A sample lists distinct features."""
        rows: list[int] = []
        sample_starts, feature_counts, get_row = [], [], self._row_by_feature.get
        for features in samples:
            sample_starts.append(len(rows))
            feature_counts.append(len(features))
            rows.append(_ZERO_ROW)  # reduceat cannot sum an empty segment
            rows += filter(None, map(get_row, features))
        if not sample_starts:
            return np.zeros((0, len(self.intercept)), np.float32)
        scores = np.add.reduceat(self._padded_weights[rows], sample_starts)
        if self.normalizes_length:
            scores /= np.sqrt(np.maximum(feature_counts, 1))[:, None]
        return np.asarray(scores + self.intercept)

    def predict_proba(self, samples: Iterable[Sequence[str]]) -> FloatArray:
        """Return the sigmoid of `decision_function`."""
        return sigmoid(self.decision_function(samples))

    def get_weight(self, feature: str, output_index: int) -> float:
        """Return the weight of `feature` for one output."""
        row = self._row_by_feature.get(feature, _ZERO_ROW)
        return float(self._padded_weights[row, output_index])

    def get_top_features(
        self, output_index: int, top_k: int, prefix: str = ""
    ) -> list[tuple[str, float]]:
        """Return the `top_k` (feature, weight) pairs with the largest positive weights.

        Only features that start with `prefix` are considered, and the prefix is removed.
        """
        weights = self._padded_weights[1:, output_index]
        positive_rows = np.argsort(-weights, kind="stable")[: (weights > 0).sum()].tolist()
        rows = [row for row in positive_rows if self.feature_names[row].startswith(prefix)]
        return [
            (self.feature_names[row].removeprefix(prefix), float(weights[row]))
            for row in rows[:top_k]
        ]
