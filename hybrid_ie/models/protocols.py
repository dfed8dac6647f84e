"""The interfaces through which the extractor and the trainer use rules and models."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, Self

from hybrid_ie.events.clustering import EventClusterer
from hybrid_ie.models.training_set import TrainingSet
from hybrid_ie.nlp.document import ParsedDocument
from hybrid_ie.nlp.sentence import Sentence
from hybrid_ie.predictions import ArgumentPrediction, DocumentPrediction, Omission

MIN_CANDIDATE_CONFIDENCE = 0.08
"""Arguments below this are not scored further by default: no selected threshold is as low."""


class ScoredPhrase(NamedTuple):
    """A phrase's best argument before thresholds, its document's relevance, and scores to show."""

    argument: ArgumentPrediction
    relevance: float
    scores: dict[str, float]


class ArgumentPredictor(Protocol):
    """Predicts arguments in documents, by rules or with a fitted model."""

    def predict(
        self,
        documents: Sequence[ParsedDocument],
        *,
        min_confidence: float = MIN_CANDIDATE_CONFIDENCE,
    ) -> list[DocumentPrediction]:
        """Return a prediction for each document, parsing only the sentences that it needs.

        Arguments below `min_confidence` may be omitted.
        """

    def explain_phrase(
        self, document: ParsedDocument, sentence: Sentence, head: int
    ) -> ScoredPhrase | Omission:
        """Return the scores of the phrase headed by token `head`, or the reason it has none."""


class ArgumentScorer(ArgumentPredictor, Protocol):
    """A trainable predictor. Its constructor stores hyperparameters and does nothing else."""

    def fit(self, training_set: TrainingSet) -> Self:
        """Learn from `training_set` alone, set the attributes that end in "_", and return self."""

    @property
    def event_clusterer(self) -> EventClusterer:
        """The strategy that joins this scorer's arguments into events."""
