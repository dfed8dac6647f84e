"""A linear model on sparse features and a network on dense ones, calibrated together."""

from collections.abc import Iterable, Sequence

import msgspec

from hybrid_ie.arrays import FloatArray
from hybrid_ie.ml.calibration import PlattCalibrator
from hybrid_ie.ml.columns import NamedColumns
from hybrid_ie.ml.linear import LinearModel
from hybrid_ie.ml.mlp import MLP


class CalibratedEnsemble(msgspec.Struct, forbid_unknown_fields=True):
    """A multi-label classifier. `calibrator` takes the scores of `linear`, then of `network`."""

    linear: LinearModel
    network: MLP
    calibrator: PlattCalibrator

    def predict_proba(
        self, sparse_features: Iterable[Sequence[str]], dense_features: NamedColumns
    ) -> FloatArray:
        """Return probabilities of shape (sample_count, output_count)."""
        return self.calibrator.predict_proba(
            self.linear.decision_function(sparse_features),
            self.network.decision_function(dense_features),
        )
