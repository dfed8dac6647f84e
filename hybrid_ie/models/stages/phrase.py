"""The phrase stage: the probability that a candidate fills each role, from its parse."""

from itertools import chain
from typing import NamedTuple

import numpy as np

from hybrid_ie.arrays import FloatArray, IntArray
from hybrid_ie.errors import InputError
from hybrid_ie.features.candidates import Candidate
from hybrid_ie.features.versions import (
    CANDIDATES_V1,
    PHRASE_V1,
    PHRASE_VECTOR_V1,
    CandidateSet,
    PhraseFeatureSet,
    PhraseVectorSet,
)
from hybrid_ie.ml.ensemble import CalibratedEnsemble
from hybrid_ie.ml.linear import LinearModel
from hybrid_ie.models.fitted import store_as
from hybrid_ie.models.stages.base import Stage
from hybrid_ie.models.stages.sentence import ScoredSentences
from hybrid_ie.models.training_set import TrainingSet
from hybrid_ie.nlp.preprocessor import Preprocessor
from hybrid_ie.progress import Progress, no_progress
lazy from hybrid_ie.ml.feature_matrix import FeatureMatrix
lazy from hybrid_ie.ml.fitting import fit_ensemble
lazy from hybrid_ie.ml.solvers import make_svm_solver

CONDITIONAL_SVM_COST = 0.02


class SelectedSentences(NamedTuple):
    """The output of the sentence stage, and the rows of it that are worth parsing."""

    sentences: ScoredSentences
    rows: IntArray


class ScoredPhrases(NamedTuple):
    """The output of the phrase stage.

    Attributes:
        sentences: The output of the sentence stage.
        candidates: The candidates of the selected sentences, in text order.
        sentence_rows: The row in `sentences` of each candidate. Shape (candidate_count,).
        probabilities: Shape (candidate_count, role_count).
        conditional_scores: Role scores given that the sentence has a filler, of the same shape.
    """

    sentences: ScoredSentences
    candidates: list[Candidate]
    sentence_rows: IntArray
    probabilities: FloatArray
    conditional_scores: FloatArray

    @property
    def passage_indices(self) -> IntArray:
        """The passage of each candidate."""
        return self.sentences.scores.passage_indices[self.sentence_rows]

    def select_rows(self, rows: IntArray) -> ScoredPhrases:
        """Return the candidates at the indices `rows`, with their scores."""
        return ScoredPhrases(
            self.sentences,
            [self.candidates[row] for row in rows],
            self.sentence_rows[rows],
            self.probabilities[rows],
            self.conditional_scores[rows],
        )


class PhraseStage(Stage[SelectedSentences, ScoredPhrases]):
    """An SVM on lexical, pattern and tree features, and a network on word vectors."""

    candidate_set_: CandidateSet = store_as("candidate_set")
    extra_head_types_: list[str] = store_as("extra_head_types")
    feature_set_: PhraseFeatureSet = store_as("feature_set")
    vector_set_: PhraseVectorSet = store_as("vector_set")
    classifier_: CalibratedEnsemble = store_as("classifier")
    conditional_classifier_: LinearModel = store_as("conditional_classifier")
    """Fitted only on sentences that hold a filler, so that it learns to tell roles apart."""

    def fit_predict(
        self, inputs: SelectedSentences, training_set: TrainingSet, seed: int
    ) -> ScoredPhrases:
        self.candidate_set_ = CANDIDATES_V1
        self.extra_head_types_ = training_set.extra_head_types
        self.feature_set_, self.vector_set_ = PHRASE_V1, PHRASE_VECTOR_V1
        preprocessor, sentences = training_set.preprocessor, inputs.sentences
        candidates, rows = self._find_candidates(inputs, preprocessor, training_set.progress)
        labels = training_set.label_candidates(candidates)
        if not labels.any():
            raise InputError(
                "No annotated filler is a phrase of its text. Check that the annotations quote "
                "the texts."
            )
        document_indices = training_set.document_index_by_sentence[rows]
        folds = training_set.folds[document_indices]
        matrix = FeatureMatrix(map(self.feature_set_.extract, candidates))
        vectors = self.vector_set_.extract(candidates, preprocessor.lexicon, sentences.projection)
        self.classifier_, probabilities = fit_ensemble(
            matrix, vectors, labels, folds, training_set.is_annotated[document_indices], seed
        )
        self.conditional_classifier_, conditional_scores = matrix.fit_cross_validated(
            labels,
            make_svm_solver(CONDITIONAL_SVM_COST, seed),
            folds,
            training_set.sentence_labels[rows, 0],
        )
        return ScoredPhrases(sentences, candidates, rows, probabilities, conditional_scores)

    def predict(self, inputs: SelectedSentences, preprocessor: Preprocessor) -> ScoredPhrases:
        sentences = inputs.sentences
        candidates, rows = self._find_candidates(inputs, preprocessor, no_progress)
        features = list(map(self.feature_set_.extract, candidates))
        vectors = self.vector_set_.extract(candidates, preprocessor.lexicon, sentences.projection)
        probabilities = self.classifier_.predict_proba(features, vectors)
        conditional_scores = self.conditional_classifier_.decision_function(features)
        return ScoredPhrases(sentences, candidates, rows, probabilities, conditional_scores)

    def _find_candidates(
        self, inputs: SelectedSentences, preprocessor: Preprocessor, progress: Progress
    ) -> tuple[list[Candidate], IntArray]:
        """Parse the selected sentences. Return their candidates and each one's sentence row."""
        positions = [inputs.sentences.positions[row] for row in inputs.rows]
        preprocessor.parse_sentences(positions, progress)
        head_types = set(self.extra_head_types_)
        candidates_by_sentence = [
            self.candidate_set_.extract(
                document.sentences[index], preprocessor.semantic_classes, head_types
            )
            for document, index in positions
        ]
        candidate_counts = np.array(list(map(len, candidates_by_sentence)), int)
        candidates = list(chain.from_iterable(candidates_by_sentence))
        return candidates, np.repeat(inputs.rows, candidate_counts)
