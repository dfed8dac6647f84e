"""The default system: TIER's layers, passing on calibrated scores that are pooled by entity."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from hybrid_ie.arrays import FloatArray, IntArray
from hybrid_ie.events.clustering import EventClusterer
from hybrid_ie.features.attributes import ScoredCandidate
from hybrid_ie.features.passages import Passage, split_passages
from hybrid_ie.models.estimator import Estimator
from hybrid_ie.models.evidence import (
    EVENT_SENTENCE_LAYER,
    OTHER_MENTIONS_LAYER,
    ROLE_SENTENCE_LAYER,
    round_scores,
)
from hybrid_ie.models.fitted import store_as
from hybrid_ie.models.importance import (
    ANY_ROLE_LABEL,
    FeatureImportance,
    list_top_phrase_features,
    list_top_words,
    rank_patterns,
    select_trigger,
)
from hybrid_ie.models.modes import CascadeMode, PredictionMode, TrainingMode
from hybrid_ie.models.protocols import MIN_CANDIDATE_CONFIDENCE
from hybrid_ie.models.pruning import PruningThresholds
from hybrid_ie.models.stages.attribute import AttributeLogits, AttributeStage
from hybrid_ie.models.stages.clustering import PairwiseClusterer
from hybrid_ie.models.stages.coreference import CoreferenceStage
from hybrid_ie.models.stages.document import DocumentStage
from hybrid_ie.models.stages.entity import EntityInputs, EntityStage, ScoredPairs
from hybrid_ie.models.stages.phrase import PhraseStage, SelectedSentences
from hybrid_ie.models.stages.sentence import SentenceStage
from hybrid_ie.models.training_set import TrainingSet
from hybrid_ie.models.validation import (
    FoldPredictions,
    ThresholdSearch,
    Validation,
    ValidationMethod,
)
from hybrid_ie.nlp.document import ParsedDocument
from hybrid_ie.nlp.sentence import Sentence
from hybrid_ie.patterns.matcher import Matcher
from hybrid_ie.patterns.pattern_set import PatternSet
from hybrid_ie.predictions import ArgumentPrediction, DocumentPrediction, Omission
from hybrid_ie.records import Evidence
from hybrid_ie.schema.scenario import Scenario

EVIDENCE_COLUMNS = {
    "document": "document",
    "sentence": "sentence",
    "role sentence": "role_sentence",
    "phrase": "phrase",
}
"""The stacking column behind each score of a filler's evidence."""
MIN_OWN_SCORE_RATIO = 0.5
"""A mention that scores less than this fraction of its entity's best is credited to the others."""
MIN_EVENT_SENTENCE_PROBABILITY = 0.5


class ScoredFillers(NamedTuple):
    """All plausible pairs, the `rows` of them that went to the attribute stage, and its output."""

    pairs: ScoredPairs
    rows: IntArray
    attributes: AttributeLogits


class CascadeModel(Estimator):
    """Document, sentence, phrase, entity, attribute and coreference stages, then clustering.

    The first two stages need no parse, and prune the text that the others read.
    """

    threshold_policy = ThresholdSearch.PER_ROLE
    _stage_count = 6
    """The total of the progress display."""

    feature_patterns_: PatternSet = store_as("feature_patterns")
    role_word_scenario_: Scenario = store_as("role_word_scenario")
    pruning_: PruningThresholds = store_as("pruning")
    document_stage_: DocumentStage = store_as("document")
    sentence_stage_: SentenceStage = store_as("sentence")
    phrase_stage_: PhraseStage = store_as("phrase")
    entity_stage_: EntityStage = store_as("entity")
    attribute_stage_: AttributeStage = store_as("attributes")
    coreference_stage_: CoreferenceStage = store_as("coreference")
    clusterer_: PairwiseClusterer = store_as("event_clustering")

    @property
    def event_clusterer(self) -> EventClusterer:
        return self.clusterer_

    def _fit(self, training_set: TrainingSet) -> None:
        self._fit_stages(training_set)

    def fit_and_validate(self, training_set: TrainingSet) -> Validation:
        """Fit every stage. Their out-of-fold outputs give cross-validation at no further cost."""
        with self._start_fitting(training_set):
            return self._fit_stages(training_set)

    def _fit_stages(self, training_set: TrainingSet) -> Validation:
        self._create_stages()
        self.feature_patterns_ = training_set.feature_patterns
        self.role_word_scenario_ = self.feature_patterns_.scenario or training_set.scenario
        steps = training_set.progress(range(self._stage_count), "Fitting stages", self._stage_count)
        mode, documents = (
            TrainingMode(training_set, self.seed, steps),
            training_set.parsed_documents,
        )
        predictions = self._run_stages(mode, documents)
        self.pruning_ = mode.pruning_
        fold_clusterers = self.clusterer_.fit_folds(predictions, training_set)
        next(steps, None)  # completes the last step
        folds = []
        for fold, clusterer in enumerate(fold_clusterers):
            indices = np.flatnonzero(training_set.is_gold & (training_set.folds == fold)).tolist()
            fold_documents = [documents[index] for index in indices]
            fold_predictions = [predictions[index] for index in indices]
            folds.append(FoldPredictions(fold_documents, fold_predictions, clusterer))
        return Validation(ValidationMethod.CROSS_VALIDATION, folds)

    def predict(
        self,
        documents: Sequence[ParsedDocument],
        *,
        min_confidence: float = MIN_CANDIDATE_CONFIDENCE,
    ) -> list[DocumentPrediction]:
        mode = PredictionMode(self.preprocessor_, self.pruning_, min_confidence)
        return self._run_stages(mode, documents)

    def list_feature_importances(self, top_k: int) -> Iterator[FeatureImportance]:
        roles, attributes = self.sentence_stage_.roles_, self.attribute_stage_
        yield from list_top_words("document", ["relevant"], self.document_stage_.classifier_, top_k)
        yield from list_top_words(
            "sentence", [ANY_ROLE_LABEL, *roles], self.sentence_stage_.classifier_.linear, top_k
        )
        yield from list_top_phrase_features(
            roles, self.phrase_stage_.classifier_.linear, self.preprocessor_.lexicon, top_k
        )
        for index, event_type in enumerate(attributes.event_types_):
            top_features = attributes.type_classifier_.get_top_features(index, top_k)
            yield FeatureImportance("event type", event_type, "cues", top_features)

    def _create_stages(self) -> None:
        self.document_stage_, self.sentence_stage_ = DocumentStage(), SentenceStage()
        self.phrase_stage_, self.entity_stage_ = PhraseStage(), EntityStage()
        self.attribute_stage_, self.coreference_stage_ = AttributeStage(), CoreferenceStage()
        self.clusterer_ = PairwiseClusterer()

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self.feature_patterns_, self.role_word_scenario_, self.preprocessor_)

    def _run_stages(
        self, mode: CascadeMode, documents: Sequence[ParsedDocument]
    ) -> list[DocumentPrediction]:
        """Connect the stages, for fitting and prediction alike. Return a prediction a document."""
        relevance = dict.fromkeys(documents, 0.0)
        arguments: dict[ParsedDocument, list[ArgumentPrediction]] = {
            document: [] for document in documents
        }
        for passages in mode.batch_passages(documents):
            probabilities, fillers = self._score_passages(mode, passages)
            for passage, probability in zip(passages, probabilities.tolist(), strict=True):
                relevance[passage.document] = max(relevance[passage.document], probability)
            if fillers:
                for filler, filler_arguments in self._build_arguments(fillers):
                    if filler.probability >= mode.min_confidence:
                        arguments[filler.document] += filler_arguments
        predictions = {
            document: DocumentPrediction(relevance[document], arguments[document])
            for document in documents
        }
        resolved = mode.run_stage(self.coreference_stage_, predictions)
        return [resolved[document] for document in documents]

    def _score_passages(
        self, mode: CascadeMode, batch: Sequence[Passage]
    ) -> tuple[FloatArray, ScoredFillers | None]:
        """Return each passage's relevance, and the fillers unless every candidate was pruned."""
        passages = mode.run_stage(self.document_stage_, batch)
        relevance, selected = passages.probabilities.copy(), mode.select_passages(passages)
        if not len(selected):
            return relevance, None
        sentences = mode.run_stage(self.sentence_stage_, passages.select_rows(selected))
        relevance[selected] = sentences.passage_relevance
        selected_sentences = SelectedSentences(sentences, mode.select_sentences(sentences))
        phrases = mode.select_phrases(mode.run_stage(self.phrase_stage_, selected_sentences))
        if not phrases.candidates:
            return relevance, None
        pairs = mode.run_stage(self.entity_stage_, EntityInputs(phrases, self._matcher))
        fillers = self._score_fillers(mode, pairs)
        relevance[selected] = fillers.pairs.passage_relevance
        return relevance, fillers

    def _score_fillers(self, mode: CascadeMode, pairs: ScoredPairs) -> ScoredFillers:
        """Run the attribute stage on the likely pairs. A subclass may add stages around it."""
        rows = mode.select_pairs(pairs)
        attributes = mode.run_stage(self.attribute_stage_, pairs.get_fillers(rows))
        return ScoredFillers(pairs, rows, attributes)

    def _build_arguments(
        self, scored: ScoredFillers
    ) -> Iterator[tuple[ScoredCandidate, list[ArgumentPrediction]]]:
        """Pair each filler with its argument and those of its sub-events."""
        fillers = scored.attributes.fillers
        evidence = [
            self._build_evidence(filler, scored.pairs, row)
            for filler, row in zip(fillers, scored.rows.tolist(), strict=True)
        ]
        sentence_classifier = self.sentence_stage_.classifier_.linear
        triggers = [select_trigger(filler.candidate, sentence_classifier) for filler in fillers]
        arguments = self.attribute_stage_.decode_arguments(scored.attributes, evidence, triggers)
        return zip(fillers, arguments, strict=True)

    def _build_evidence(self, filler: ScoredCandidate, pairs: ScoredPairs, row: int) -> Evidence:
        columns = pairs.features.columns
        features = dict(zip(columns.names, columns.values[row].tolist(), strict=True))
        scores = {name: features[column] for name, column in EVIDENCE_COLUMNS.items()}
        scores |= {name: values[row] for name, values in pairs.extra_evidence.items()}
        scores["entity"] = filler.probability
        if features["joint"] < MIN_OWN_SCORE_RATIO * features["entity_max_joint"]:
            layer = OTHER_MENTIONS_LAYER
        elif features["sentence"] >= MIN_EVENT_SENTENCE_PROBABILITY:
            layer = EVENT_SENTENCE_LAYER
        else:
            layer = ROLE_SENTENCE_LAYER
        patterns = rank_patterns(
            filler.candidate,
            self.phrase_stage_.classifier_.linear,
            int(pairs.features.role_indices[row]),
            self.preprocessor_.lexicon,
        )
        return Evidence(layer, patterns, round_scores(scores))

    def _explain_omission(
        self, document: ParsedDocument, sentence: Sentence, head: int
    ) -> Omission:
        """Score the phrase without pruning, and name the first stage that would prune it."""
        passage = next(
            passage
            for passage in split_passages([document])
            if sentence.index in passage.sentence_indices
        )
        row = passage.sentence_indices.index(sentence.index)
        passages = self.document_stage_.predict([passage], self.preprocessor_)
        sentences = self.sentence_stage_.predict(passages, self.preprocessor_)
        phrases = self.phrase_stage_.predict(
            SelectedSentences(sentences, np.array([row])), self.preprocessor_
        )
        scores = {
            "document": float(passages.probabilities[0]),
            "sentence": float(sentences.scores.probabilities[row, 0]),
        }
        heads = [candidate.phrase.head for candidate in phrases.candidates]
        if head in heads:
            probabilities = phrases.probabilities[heads.index(head)]
            best_role = sentences.roles[probabilities.argmax()]
            scores[f"phrase as {best_role}"] = float(probabilities.max())
        if scores["document"] < self.pruning_.document:
            return Omission("document", f"its score is below {self.pruning_.document:.3f}", scores)
        if not self.pruning_.select_sentences(sentences)[row]:
            return Omission("sentence", "its score is too low for it to be parsed", scores)
        reason = "it scores too low in every role" if head in heads else "it is not a noun phrase"
        return Omission("phrase", reason, scores)
