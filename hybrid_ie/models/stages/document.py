"""The document stage: the probability that a passage is relevant, from its word stems."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hybrid_ie.arrays import FloatArray, IntArray
from hybrid_ie.features.passages import Passage
from hybrid_ie.features.versions import DOCUMENT_V1, DocumentFeatureSet
from hybrid_ie.ml.calibration import PlattCalibrator, fit_calibrator
from hybrid_ie.ml.linear import LinearModel
from hybrid_ie.models.fitted import store_as
from hybrid_ie.models.stages.base import Stage
from hybrid_ie.models.training_set import TrainingSet
from hybrid_ie.nlp.preprocessor import Preprocessor
lazy from hybrid_ie.ml.feature_matrix import FeatureMatrix
lazy from hybrid_ie.ml.solvers import make_logistic_solver

LOGISTIC_COST = 10


class SnippetScores(NamedTuple):
    """Single training sentences that were scored as if each were a document.

    Attributes:
        sentence_rows: Their rows in the training set. Shape (snippet_count,).
        scores: Their uncalibrated out-of-fold scores. Shape (snippet_count, 1).
    """

    sentence_rows: IntArray
    scores: FloatArray


NO_SNIPPETS = SnippetScores(np.zeros(0, int), np.zeros((0, 1), np.float32))


class ScoredPassages(NamedTuple):
    """The output of the document stage.

    Attributes:
        passages: The passages that were scored.
        scores: The uncalibrated scores. Shape (passage_count, 1).
        probabilities: The probability that each is relevant. Shape (passage_count,).
        snippets: The extra training samples. There are none at prediction.
    """

    passages: Sequence[Passage]
    scores: FloatArray
    probabilities: FloatArray
    snippets: SnippetScores = NO_SNIPPETS

    def select_rows(self, rows: IntArray) -> ScoredPassages:
        """Return the passages at the indices `rows`, with their scores."""
        passages = [self.passages[row] for row in rows]
        return ScoredPassages(passages, self.scores[rows], self.probabilities[rows], self.snippets)


class DocumentStage(Stage[Sequence[Passage], ScoredPassages]):
    """Logistic regression on stems, with Platt scaling.

    In training, the passages are the whole documents of the training set, in order. One sentence
    of each document is an extra sample, so that very short texts are calibrated too.
    """

    feature_set_: DocumentFeatureSet = store_as("feature_set")
    classifier_: LinearModel = store_as("classifier")
    calibrator_: PlattCalibrator = store_as("calibrator")

    def fit_predict(
        self, inputs: Sequence[Passage], training_set: TrainingSet, seed: int
    ) -> ScoredPassages:
        self.feature_set_ = DOCUMENT_V1
        snippet_rows = _sample_snippet_rows(training_set, seed)
        snippet_documents = training_set.document_index_by_sentence[snippet_rows]
        sentence_indices = snippet_rows - training_set.first_sentence_rows[snippet_documents]
        snippets = [
            Passage(training_set.parsed_documents[document_index], range(index, index + 1))
            for document_index, index in zip(snippet_documents, sentence_indices, strict=True)
        ]
        matrix = FeatureMatrix(
            map(self.feature_set_.extract, [*inputs, *snippets]), normalizes_length=True
        )
        document_indices = np.r_[np.arange(len(inputs)), snippet_documents]
        labels = training_set.is_relevant[document_indices, None]
        self.classifier_, scores = matrix.fit_cross_validated(
            labels, make_logistic_solver(LOGISTIC_COST), training_set.folds[document_indices]
        )
        self.calibrator_ = fit_calibrator(labels, scores)
        passage_scores, snippet_scores = np.split(scores, [len(inputs)])
        return self._calibrate_scores(inputs, passage_scores)._replace(
            snippets=SnippetScores(snippet_rows, snippet_scores)
        )

    def predict(self, inputs: Sequence[Passage], preprocessor: Preprocessor) -> ScoredPassages:
        scores = self.classifier_.decision_function(map(self.feature_set_.extract, inputs))
        return self._calibrate_scores(inputs, scores)

    def _calibrate_scores(self, passages: Sequence[Passage], scores: FloatArray) -> ScoredPassages:
        return ScoredPassages(passages, scores, self.calibrator_.predict_proba(scores)[:, 0])


def _sample_snippet_rows(training_set: TrainingSet, seed: int) -> IntArray:
    """Return the row of one random sentence a document. A relevant one's must hold a filler."""
    document_indices = training_set.document_index_by_sentence
    is_eligible = training_set.sentence_labels[:, 0] | ~training_set.is_relevant[document_indices]
    shuffled_rows = np.random.default_rng(seed).permutation(np.flatnonzero(is_eligible))
    _, first_occurrences = np.unique(document_indices[shuffled_rows], return_index=True)
    return shuffled_rows[first_occurrences]
