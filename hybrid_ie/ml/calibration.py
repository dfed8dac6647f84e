"""Platt scaling: turning one or more classifiers' scores into probabilities."""

from collections.abc import Sequence

import msgspec
import numpy as np
lazy from scipy.optimize import minimize

from hybrid_ie.arrays import BoolArray, FloatArray, sigmoid

DEFAULT_L2_PENALTY = 0.5
MIN_COEFFICIENT = 0.05
"""A lower bound, so that calibration on few samples cannot invert a classifier."""
MAX_ITERATIONS = 40


class PlattCalibrator(msgspec.Struct, forbid_unknown_fields=True):
    """Logistic regression on classifiers' scores.

    Attributes:
        coefficients: One for each classifier. All outputs share them, so that a rare output
            benefits from the samples of the others.
        intercept: Shape (output_count,).
    """

    coefficients: np.ndarray
    intercept: np.ndarray

    def decision_function(self, *scores: FloatArray) -> FloatArray:
        """Return logits from each classifier's `scores`, all (sample_count, output_count)."""
        return np.asarray(np.stack(scores, axis=-1) @ self.coefficients + self.intercept)

    def predict_proba(self, *scores: FloatArray) -> FloatArray:
        """Return the sigmoid of `decision_function`."""
        return sigmoid(self.decision_function(*scores))


def fit_calibrator(
    labels: BoolArray,
    *scores: FloatArray,
    prior_coefficients: Sequence[float] = (),
    l2_penalty: float = DEFAULT_L2_PENALTY,
) -> PlattCalibrator:
    """Return the calibrator that minimizes the penalized log loss.

    Args:
        labels: Shape (sample_count, output_count).
        scores: Each classifier's held-out scores, of the same shape as `labels`.
        prior_coefficients: The values toward which the coefficients are shrunk. By default they
            are equal and sum to 1.
        l2_penalty: The strength of that shrinkage.
    """
    inputs = np.stack(scores, axis=-1).astype(np.float64)
    input_count, output_count = len(scores), labels.shape[1]
    prior = np.r_[
        prior_coefficients or np.full(input_count, 1 / input_count), np.zeros(output_count)
    ]

    def compute_loss_and_gradient(parameters: FloatArray) -> tuple[float, FloatArray]:
        logits = inputs @ parameters[:input_count] + parameters[input_count:]
        residuals, deviation = sigmoid(logits) - labels, parameters - prior
        log_loss = (np.logaddexp(0, logits) - labels * logits).sum()
        gradient = np.r_[np.tensordot(residuals, inputs, axes=2), residuals.sum(axis=0)]
        return log_loss + l2_penalty * deviation @ deviation / 2, gradient + l2_penalty * deviation

    bounds = [(min(MIN_COEFFICIENT, value), None) for value in prior[:input_count]]
    bounds += [(None, None)] * output_count
    solution = minimize(
        compute_loss_and_gradient,
        prior,
        jac=True,
        bounds=bounds,
        options={"maxiter": MAX_ITERATIONS},
    )
    return PlattCalibrator(*np.split(solution.x.astype(np.float32), [input_count]))
