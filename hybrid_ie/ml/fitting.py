"""Fitting networks, ensembles and trees with scikit-learn, and exporting them as plain arrays."""

from collections.abc import Container

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.neural_network import MLPClassifier

from hybrid_ie.arrays import BoolArray, FloatArray, IntArray
from hybrid_ie.ml.calibration import fit_calibrator
from hybrid_ie.ml.columns import NamedColumns
from hybrid_ie.ml.ensemble import CalibratedEnsemble
from hybrid_ie.ml.feature_matrix import FeatureMatrix
from hybrid_ie.ml.folds import FOLD_COUNT
from hybrid_ie.ml.mlp import MLP, average_networks
from hybrid_ie.ml.solvers import compute_prior_logit, fit_without_warning, make_svm_solver
from hybrid_ie.ml.trees import TreeEnsemble

MLP_HYPERPARAMETERS = {"hidden_layer_sizes": (96,), "alpha": 0.1, "learning_rate_init": 0.002}
MLP_BATCH_SIZE = 256
MLP_SAMPLE_BUDGET = 150_000
"""The samples that a network sees over all epochs, so that a small corpus gets more epochs."""
MIN_EPOCHS, MAX_EPOCHS = 5, 40

REFERENCE_SVM_COST, REFERENCE_SAMPLE_COUNT = 0.01, 60_000
"""The ensemble's C at one training size. It scales with the inverse square root of the size."""
MAX_SVM_COST = 0.2

TREE_HYPERPARAMETERS = {
    "learning_rate": 0.07,
    "max_iter": 140,
    "max_depth": 5,
    "max_leaf_nodes": 16,
    "max_bins": 63,
    "l2_regularization": 10,
    "max_features": 0.3,
    "early_stopping": False,
}
SAMPLES_PER_LEAF_SAMPLE = 100
"""The minimum leaf size is the training size divided by this, within the bounds below."""
MIN_LEAF_SIZE, MAX_LEAF_SIZE = 5, 40


def fit_mlp(features: NamedColumns, labels: BoolArray, seed: int) -> MLP:
    """Return a multi-label network. `labels` has shape (sample_count, output_count)."""
    (sample_count, feature_count), output_count = features.values.shape, labels.shape[1]
    if not labels.any():
        return MLP(
            features.names,
            np.zeros((feature_count, 0), np.float32),
            np.zeros(0, np.float32),
            np.zeros((0, output_count), np.float32),
            np.full(output_count, compute_prior_logit(labels.ravel()), np.float32),
        )
    network = MLPClassifier(
        batch_size=min(MLP_BATCH_SIZE, sample_count),
        max_iter=int(np.clip(MLP_SAMPLE_BUDGET / sample_count, MIN_EPOCHS, MAX_EPOCHS)),
        random_state=seed,
        **MLP_HYPERPARAMETERS,
    )
    # The extra "no label" output keeps the problem multi-label when there is only one output.
    fit_without_warning(network, features.values, np.c_[labels, ~labels.any(axis=1)])
    hidden_weights, output_weights = network.coefs_
    hidden_intercept, output_intercept = network.intercepts_
    return MLP(
        features.names,
        hidden_weights,
        hidden_intercept,
        output_weights[:, :output_count],
        output_intercept[:output_count],
    )


def fit_ensemble(
    sparse_features: FeatureMatrix,
    dense_features: NamedColumns,
    labels: BoolArray,
    folds: IntArray,
    sample_mask: BoolArray,
    seed: int,
) -> tuple[CalibratedEnsemble, FloatArray]:
    """Return the mean of the fold ensembles, and every sample's out-of-fold probabilities.

    Args:
        sparse_features: The inputs of the linear model.
        dense_features: The inputs of the network.
        labels: Shape (sample_count, output_count), which is also that of the probabilities.
        folds: The fold index of each sample.
        sample_mask: The samples to learn from. The others are only scored.
        seed: The seed of the SVM. The network of fold i uses `seed + i`.
    """
    size_factor = (REFERENCE_SAMPLE_COUNT / max(len(labels), 1)) ** 0.5
    solver = make_svm_solver(min(REFERENCE_SVM_COST * size_factor, MAX_SVM_COST), seed)
    linear, linear_scores = sparse_features.fit_cross_validated(labels, solver, folds, sample_mask)
    networks, network_scores = [], np.zeros_like(linear_scores)
    for fold in range(FOLD_COUNT):
        held_out, training_mask = folds == fold, sample_mask & (folds != fold)
        network = fit_mlp(
            dense_features.select_rows(training_mask), labels[training_mask], seed + fold
        )
        network_scores[held_out] = network.decision_function(dense_features.select_rows(held_out))
        networks.append(network)
    calibrator = fit_calibrator(
        labels[sample_mask], linear_scores[sample_mask], network_scores[sample_mask]
    )
    ensemble = CalibratedEnsemble(linear, average_networks(networks), calibrator)
    return ensemble, calibrator.predict_proba(linear_scores, network_scores)


def fit_trees(
    features: NamedColumns, labels: BoolArray, increasing_features: Container[str], seed: int
) -> TreeEnsemble:
    """Return boosted trees for `labels`, of shape (sample_count,).

    The logit is constrained never to fall as one of `increasing_features` rises.
    """
    if labels.all() or not labels.any():
        empty = np.zeros(0, np.int64)
        intercept = compute_prior_logit(labels)
        return TreeEnsemble(features.names, empty, empty, empty, empty, empty, 0, intercept)
    leaf_size = np.clip(len(labels) / SAMPLES_PER_LEAF_SAMPLE, MIN_LEAF_SIZE, MAX_LEAF_SIZE)
    booster = HistGradientBoostingClassifier(
        min_samples_leaf=int(leaf_size),
        monotonic_cst=[int(name in increasing_features) for name in features.names],
        random_state=seed,
        **TREE_HYPERPARAMETERS,
    )
    return export_trees(booster.fit(features.values, labels), features.names)


def export_trees(
    booster: HistGradientBoostingClassifier, feature_names: tuple[str, ...]
) -> TreeEnsemble:
    """Return the trees of a fitted binary `booster` as flat arrays."""
    # scikit-learn has no public view of these trees. A test checks that the scores are equal.
    node_tables = [predictor.nodes for (predictor,) in booster._predictors]
    node_counts = list(map(len, node_tables))
    roots = np.cumsum([0, *node_counts])[:-1]
    nodes = np.concatenate(node_tables)
    children = np.where(
        nodes["is_leaf"][:, None],
        np.arange(len(nodes))[:, None],
        np.c_[nodes["left"], nodes["right"]] + np.repeat(roots, node_counts)[:, None],
    )
    return TreeEnsemble(
        feature_names,
        roots,
        nodes["feature_idx"].astype(np.int64),
        nodes["num_threshold"].copy(),
        children.astype(np.int64),
        nodes["value"].copy(),
        int(nodes["depth"].max()),
        float(booster._baseline_prediction.item()),
    )
