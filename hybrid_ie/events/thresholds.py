"""The thresholds that decide which predicted arguments and events are reported."""

import math
from collections.abc import Iterable, Mapping
from typing import Self

import msgspec

from hybrid_ie.events.subevents import Conditioning
from hybrid_ie.predictions import ArgumentPrediction, DocumentPrediction

DEFAULT_ROLE_THRESHOLD = 0.25


class DecisionThresholds(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Minimum scores for fillers and events.

    Attributes:
        roles: The minimum confidence of a filler, by role. A role that is not listed has none.
        document: The τ of `passes_document_threshold`.
    """

    roles: Mapping[str, float]
    document: float

    @classmethod
    def from_roles(cls, roles: Iterable[str], threshold: float, document: float = 0.0) -> Self:
        """Return thresholds that apply the same `threshold` to each of `roles`."""
        return cls(dict.fromkeys(roles, threshold), document)

    def override_threshold(self, threshold: float) -> Self:
        """Return a copy with `threshold` for every role, and a document threshold no higher."""
        return self.from_roles(self.roles, threshold, min(self.document, threshold))

    def accepts_argument(self, argument: ArgumentPrediction) -> bool:
        """Return whether the confidence of `argument` reaches the threshold of its role."""
        return argument.confidence >= self.roles.get(argument.role, 0)

    def filter_arguments(
        self, prediction: DocumentPrediction, conditioning: Conditioning = Conditioning.TWO_STAGE
    ) -> DocumentPrediction:
        """Return `prediction` without the arguments that are below their role's threshold.

        A sub-event is dropped with its filler, unless `conditioning` is NONE.
        """
        keeps_subevents = conditioning == Conditioning.NONE
        arguments = [
            argument
            for argument in prediction.arguments
            if self.accepts_argument(argument) or (keeps_subevents and argument.is_subevent)
        ]
        return DocumentPrediction(prediction.relevance, arguments)


def passes_document_threshold(event_confidence: float, relevance: float, threshold: float) -> bool:
    """Return whether √(P(reportable event) × P(relevant document)) reaches τ (Grishman 2010)."""
    return math.sqrt(event_confidence * relevance) >= threshold
