"""Gradient-boosted decision trees over dense, named features."""

import msgspec
import numpy as np

from hybrid_ie.arrays import FloatArray
from hybrid_ie.ml.columns import NamedColumns

BATCH_SIZE = 2000
"""The number of samples that descend the trees together, which bounds memory."""


class TreeEnsemble(msgspec.Struct, forbid_unknown_fields=True):
    """A binary classifier. The nodes of all its trees are concatenated in flat arrays.

    Attributes:
        feature_names: The input columns, to which `split_features` refers.
        roots: The node index of each tree's root. Shape (tree_count,).
        split_features: The feature index that each node tests. Shape (node_count,).
        split_thresholds: A value above this goes to the second child. Shape (node_count,).
        children: Node indices, shape (node_count, 2). Both children of a leaf are the leaf itself.
        leaf_values: Each leaf's contribution to the logit. Shape (node_count,).
        max_depth: The depth of the deepest leaf.
        intercept: The logit before any tree is added.
    """

    feature_names: tuple[str, ...]
    roots: np.ndarray
    split_features: np.ndarray
    split_thresholds: np.ndarray
    children: np.ndarray
    leaf_values: np.ndarray
    max_depth: int
    intercept: float

    def decision_function(self, features: NamedColumns) -> FloatArray:
        """Return logits of shape (sample_count,)."""
        inputs = features.select_columns(self.feature_names)
        logits = np.full(len(inputs), self.intercept)
        for start in range(0, len(inputs), BATCH_SIZE):
            batch = inputs[start : start + BATCH_SIZE]
            nodes = np.tile(self.roots, (len(batch), 1))
            for _ in range(self.max_depth):
                values = np.take_along_axis(batch, self.split_features[nodes], axis=1)
                nodes = self.children[nodes, (values > self.split_thresholds[nodes]).view(np.int8)]
            logits[start : start + BATCH_SIZE] += self.leaf_values[nodes].sum(axis=1)
        return logits
