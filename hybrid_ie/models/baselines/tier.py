"""TIER (Huang & Riloff 2011), and the other rows of its Table 3."""

from typing import Literal

import numpy as np

from hybrid_ie.arrays import BoolArray, FloatArray, sigmoid
from hybrid_ie.ml.linear import LinearModel
from hybrid_ie.models.baselines.layered import (
    MARGIN_SCALE,
    LayeredModel,
    LayerMargins,
    PhraseSamples,
    sample_negatives,
)
lazy from hybrid_ie.ml.solvers import make_svm_solver

type DocumentScope = Literal["none", "all", "relevant", "narrative"]
"""No document, every one, or those classified as relevant or as an event narrative."""

PHRASE_SVM_COST = 0.03
PHRASE_NEGATIVE_RATIO = 10


class TierModel(LayeredModel):
    """Accepts a phrase with a positive margin, in an event sentence or a sentence of its role.

    Args:
        event_sentence_scope: The documents in which event sentences count.
        role_sentence_scope: The documents in which role-specific sentences count.
        seed: The seed of every random choice in `fit`.
    """

    def __init__(
        self,
        *,
        event_sentence_scope: DocumentScope = "all",
        role_sentence_scope: DocumentScope = "narrative",
        seed: int = 0,
    ) -> None:
        super().__init__(seed=seed)
        self.event_sentence_scope = event_sentence_scope
        self.role_sentence_scope = role_sentence_scope

    def _fit_phrase_classifier(
        self, samples: PhraseSamples, rng: np.random.Generator
    ) -> LinearModel:
        is_negative = ~samples.labels.any(axis=1) & samples.is_extractable
        sample_mask = sample_negatives(samples.labels, is_negative, PHRASE_NEGATIVE_RATIO, rng)
        solver = make_svm_solver(PHRASE_SVM_COST, self.seed)
        return samples.matrix.fit(samples.labels, solver, sample_mask)

    def _combine_margins(self, margins: LayerMargins) -> tuple[FloatArray, BoolArray]:
        is_in_event_sentence, is_in_role_sentence = self._select_sentences(margins)
        is_accepted = (margins.phrase > 0) & (is_in_event_sentence | is_in_role_sentence)
        confidences = np.where(is_accepted, sigmoid(MARGIN_SCALE * margins.phrase), 0)
        return confidences, is_in_event_sentence

    def _select_sentences(self, margins: LayerMargins) -> tuple[BoolArray, BoolArray]:
        """Return masks like `margins.event_sentence` and `margins.role_sentence`."""
        is_in_scope = {
            "none": False,
            "all": True,
            "relevant": margins.relevant > 0,
            "narrative": margins.narrative > 0,
        }
        return (
            (margins.event_sentence > 0) & is_in_scope[self.event_sentence_scope],
            (margins.role_sentence > 0) & is_in_scope[self.role_sentence_scope],
        )


class AllSentencesModel(TierModel):
    """The AllSent row: TIER's phrase classifiers, applied to every sentence."""

    def __init__(self, *, seed: int = 0) -> None:
        super().__init__(seed=seed)

    def _select_sentences(self, margins: LayerMargins) -> tuple[BoolArray, BoolArray]:
        return np.ones_like(margins.event_sentence, bool), np.ones_like(margins.phrase, bool)
