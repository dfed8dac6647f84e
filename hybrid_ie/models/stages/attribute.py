"""The attribute stage: the span, the event type and the sub-events of each likely filler."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hybrid_ie.arrays import BoolArray, FloatArray, sigmoid
from hybrid_ie.features.attributes import ScoredCandidate
from hybrid_ie.features.spans import SpanCandidate
from hybrid_ie.features.versions import (
    EVENT_TYPE_V1,
    SPAN_V1,
    SUBEVENT_V1,
    EventTypeFeatureSet,
    SpanFeatureSet,
    SubeventFeatureSet,
)
from hybrid_ie.ml.calibration import PlattCalibrator, fit_calibrator
from hybrid_ie.ml.linear import LinearModel
from hybrid_ie.models.fitted import store_as
from hybrid_ie.models.stages.base import Stage
from hybrid_ie.models.training_set import TrainingSet
from hybrid_ie.nlp.document import ParsedDocument
from hybrid_ie.nlp.mentions import normalize_mention
from hybrid_ie.nlp.preprocessor import Preprocessor
from hybrid_ie.predictions import ArgumentPrediction
from hybrid_ie.records import Evidence, get_primary_type
lazy from hybrid_ie.ml.feature_matrix import FeatureMatrix
lazy from hybrid_ie.ml.solvers import make_l1_svm_solver, make_logistic_solver, make_svm_solver

SPAN_LOGISTIC_COST = 0.1
EVENT_TYPE_SVM_COST = 0.04
SUBEVENT_SVM_COST = 0.005
MIN_EVENT_TYPE_FEATURE_COUNT = 3
MIN_CONFIDENT_SPAN_PROBABILITY = 0.85
"""A less probable span lowers the filler's confidence, by the square root of the ratio."""
MIN_SUBEVENT_PROBABILITY = 0.4


class AttributeLogits(NamedTuple):
    """The output of the attribute stage.

    Attributes:
        fillers: The fillers that were scored.
        span_candidates: The possible spans of each filler.
        spans: The logits of all span candidates, concatenated. Shape (span_count, 1).
        event_types: Shape (filler_count, event_type_count).
        subevents: Shape (filler_count, subevent_type_count).
    """

    fillers: Sequence[ScoredCandidate]
    span_candidates: Sequence[list[SpanCandidate]]
    spans: FloatArray
    event_types: FloatArray
    subevents: FloatArray

    @property
    def span_counts(self) -> list[int]:
        """The number of span candidates of each filler."""
        return list(map(len, self.span_candidates))


class AttributeStage(Stage[Sequence[ScoredCandidate], AttributeLogits]):
    """Three linear classifiers. They are fitted on the input fillers that are annotated."""

    event_types_: list[str] = store_as("event_types")
    subevent_types_: list[str] = store_as("subevent_types")
    span_feature_set_: SpanFeatureSet = store_as("span_feature_set")
    span_classifier_: LinearModel = store_as("span_classifier")
    type_feature_set_: EventTypeFeatureSet = store_as("event_type_feature_set")
    type_classifier_: LinearModel = store_as("event_type_classifier")
    type_calibrator_: PlattCalibrator = store_as("event_type_calibrator")
    subevent_feature_set_: SubeventFeatureSet = store_as("subevent_feature_set")
    subevent_classifier_: LinearModel = store_as("subevent_classifier")
    subevent_calibrator_: PlattCalibrator = store_as("subevent_calibrator")

    def fit_predict(
        self, inputs: Sequence[ScoredCandidate], training_set: TrainingSet, seed: int
    ) -> AttributeLogits:
        self.event_types_ = training_set.event_types
        self.subevent_types_ = training_set.subevent_types
        self.span_feature_set_, self.type_feature_set_ = SPAN_V1, EVENT_TYPE_V1
        self.subevent_feature_set_ = SUBEVENT_V1
        document_indices = [training_set.index_by_document[filler.document] for filler in inputs]
        folds = training_set.folds[document_indices]
        type_labels = label_event_types(inputs, training_set)
        subevent_labels = _label_subevents(inputs, training_set)
        is_gold = np.asarray(type_labels.any(axis=1))

        span_candidates = self._list_span_candidates(inputs)
        filler_by_span = np.repeat(np.arange(len(inputs)), list(map(len, span_candidates)))
        matrix = FeatureMatrix(span.features for spans in span_candidates for span in spans)
        self.span_classifier_, span_logits = matrix.fit_cross_validated(
            label_spans(inputs, span_candidates, training_set),
            make_logistic_solver(SPAN_LOGISTIC_COST),
            folds[filler_by_span],
            is_gold[filler_by_span],
        )

        matrix = FeatureMatrix(
            self.type_feature_set_.extract(inputs), min_count=MIN_EVENT_TYPE_FEATURE_COUNT
        )
        self.type_classifier_, type_scores = matrix.fit_cross_validated(
            type_labels, make_l1_svm_solver(EVENT_TYPE_SVM_COST, seed), folds, is_gold
        )
        self.type_calibrator_ = fit_calibrator(type_labels[is_gold], type_scores[is_gold])

        matrix = FeatureMatrix(self._extract_subevent_features(inputs))
        self.subevent_classifier_, subevent_scores = matrix.fit_cross_validated(
            subevent_labels, make_svm_solver(SUBEVENT_SVM_COST, seed), folds, is_gold
        )
        self.subevent_calibrator_ = fit_calibrator(
            subevent_labels[is_gold], subevent_scores[is_gold]
        )
        return self._calibrate_scores(
            inputs, span_candidates, span_logits, type_scores, subevent_scores
        )

    def predict(
        self, inputs: Sequence[ScoredCandidate], preprocessor: Preprocessor
    ) -> AttributeLogits:
        span_candidates = self._list_span_candidates(inputs)
        span_features = (span.features for spans in span_candidates for span in spans)
        return self._calibrate_scores(
            inputs,
            span_candidates,
            self.span_classifier_.decision_function(span_features),
            self.type_classifier_.decision_function(self.type_feature_set_.extract(inputs)),
            self.subevent_classifier_.decision_function(self._extract_subevent_features(inputs)),
        )

    def decode_arguments(
        self,
        logits: AttributeLogits,
        evidence: Sequence[Evidence],
        triggers: Sequence[int | None],
    ) -> Iterator[list[ArgumentPrediction]]:
        """Yield, for each filler, its argument with the best span, then one for each sub-event.

        `evidence` and `triggers` have an item for each of `logits.fillers`.
        """
        span_ends = np.cumsum(logits.span_counts, dtype=int)
        span_probabilities = np.split(sigmoid(logits.spans[:, 0]), span_ends)
        type_probabilities = sigmoid(logits.event_types).tolist()
        subevent_probabilities = sigmoid(logits.subevents).tolist()
        for index, filler in enumerate(logits.fillers):
            span = logits.span_candidates[index][int(span_probabilities[index].argmax())]
            span_ratio = float(span_probabilities[index].max()) / MIN_CONFIDENT_SPAN_PROBABILITY
            argument = ArgumentPrediction(
                replace(filler.phrase, first=span.first, last=span.last),
                filler.role,
                filler.probability * min(span_ratio, 1) ** 0.5,
                evidence[index],
                trigger=triggers[index],
            )
            types = dict(zip(self.event_types_, type_probabilities[index], strict=True))
            subevents = zip(self.subevent_types_, subevent_probabilities[index], strict=True)
            yield [
                replace(argument, type_probabilities=types),
                *(
                    replace(argument, event_type=name, subevent_probability=probability)
                    for name, probability in subevents
                    if probability >= MIN_SUBEVENT_PROBABILITY
                ),
            ]

    def _list_span_candidates(
        self, fillers: Sequence[ScoredCandidate]
    ) -> list[list[SpanCandidate]]:
        return [self.span_feature_set_.extract(filler.phrase, filler.role) for filler in fillers]

    def _extract_subevent_features(self, fillers: Sequence[ScoredCandidate]) -> Iterator[list[str]]:
        for filler in fillers:
            yield self.subevent_feature_set_.extract(filler) if self.subevent_types_ else []

    def _calibrate_scores(
        self,
        fillers: Sequence[ScoredCandidate],
        span_candidates: Sequence[list[SpanCandidate]],
        span_logits: FloatArray,
        type_scores: FloatArray,
        subevent_scores: FloatArray,
    ) -> AttributeLogits:
        return AttributeLogits(
            fillers,
            span_candidates,
            span_logits,
            self.type_calibrator_.decision_function(type_scores),
            self.subevent_calibrator_.decision_function(subevent_scores),
        )


def label_event_types(fillers: Sequence[ScoredCandidate], training_set: TrainingSet) -> BoolArray:
    """Return the types of the gold events that each filler is in: (filler_count, type_count)."""
    event_types = training_set.event_types
    labels = np.zeros((len(fillers), len(event_types)), bool)
    for row, filler in enumerate(fillers):
        for gold in training_set.get_gold_arguments(filler.phrase, filler.role):
            labels[row, event_types.index(get_primary_type(gold.event))] = True
    return labels


def label_spans(
    fillers: Sequence[ScoredCandidate],
    span_candidates: Sequence[list[SpanCandidate]],
    training_set: TrainingSet,
) -> BoolArray:
    """Return whether each span's text is a gold mention in its role. Shape (span_count, 1)."""
    gold_texts: dict[tuple[ParsedDocument, str], set[str]] = defaultdict(set)
    for document, index in training_set.index_by_document.items():
        for gold in training_set.gold_arguments[index]:
            gold_texts[document, gold.role].update(
                normalize_mention(mention.text) for mention in gold.entity
            )
    labels = [
        normalize_mention(filler.phrase.sentence.get_mention(span.first, span.last).text)
        in gold_texts[filler.document, filler.role]
        for filler, spans in zip(fillers, span_candidates, strict=True)
        for span in spans
    ]
    return np.array(labels, bool).reshape(-1, 1)


def _label_subevents(fillers: Sequence[ScoredCandidate], training_set: TrainingSet) -> BoolArray:
    """Return the gold sub-events that each filler is in: (filler_count, subevent_type_count)."""
    subevent_types = training_set.subevent_types
    labels = np.zeros((len(fillers), len(subevent_types)), bool)
    for row, filler in enumerate(fillers):
        for gold in training_set.get_gold_arguments(filler.phrase, filler.role):
            gold_texts = {normalize_mention(mention.text) for mention in gold.entity}
            for subevent in gold.event.subevents:
                if any(
                    normalize_mention(mention.text) in gold_texts
                    for entity in subevent.roles.get(gold.role, ())
                    for mention in entity
                ):
                    labels[row, subevent_types.index(get_primary_type(subevent))] = True
    return labels
