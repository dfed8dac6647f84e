"""The sentence stage: the probability that a sentence holds a filler, without parsing it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from hybrid_ie.arrays import FloatArray, IntArray, logit
from hybrid_ie.features.passages import Passage
from hybrid_ie.features.stacking import SentenceScores
from hybrid_ie.features.vectors import fit_projection
from hybrid_ie.features.versions import (
    SENTENCE_V1,
    SENTENCE_VECTOR_V1,
    SentenceFeatureSet,
    SentenceVectorSet,
)
from hybrid_ie.ml.calibration import PlattCalibrator, fit_calibrator
from hybrid_ie.ml.ensemble import CalibratedEnsemble
from hybrid_ie.models.fitted import store_as
from hybrid_ie.models.stages.base import Stage
from hybrid_ie.models.stages.document import ScoredPassages
from hybrid_ie.models.training_set import TrainingSet
from hybrid_ie.nlp.document import ParsedDocument
from hybrid_ie.nlp.preprocessor import Preprocessor
lazy from hybrid_ie.ml.feature_matrix import FeatureMatrix
lazy from hybrid_ie.ml.fitting import fit_ensemble

MAX_PROJECTION_DOCUMENTS = 500


@dataclass(frozen=True)
class ScoredSentences:
    """The output of the sentence stage. A row is a sentence's index among all the passages'.

    Attributes:
        passages: The output of the document stage.
        passage_relevance: Its probabilities, revised by each passage's best sentence. Shape
            (passage_count,).
        scores: The scores of each row.
        roles: The role of each column of `scores.probabilities` after the first.
        projection: Maps word vectors to dense features, here and in the phrase stage.
    """

    passages: ScoredPassages
    passage_relevance: FloatArray
    scores: SentenceScores
    roles: list[str]
    projection: FloatArray

    @cached_property
    def positions(self) -> list[tuple[ParsedDocument, int]]:
        """The document and the sentence index of each row."""
        return [
            (passage.document, index)
            for passage in self.passages.passages
            for index in passage.sentence_indices
        ]


class SentenceStage(Stage[ScoredPassages, ScoredSentences]):
    """An SVM on n-grams and a network on word vectors, with outputs for any role and each role."""

    roles_: list[str] = store_as("roles")
    feature_set_: SentenceFeatureSet = store_as("feature_set")
    vector_set_: SentenceVectorSet = store_as("vector_set")
    projection_: np.ndarray = store_as("projection")
    classifier_: CalibratedEnsemble = store_as("classifier")
    relevance_calibrator_: PlattCalibrator = store_as("relevance_calibrator")
    """Takes the document stage's score, then the logit of the passage's best sentence."""

    def fit_predict(
        self, inputs: ScoredPassages, training_set: TrainingSet, seed: int
    ) -> ScoredSentences:
        self.roles_ = training_set.roles
        self.feature_set_, self.vector_set_ = SENTENCE_V1, SENTENCE_VECTOR_V1
        lexicon, documents = training_set.preprocessor.lexicon, training_set.parsed_documents
        sampled_words = [
            word
            for document in documents[:: 1 + len(documents) // MAX_PROJECTION_DOCUMENTS]
            for word in dict.fromkeys(chain.from_iterable(document.sentence_words))
        ]
        self.projection_ = fit_projection(sampled_words, lexicon)
        sentences, passage_indices = _list_sentences(inputs.passages)
        self.classifier_, probabilities = fit_ensemble(
            FeatureMatrix(map(self.feature_set_.extract, sentences)),
            self.vector_set_.extract(sentences, lexicon, self.projection_),
            training_set.sentence_labels,
            training_set.folds[passage_indices],
            training_set.is_annotated[passage_indices],
            seed,
        )
        snippet_rows, snippet_scores = inputs.snippets
        is_relevant = training_set.is_relevant
        best_logits = _find_best_logits(probabilities, passage_indices, len(inputs.passages))
        self.relevance_calibrator_ = fit_calibrator(
            np.r_[is_relevant, is_relevant[passage_indices[snippet_rows]]][:, None],
            np.r_[inputs.scores, snippet_scores],
            np.r_[best_logits, logit(probabilities[snippet_rows, :1])],
        )
        return self._build_outputs(inputs, passage_indices, probabilities)

    def predict(self, inputs: ScoredPassages, preprocessor: Preprocessor) -> ScoredSentences:
        sentences, passage_indices = _list_sentences(inputs.passages)
        probabilities = self.classifier_.predict_proba(
            map(self.feature_set_.extract, sentences),
            self.vector_set_.extract(sentences, preprocessor.lexicon, self.projection_),
        )
        return self._build_outputs(inputs, passage_indices, probabilities)

    def _build_outputs(
        self, passages: ScoredPassages, passage_indices: IntArray, probabilities: FloatArray
    ) -> ScoredSentences:
        best_logits = _find_best_logits(probabilities, passage_indices, len(passages.passages))
        calibrated = self.relevance_calibrator_.predict_proba(passages.scores, best_logits)[:, 0]
        scores = SentenceScores(passage_indices, calibrated[passage_indices], probabilities)
        relevance = np.zeros(len(calibrated))  # a passage with no sentence stays at 0
        relevance[passage_indices] = scores.relevance
        return ScoredSentences(passages, relevance, scores, self.roles_, self.projection_)


def _list_sentences(passages: Sequence[Passage]) -> tuple[list[list[str]], IntArray]:
    """Return the words of every sentence, and the passage index of each sentence."""
    sentences = [
        passage.document.sentence_words[index]
        for passage in passages
        for index in passage.sentence_indices
    ]
    sentence_counts = [len(passage.sentence_indices) for passage in passages]
    return sentences, np.repeat(np.arange(len(passages)), sentence_counts)


def _find_best_logits(
    probabilities: FloatArray, passage_indices: IntArray, passage_count: int
) -> FloatArray:
    """Return the logit of each passage's likeliest event sentence. Shape (passage_count, 1)."""
    best_probabilities = np.zeros((passage_count, 1))
    np.maximum.at(best_probabilities, passage_indices, probabilities[:, :1])
    return logit(best_probabilities)
