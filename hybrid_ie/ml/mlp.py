"""A multilayer perceptron over dense, named features."""

from collections.abc import Sequence

import msgspec
import numpy as np

from hybrid_ie.arrays import FloatArray
from hybrid_ie.ml.columns import NamedColumns


class MLP(msgspec.Struct, forbid_unknown_fields=True):
    """A network with one hidden ReLU layer.

    Attributes:
        feature_names: The input column of each row of `hidden_weights`.
        hidden_weights: Shape (feature_count, hidden_size).
        hidden_intercept: Shape (hidden_size,).
        output_weights: Shape (hidden_size, output_count).
        output_intercept: Shape (output_count,).
    """

    feature_names: tuple[str, ...]
    hidden_weights: np.ndarray
    hidden_intercept: np.ndarray
    output_weights: np.ndarray
    output_intercept: np.ndarray

    def decision_function(self, features: NamedColumns) -> FloatArray:
        """Return logits of shape (sample_count, output_count)."""
        inputs = features.select_columns(self.feature_names)
        activations = np.maximum(inputs @ self.hidden_weights + self.hidden_intercept, 0)
        return np.asarray(activations @ self.output_weights + self.output_intercept)


def average_networks(networks: Sequence[MLP]) -> MLP:
    """Return one wide network whose logits are the mean of those of `networks`."""
    return MLP(
        networks[0].feature_names,
        np.hstack([network.hidden_weights for network in networks]),
        np.concatenate([network.hidden_intercept for network in networks]),
        np.vstack([network.output_weights for network in networks]) / len(networks),
        np.mean([network.output_intercept for network in networks], axis=0),
    )
