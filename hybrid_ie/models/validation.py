"""Predictions on documents that an estimator was not fitted on, and what they are used for."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from hybrid_ie.events.clustering import EventClusterer
from hybrid_ie.nlp.document import ParsedDocument
from hybrid_ie.predictions import DocumentPrediction
from hybrid_ie.records import Document


class ValidationMethod(StrEnum):
    """The source of held-out predictions. Model files store these values."""

    CROSS_VALIDATION = "cross_validation"
    HELD_OUT_FOLD = "held_out_fold"
    VALIDATION_SET = "validation_set"


class FoldPredictions(NamedTuple):
    """Annotated documents, their held-out predictions, and a clusterer not fitted on them."""

    documents: Sequence[ParsedDocument]
    predictions: Sequence[DocumentPrediction]
    event_clusterer: EventClusterer


@dataclass(frozen=True)
class Validation:
    """The held-out predictions on which thresholds are selected and scores are reported."""

    method: ValidationMethod
    folds: Sequence[FoldPredictions]

    @property
    def documents(self) -> list[Document]:
        """The documents of all folds, in order."""
        return [parsed.document for fold in self.folds for parsed in fold.documents]

    @property
    def predictions(self) -> list[DocumentPrediction]:
        """The prediction for each of `documents`."""
        return [prediction for fold in self.folds for prediction in fold.predictions]


class FixedThresholds(NamedTuple):
    """Use these thresholds for every role and for documents, as the system's paper does."""

    role_threshold: float = 0.0
    document_threshold: float = 0.0


class ThresholdSearch(StrEnum):
    """Select thresholds on held-out predictions: one for all roles, or one for each."""

    SHARED = "shared"
    PER_ROLE = "per_role"


type ThresholdPolicy = FixedThresholds | ThresholdSearch
