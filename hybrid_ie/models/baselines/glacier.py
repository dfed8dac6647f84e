"""GLACIER (Patwardhan & Riloff 2009): P(event sentence) × P(filler | event sentence)."""

import numpy as np

from hybrid_ie.arrays import BoolArray, FloatArray, sigmoid
from hybrid_ie.ml.linear import LinearModel
from hybrid_ie.models.baselines.layered import (
    MARGIN_SCALE,
    LayeredModel,
    LayerMargins,
    PhraseSamples,
)
from hybrid_ie.models.validation import ThresholdSearch
lazy from hybrid_ie.ml.solvers import make_naive_bayes_solver

NAIVE_BAYES_SMOOTHING = 0.2


class GlacierModel(LayeredModel):
    """The first factor is a squashed SVM margin; the second is naive Bayes, as in the paper."""

    threshold_policy = ThresholdSearch.SHARED

    def _fit_phrase_classifier(
        self, samples: PhraseSamples, rng: np.random.Generator
    ) -> LinearModel:
        sample_mask = samples.is_in_event_sentence & samples.is_extractable
        solver = make_naive_bayes_solver(NAIVE_BAYES_SMOOTHING)
        return samples.matrix.fit(samples.labels, solver, sample_mask)

    def _combine_margins(self, margins: LayerMargins) -> tuple[FloatArray, BoolArray]:
        confidences = sigmoid(MARGIN_SCALE * margins.event_sentence) * sigmoid(margins.phrase)
        return confidences, np.ones_like(margins.event_sentence, bool)
