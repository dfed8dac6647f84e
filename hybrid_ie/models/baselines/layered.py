"""The classifiers that TIER (Huang & Riloff 2011) and GLACIER share."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from hybrid_ie.arrays import BoolArray, FloatArray, sigmoid
from hybrid_ie.features.attributes import ScoredCandidate
from hybrid_ie.features.candidates import Candidate
from hybrid_ie.features.passages import Passage
from hybrid_ie.features.versions import (
    CANDIDATES_V1,
    DOCUMENT_V1,
    TIER_PHRASE_V1,
    TIER_SENTENCE_V1,
    CandidateSet,
    DocumentFeatureSet,
    ParsedSentenceFeatureSet,
    PhraseFeatureSet,
)
from hybrid_ie.ml.linear import LinearModel
from hybrid_ie.models.estimator import Estimator
from hybrid_ie.models.evidence import EVENT_SENTENCE_LAYER, ROLE_SENTENCE_LAYER, round_scores
from hybrid_ie.models.fitted import store_as
from hybrid_ie.models.importance import (
    ANY_ROLE_LABEL,
    FeatureImportance,
    list_top_phrase_features,
    list_top_words,
    rank_patterns,
    select_trigger,
)
from hybrid_ie.models.protocols import MIN_CANDIDATE_CONFIDENCE
from hybrid_ie.models.stages.attribute import AttributeStage
from hybrid_ie.models.training_set import TrainingSet
from hybrid_ie.nlp.alignment import GoldArgument
from hybrid_ie.nlp.document import ParsedDocument
from hybrid_ie.nlp.phrases import PRONOUN_CLASS
from hybrid_ie.predictions import ArgumentPrediction, DocumentPrediction
from hybrid_ie.records import Evidence
lazy from hybrid_ie.ml.feature_matrix import FeatureMatrix
lazy from hybrid_ie.ml.solvers import make_svm_solver

# The paper gives no costs or class weights. These were chosen on the MUC-4 tuning split.
DOCUMENT_SVM_COST, DOCUMENT_POSITIVE_WEIGHT = 1, 1.5
SENTENCE_SVM_COST, SENTENCE_POSITIVE_WEIGHT = 0.01, 2
SENTENCE_NEGATIVE_RATIO = 6

# The event narrative heuristics of the paper's section 4.2.
MAX_FIRST_FILLER_SENTENCES = 7
MIN_SENTENCE_OR_ROLE_DENSITY, MIN_FILLER_DENSITY = 0.5, 0.7

MARGIN_SCALE = 2
"""The slope of the sigmoid that turns an SVM margin into a confidence."""
MIN_NONZERO_CONFIDENCE = 1e-9


class LayerMargins(NamedTuple):
    """The classifiers' margins for the candidates of one document.

    Attributes:
        relevant: The margin of the document for being relevant.
        narrative: Its margin for being an event narrative.
        event_sentence: That of each candidate's sentence. Shape (candidate_count, 1).
        role_sentence: That of its sentence for each role. Shape (candidate_count, role_count).
        phrase: That of each candidate for each role, of the same shape.
    """

    relevant: float
    narrative: float
    event_sentence: FloatArray
    role_sentence: FloatArray
    phrase: FloatArray


class PhraseSamples(NamedTuple):
    """The training candidates.

    Attributes:
        matrix: Their features.
        labels: Shape (candidate_count, role_count).
        is_extractable: Whether each is not a pronoun. Shape (candidate_count,).
        is_in_event_sentence: Whether its sentence holds a filler. Shape (candidate_count,).
    """

    matrix: FeatureMatrix
    labels: BoolArray
    is_extractable: BoolArray
    is_in_event_sentence: BoolArray


class LayeredModel(Estimator):
    """A phrase classifier for each role, combined with sentence and document classifiers.

    The papers give only fillers, so spans and event types come from the default attribute stage.
    """

    roles_: list[str] = store_as("roles")
    candidate_set_: CandidateSet = store_as("candidate_set")
    document_feature_set_: DocumentFeatureSet = store_as("document_feature_set")
    document_classifier_: LinearModel = store_as("document_classifier")
    """Its outputs are "relevant", then "narrative"."""
    sentence_feature_set_: ParsedSentenceFeatureSet = store_as("sentence_feature_set")
    sentence_classifier_: LinearModel = store_as("sentence_classifier")
    """Its outputs are "event sentence", then each role."""
    phrase_feature_set_: PhraseFeatureSet = store_as("phrase_feature_set")
    phrase_classifier_: LinearModel = store_as("phrase_classifier")
    attribute_stage_: AttributeStage = store_as("attributes")

    @abstractmethod
    def _fit_phrase_classifier(
        self, samples: PhraseSamples, rng: np.random.Generator
    ) -> LinearModel:
        """Return a classifier with an output for each role."""

    @abstractmethod
    def _combine_margins(self, margins: LayerMargins) -> tuple[FloatArray, BoolArray]:
        """Return the confidences, and whether each candidate is in an accepted event sentence.

        Their shapes are (candidate_count, role_count) and (candidate_count, 1).
        """

    def _fit(self, training_set: TrainingSet) -> None:
        self.roles_, rng = training_set.roles, np.random.default_rng(self.seed)
        self.document_feature_set_, self.sentence_feature_set_ = DOCUMENT_V1, TIER_SENTENCE_V1
        self.candidate_set_, self.phrase_feature_set_ = CANDIDATES_V1, TIER_PHRASE_V1
        self._fit_document_classifier(training_set)

        rows = np.flatnonzero(training_set.is_annotated[training_set.document_index_by_sentence])
        sentences, classes = training_set.parse_rows(rows), self.preprocessor_.semantic_classes
        candidates_by_sentence = [
            self.candidate_set_.extract(sentence, classes, ()) for sentence in sentences
        ]
        sentence_labels = training_set.sentence_labels[rows]
        sample_mask = sample_negatives(
            sentence_labels, ~sentence_labels[:, 0], SENTENCE_NEGATIVE_RATIO, rng
        )
        sample_mask[:, 0] = True  # the event sentence classifier learns from every sentence
        features = map(
            self.sentence_feature_set_.extract, sentences, candidates_by_sentence, strict=True
        )
        solver = make_svm_solver(SENTENCE_SVM_COST, self.seed, SENTENCE_POSITIVE_WEIGHT)
        self.sentence_classifier_ = FeatureMatrix(features).fit(
            sentence_labels, solver, sample_mask
        )
        self.training_counts_["positive_sentences"] = int(sentence_labels[:, 0].sum())

        candidates = list(chain.from_iterable(candidates_by_sentence))
        candidate_rows = np.repeat(rows, list(map(len, candidates_by_sentence)))
        samples = PhraseSamples(
            FeatureMatrix(map(self.phrase_feature_set_.extract, candidates)),
            training_set.label_candidates(candidates),
            np.array(list(map(_is_extractable, candidates)), bool),
            training_set.sentence_labels[candidate_rows, 0],
        )
        self.phrase_classifier_ = self._fit_phrase_classifier(samples, rng)

        document_indices = training_set.document_index_by_sentence[candidate_rows]
        documents = training_set.parsed_documents
        gold_fillers = [
            ScoredCandidate(documents[document_indices[row]], candidates[row], self.roles_[role], 1)
            for row, role in np.argwhere(samples.labels).tolist()
        ]
        self.attribute_stage_ = AttributeStage()
        self.attribute_stage_.fit_predict(gold_fillers, training_set, self.seed)

    def predict(
        self,
        documents: Sequence[ParsedDocument],
        *,
        min_confidence: float = MIN_CANDIDATE_CONFIDENCE,
    ) -> list[DocumentPrediction]:
        self.preprocessor_.parse_sentences(
            [(document, index) for document in documents for index in range(len(document))]
        )
        features = map(self.document_feature_set_.extract, map(Passage, documents))
        margins = self.document_classifier_.decision_function(features)
        return [
            DocumentPrediction(
                float(sigmoid(MARGIN_SCALE * document_margins)[0]),
                self._predict_arguments(document, document_margins, min_confidence),
            )
            for document, document_margins in zip(documents, margins, strict=True)
        ]

    def list_feature_importances(self, top_k: int) -> Iterator[FeatureImportance]:
        document_labels, sentence_labels = ["relevant", "narrative"], [ANY_ROLE_LABEL, *self.roles_]
        yield from list_top_words("document", document_labels, self.document_classifier_, top_k)
        yield from list_top_words("sentence", sentence_labels, self.sentence_classifier_, top_k)
        yield from list_top_phrase_features(
            self.roles_, self.phrase_classifier_, self.preprocessor_.lexicon, top_k
        )

    def _fit_document_classifier(self, training_set: TrainingSet) -> None:
        documents, is_relevant = training_set.parsed_documents, training_set.is_relevant
        is_narrative = np.array(
            list(map(_is_narrative, documents, training_set.gold_arguments, strict=True))
        )
        # The heuristics miss some narratives, so other relevant documents are not negatives.
        sample_mask = np.c_[np.ones_like(is_relevant), is_narrative | ~is_relevant]
        features = map(self.document_feature_set_.extract, map(Passage, documents))
        self.document_classifier_ = FeatureMatrix(features, normalizes_length=True).fit(
            np.c_[is_relevant, is_narrative],
            make_svm_solver(DOCUMENT_SVM_COST, self.seed, DOCUMENT_POSITIVE_WEIGHT),
            sample_mask,
        )
        self.training_counts_["event_narratives"] = int(is_narrative.sum())

    def _compute_margins(
        self, document: ParsedDocument, document_margins: FloatArray
    ) -> tuple[list[Candidate], LayerMargins]:
        """Return the extractable candidates of a fully parsed `document`, and their margins."""
        sentences = [document.sentences[index] for index in range(len(document))]
        classes = self.preprocessor_.semantic_classes
        candidates_by_sentence = [
            self.candidate_set_.extract(sentence, classes, ()) for sentence in sentences
        ]
        sentence_margins = self.sentence_classifier_.decision_function(
            map(self.sentence_feature_set_.extract, sentences, candidates_by_sentence, strict=True)
        )
        candidates = list(filter(_is_extractable, chain.from_iterable(candidates_by_sentence)))
        sentence_margins = sentence_margins[[phrase.sentence.index for phrase, _ in candidates]]
        phrase_margins = self.phrase_classifier_.decision_function(
            map(self.phrase_feature_set_.extract, candidates)
        )
        relevant, narrative = document_margins.tolist()
        return candidates, LayerMargins(
            relevant, narrative, sentence_margins[:, :1], sentence_margins[:, 1:], phrase_margins
        )

    def _predict_arguments(
        self, document: ParsedDocument, document_margins: FloatArray, min_confidence: float
    ) -> list[ArgumentPrediction]:
        candidates, margins = self._compute_margins(document, document_margins)
        confidences, is_in_event_sentence = self._combine_margins(margins)
        is_reported = confidences >= max(min_confidence, MIN_NONZERO_CONFIDENCE)
        fillers, evidence, triggers = [], [], []
        for row, role_index in np.argwhere(is_reported).tolist():
            candidate, confidence = candidates[row], float(confidences[row, role_index])
            fillers.append(
                ScoredCandidate(document, candidate, self.roles_[role_index], confidence)
            )
            scores = {
                "document margin": margins.relevant,
                "narrative margin": margins.narrative,
                "sentence margin": margins.event_sentence[row, 0],
                "role sentence margin": margins.role_sentence[row, role_index],
                "phrase margin": margins.phrase[row, role_index],
            }
            layer = EVENT_SENTENCE_LAYER if is_in_event_sentence[row, 0] else ROLE_SENTENCE_LAYER
            patterns = rank_patterns(
                candidate, self.phrase_classifier_, role_index, self.preprocessor_.lexicon
            )
            evidence.append(Evidence(layer, patterns, round_scores(scores)))
            triggers.append(select_trigger(candidate, self.sentence_classifier_))
        logits = self.attribute_stage_.predict(fillers, self.preprocessor_)
        return list(
            chain.from_iterable(self.attribute_stage_.decode_arguments(logits, evidence, triggers))
        )


def sample_negatives(
    labels: BoolArray, is_negative: BoolArray, ratio: int, rng: np.random.Generator
) -> BoolArray:
    """Return a mask like `labels`: each column's positives, and `ratio` times as many negatives."""
    sample_mask, negative_rows = labels.copy(), np.flatnonzero(is_negative)
    for column, positive_count in enumerate(labels.sum(axis=0)):
        sample_mask[rng.permutation(negative_rows)[: ratio * positive_count], column] = True
    return sample_mask


def _is_extractable(candidate: Candidate) -> bool:
    """Return whether `candidate` is not a pronoun, which the paper discards."""
    return candidate.phrase.semantic_class != PRONOUN_CLASS


def _is_narrative(document: ParsedDocument, gold_arguments: Sequence[GoldArgument]) -> bool:
    """Return whether `document` has an early filler, and a high density of fillers."""
    indices = {span.sentence.index for gold in gold_arguments for span in gold.spans}
    if not indices or min(indices) >= MAX_FIRST_FILLER_SENTENCES:
        return False
    roles = {gold.role for gold in gold_arguments}
    fillers = {(gold.role, gold.entity) for gold in gold_arguments}
    has_dense_fillers = len(fillers) > MIN_FILLER_DENSITY * len(document)
    return has_dense_fillers or (
        max(len(indices), len(roles)) > MIN_SENTENCE_OR_ROLE_DENSITY * len(document)
    )
