"""Binary linear classifiers from scikit-learn, as functions from training data to weights."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC

from hybrid_ie.arrays import BoolArray, FloatArray, logit

type Solver = Callable[[Any, BoolArray], tuple[FloatArray, float]]
"""Maps a sparse matrix, and labels that include both classes, to (weights, intercept)."""

MAX_SVM_ITERATIONS = 50
SVM_TOLERANCE = 0.05
L1_SVM_TOLERANCE = 0.01
POSITIVE_PSEUDO_COUNT = 0.01


def make_logistic_solver(cost: float, positive_weight: float = 1.0) -> Solver:
    """Return L2 logistic regression. `cost` is C, the inverse of the regularization strength."""
    class_weight = {1: positive_weight}
    return _wrap_estimator(
        LogisticRegression(alpha=1 / cost, class_weight=class_weight, solver="newton-cg")
    )


def make_svm_solver(cost: float, seed: int, positive_weight: float = 1.0) -> Solver:
    """Return a linear SVM with an L2 penalty and C = `cost`."""
    return _wrap_estimator(
        LinearSVC(
            C=cost,
            dual=True,
            tol=SVM_TOLERANCE,
            max_iter=MAX_SVM_ITERATIONS,
            class_weight={1: positive_weight},
            random_state=seed,
        )
    )


def make_l1_svm_solver(cost: float, seed: int) -> Solver:
    """Return a linear SVM with an L1 penalty, for labels that depend on few of many features."""
    return _wrap_estimator(
        LinearSVC(
            C=cost,
            penalty="l1",
            dual=False,
            tol=L1_SVM_TOLERANCE,
            max_iter=MAX_SVM_ITERATIONS,
            random_state=seed,
        )
    )


def make_naive_bayes_solver(smoothing: float) -> Solver:
    """Return multinomial naive Bayes, with its log odds expressed as a linear model."""

    def fit_weights(matrix: Any, labels: BoolArray) -> tuple[FloatArray, float]:
        model = MultinomialNB(alpha=smoothing).fit(matrix, labels)
        return np.diff(model.feature_log_prob_, axis=0)[0], np.diff(model.class_log_prior_)[0]

    return fit_weights


def compute_prior_logit(labels: BoolArray) -> float:
    """Return the smoothed log odds of a positive label: the score of a constant classifier."""
    return float(logit(np.array((labels.sum() + POSITIVE_PSEUDO_COUNT) / (len(labels) + 1))))


def fit_without_warning(estimator: Any, inputs: Any, labels: BoolArray) -> None:
    """Fit `estimator`, ignoring ConvergenceWarning: iterations are limited on purpose."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        estimator.fit(inputs, labels)


def _wrap_estimator(estimator: Any) -> Solver:
    def fit_weights(matrix: Any, labels: BoolArray) -> tuple[FloatArray, float]:
        fit_without_warning(estimator, matrix, labels)
        return estimator.coef_[0], float(estimator.intercept_[0])

    return fit_weights
