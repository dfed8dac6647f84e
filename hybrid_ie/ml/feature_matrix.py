"""A sparse matrix of named features, on which linear models are fitted."""

from array import array
from collections.abc import Iterable, Sequence
from itertools import compress

import numpy as np
from scipy import sparse

from hybrid_ie.arrays import BoolArray, FloatArray, IndexMap, IntArray
from hybrid_ie.ml.folds import FOLD_COUNT
from hybrid_ie.ml.linear import LinearModel
from hybrid_ie.ml.solvers import Solver, compute_prior_logit

MIN_RELATIVE_WEIGHT = 0.003
"""Weights below this fraction of the largest are dropped: they are most of a model's size."""

_PLACEHOLDER_FEATURE = ""
"""Always column 0, because scikit-learn rejects a matrix with no columns."""


class FeatureMatrix:
    """The design matrix of some samples.

    In every method, `labels` has shape (sample_count, output_count), and one binary classifier is
    fitted for each column. `sample_mask` selects the training samples: it has shape
    (sample_count,), or that of `labels` to select different samples for each output.

    Args:
        samples: The distinct features of each sample.
        min_count: Features that occur in fewer samples are dropped.
        normalizes_length: Whether to scale each sample to unit L2 norm.
    """

    def __init__(
        self,
        samples: Iterable[Sequence[str]],
        *,
        min_count: int = 2,
        normalizes_length: bool = False,
    ) -> None:
        column_by_feature = IndexMap[str]({_PLACEHOLDER_FEATURE: 0})
        column_indices, row_starts = array("i"), [0]
        for features in samples:
            column_indices.extend(map(column_by_feature.__getitem__, features))
            row_starts.append(len(column_indices))
        lengths = np.diff(row_starts)
        row_values = lengths.clip(min=1) ** -0.5 if normalizes_length else np.ones(len(lengths))
        matrix = sparse.csr_matrix(
            (np.repeat(row_values, lengths), column_indices, row_starts),
            (len(lengths), len(column_by_feature)),
        )
        is_frequent = np.bincount(column_indices, minlength=len(column_by_feature)) >= min_count
        is_frequent[0] = True
        self._matrix = matrix[:, is_frequent]
        self._feature_names = list(compress(column_by_feature, is_frequent))
        self._normalizes_length = normalizes_length

    def fit(
        self, labels: BoolArray, solver: Solver, sample_mask: BoolArray | None = None
    ) -> LinearModel:
        """Return the model that `solver` fits."""
        return self._build_model(*self._fit_weights(labels, solver, sample_mask))

    def fit_and_score(
        self, labels: BoolArray, solver: Solver, sample_mask: BoolArray
    ) -> tuple[LinearModel, FloatArray]:
        """Return the model, and its scores for all samples, selected or not."""
        weights, intercept = self._fit_weights(labels, solver, sample_mask)
        return self._build_model(weights, intercept), self._matrix @ weights + intercept

    def fit_cross_validated(
        self,
        labels: BoolArray,
        solver: Solver,
        folds: IntArray,
        sample_mask: BoolArray | None = None,
    ) -> tuple[LinearModel, FloatArray]:
        """Return the mean of the fold models, and every sample's out-of-fold scores.

        `folds` holds the fold index of each sample. `sample_mask` must be one-dimensional.
        """
        scores = np.zeros(labels.shape, np.float32)
        mean_weights, mean_intercept = self._make_zero_weights(labels)
        for fold in range(FOLD_COUNT):
            held_out = folds == fold
            training_mask = ~held_out if sample_mask is None else sample_mask & ~held_out
            weights, intercept = self._fit_weights(labels, solver, training_mask)
            scores[held_out] = self._matrix[held_out] @ weights + intercept
            mean_weights += weights / FOLD_COUNT
            mean_intercept += intercept / FOLD_COUNT
        return self._build_model(mean_weights, mean_intercept), scores

    def _make_zero_weights(self, labels: BoolArray) -> tuple[FloatArray, FloatArray]:
        output_count = labels.shape[1]
        return np.zeros((len(self._feature_names), output_count)), np.zeros(output_count)

    def _fit_weights(
        self, labels: BoolArray, solver: Solver, sample_mask: BoolArray | None
    ) -> tuple[FloatArray, FloatArray]:
        """Return weights and intercepts. An output with one class gets a constant score."""
        weights, intercept = self._make_zero_weights(labels)
        matrix = self._matrix
        if sample_mask is not None and sample_mask.ndim == 1:  # slice once for all outputs
            matrix, labels, sample_mask = matrix[sample_mask], labels[sample_mask], None
        for output, all_labels in enumerate(labels.T):
            targets = all_labels if sample_mask is None else all_labels[sample_mask[:, output]]
            if targets.all() or not targets.any():
                intercept[output] = compute_prior_logit(targets)
            else:
                rows = matrix if sample_mask is None else matrix[sample_mask[:, output]]
                weights[:, output], intercept[output] = solver(rows, targets)
        return weights, intercept

    def _build_model(self, weights: FloatArray, intercept: FloatArray) -> LinearModel:
        magnitudes = np.abs(weights).max(axis=1, initial=0)
        is_significant = magnitudes > MIN_RELATIVE_WEIGHT * magnitudes.max()
        return LinearModel(
            list(compress(self._feature_names, is_significant)),
            weights[is_significant].astype(np.float16),
            intercept.astype(np.float32),
            self._normalizes_length,
        )
