"""An ACE-style extractor, with one event for each trigger (Grishman 2010, section 4)."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from hybrid_ie.arrays import BoolArray, sigmoid
from hybrid_ie.errors import InputError
from hybrid_ie.events.clustering import EventClusterer, TriggerClusterer
from hybrid_ie.features.passages import Passage
from hybrid_ie.features.triggers import TriggerCandidate
from hybrid_ie.features.versions import (
    ACE_ARGUMENT_V1,
    ACE_TRIGGER_V1,
    CANDIDATES_V1,
    ArgumentFeatureSet,
    CandidateSet,
    TriggerFeatureSet,
)
from hybrid_ie.ml.linear import LinearModel
from hybrid_ie.models.estimator import Estimator
from hybrid_ie.models.evidence import round_scores
from hybrid_ie.models.fitted import store_as
from hybrid_ie.models.importance import FeatureImportance, list_top_words
from hybrid_ie.models.protocols import MIN_CANDIDATE_CONFIDENCE
from hybrid_ie.models.stages.document import DocumentStage
from hybrid_ie.models.training_set import TrainingSet
from hybrid_ie.models.validation import FixedThresholds
from hybrid_ie.nlp.document import ParsedDocument
from hybrid_ie.nlp.morphology import stem_verb
from hybrid_ie.nlp.phrases import Phrase
from hybrid_ie.nlp.sentence import Sentence
from hybrid_ie.predictions import NO_ROLE, ArgumentPrediction, DocumentPrediction
from hybrid_ie.progress import Progress, no_progress
from hybrid_ie.records import Event, Evidence, get_primary_type
lazy from hybrid_ie.ml.feature_matrix import FeatureMatrix
lazy from hybrid_ie.ml.solvers import make_logistic_solver

LOGISTIC_COST = 0.5
PATTERN_CONFIDENCE = 0.6
"""The confidence of an argument that a learned pattern finds, unless the classifier's is higher."""
MIN_PATTERN_COUNT = 2

EVENT_LAYER, ARGUMENT_LAYER, PATTERN_LAYER = "event classifier", "argument classifier", "pattern"


class TriggerArgumentModel(Estimator):
    """Triggers by lookup, arguments by patterns and a classifier, then a reportability classifier.

    As in the paper, only the document model learns from documents that have no events.
    """

    threshold_policy = FixedThresholds(role_threshold=0.3, document_threshold=0.5)

    roles_: list[str] = store_as("roles")
    event_types_by_stem_: dict[str, list[str]] = store_as("event_types_by_stem")
    candidate_set_: CandidateSet = store_as("candidate_set")
    extra_head_types_: list[str] = store_as("extra_head_types")
    role_by_pattern_: dict[str, str] = store_as("role_by_pattern")
    argument_feature_set_: ArgumentFeatureSet = store_as("argument_feature_set")
    argument_classifier_: LinearModel = store_as("argument_classifier")
    trigger_feature_set_: TriggerFeatureSet = store_as("trigger_feature_set")
    trigger_classifier_: LinearModel = store_as("trigger_classifier")
    document_stage_: DocumentStage = store_as("document")

    @property
    def event_clusterer(self) -> EventClusterer:
        return TriggerClusterer()

    def _fit(self, training_set: TrainingSet) -> None:
        self.roles_, self.extra_head_types_ = training_set.roles, training_set.extra_head_types
        self.argument_feature_set_, self.trigger_feature_set_ = ACE_ARGUMENT_V1, ACE_TRIGGER_V1
        self.candidate_set_ = CANDIDATES_V1
        events_by_trigger = _index_gold_triggers(training_set)
        self.event_types_by_stem_ = {}
        for stem, event_type in sorted(
            {
                (stem_verb(sentence.lower[token]), name)
                for sentence, token, name in events_by_trigger
            }
        ):
            self.event_types_by_stem_.setdefault(stem, []).append(event_type)

        documents = [parsed for parsed in training_set.parsed_documents if parsed.document.events]
        triggers = self._find_triggers(documents, training_set.progress)
        gold_events = [
            events_by_trigger.get((trigger.sentence, trigger.token, trigger.event_type), [])
            for trigger in triggers
        ]
        is_event = np.array(list(map(bool, gold_events)))
        folds = training_set.folds[
            [training_set.index_by_document[trigger.document] for trigger in triggers]
        ]
        phrase_counts = [len(trigger.phrases) for trigger in triggers]
        pairs = [(trigger, phrase) for trigger in triggers for phrase in trigger.phrases]
        labels = _label_arguments(triggers, gold_events, training_set)
        is_event_pair, solver = (
            np.repeat(is_event, phrase_counts),
            make_logistic_solver(LOGISTIC_COST),
        )
        matrix = FeatureMatrix(self.argument_feature_set_.extract(*pair) for pair in pairs)
        self.argument_classifier_, logits = matrix.fit_cross_validated(
            labels, solver, np.repeat(folds, phrase_counts), is_event_pair
        )
        self.role_by_pattern_ = _select_patterns(
            [pairs[row] for row in np.flatnonzero(is_event_pair)],
            labels[is_event_pair],
            self.roles_,
        )

        probabilities = np.split(sigmoid(logits), np.cumsum(phrase_counts)[:-1])
        matrix = FeatureMatrix(
            self.trigger_feature_set_.extract(trigger, argument_probabilities, self.roles_)
            for trigger, argument_probabilities in zip(triggers, probabilities, strict=True)
        )
        self.trigger_classifier_ = matrix.fit(is_event[:, None], solver)
        self.document_stage_ = DocumentStage()
        passages = list(map(Passage, training_set.parsed_documents))
        self.document_stage_.fit_predict(passages, training_set, self.seed)

    def predict(
        self,
        documents: Sequence[ParsedDocument],
        *,
        min_confidence: float = MIN_CANDIDATE_CONFIDENCE,
    ) -> list[DocumentPrediction]:
        passages = self.document_stage_.predict(list(map(Passage, documents)), self.preprocessor_)
        # A token triggers one event: that of its most probable type.
        best_events: dict[tuple[Sentence, int], list[ArgumentPrediction]] = {}
        tokens_by_document: dict[ParsedDocument, dict[tuple[Sentence, int], None]] = defaultdict(
            dict
        )
        for trigger in self._find_triggers(documents, no_progress):
            token, event = (trigger.sentence, trigger.token), self._score_trigger(trigger)
            tokens_by_document[trigger.document][token] = None
            if token not in best_events or event[0].confidence > best_events[token][0].confidence:
                best_events[token] = event
        return [
            DocumentPrediction(
                relevance,
                [
                    argument
                    for token in tokens_by_document[document]
                    for argument in best_events[token]
                    if argument.role == NO_ROLE or argument.confidence >= min_confidence
                ],
            )
            for document, relevance in zip(documents, passages.probabilities.tolist(), strict=True)
        ]

    def list_feature_importances(self, top_k: int) -> Iterator[FeatureImportance]:
        yield from list_top_words("document", ["relevant"], self.document_stage_.classifier_, top_k)
        for event_type in sorted(set().union(*self.event_types_by_stem_.values())):
            stems = self.trigger_classifier_.get_top_features(0, top_k, f"trigger:{event_type} ")
            yield FeatureImportance("event", event_type, "triggers", stems)
        for role_index, role in enumerate(self.roles_):
            for kind, prefix in (("head words", "head:"), ("relations", "stem+path:")):
                features = self.argument_classifier_.get_top_features(role_index, top_k, prefix)
                yield FeatureImportance("argument", role, kind, features)

    def _find_triggers(
        self, documents: Sequence[ParsedDocument], progress: Progress
    ) -> list[TriggerCandidate]:
        """Return a candidate for each token and each event type that its stem has triggered."""
        positions = [
            (document, index)
            for document in documents
            for index, words in enumerate(document.sentence_words)
            if any(stem_verb(word) in self.event_types_by_stem_ for word in words)
        ]
        self.preprocessor_.parse_sentences(positions, progress)
        triggers, classes = [], self.preprocessor_.semantic_classes
        for document, index in positions:
            sentence = document.sentences[index]
            candidates = self.candidate_set_.extract(sentence, classes, self.extra_head_types_)
            for token, word in enumerate(sentence.lower):
                for event_type in self.event_types_by_stem_.get(stem_verb(word), ()):
                    phrases = [phrase for phrase, _ in candidates if phrase.head != token]
                    triggers.append(
                        TriggerCandidate(document, sentence, token, event_type, phrases)
                    )
        return triggers

    def _score_trigger(self, trigger: TriggerCandidate) -> list[ArgumentPrediction]:
        """Return the trigger as an argument with no role, then each phrase in its best role."""
        probabilities = self.argument_classifier_.predict_proba(
            self.argument_feature_set_.extract(trigger, phrase) for phrase in trigger.phrases
        )
        features = self.trigger_feature_set_.extract(trigger, probabilities, self.roles_)
        event_probability, token = (
            self.trigger_classifier_.predict_proba([features]).item(),
            trigger.token,
        )

        def make_argument(
            phrase: Phrase, role: str, confidence: float, evidence: Evidence
        ) -> ArgumentPrediction:
            return ArgumentPrediction(
                phrase, role, confidence, evidence, trigger.event_type, token, event_probability
            )

        trigger_phrase = Phrase(trigger.sentence, token, token, token, "event")
        arguments = [
            make_argument(trigger_phrase, NO_ROLE, event_probability, Evidence(EVENT_LAYER))
        ]
        for phrase, role_probabilities in zip(trigger.phrases, probabilities, strict=True):
            role, layer = self.roles_[int(role_probabilities.argmax())], ARGUMENT_LAYER
            confidence, pattern = float(role_probabilities.max()), trigger.get_pattern(phrase)
            patterns = (pattern,) if pattern in self.role_by_pattern_ else ()
            if patterns and confidence < PATTERN_CONFIDENCE:
                role, confidence = self.role_by_pattern_[pattern], PATTERN_CONFIDENCE
                layer = PATTERN_LAYER
            scores = round_scores({"event": event_probability, "argument": confidence})
            arguments.append(
                make_argument(phrase, role, confidence, Evidence(layer, patterns, scores))
            )
        return arguments


def _index_gold_triggers(training_set: TrainingSet) -> dict[tuple[Sentence, int, str], list[Event]]:
    """Return the gold events by the sentence and head token of a trigger, and by their type."""
    events_by_trigger = defaultdict(list)
    for document, aligner in zip(training_set.documents, training_set.aligners, strict=True):
        for event in document.events or ():
            for mention in event.triggers:
                for span in aligner.find_spans(mention):
                    events_by_trigger[span.sentence, span.head, get_primary_type(event)].append(
                        event
                    )
    if not events_by_trigger:
        raise InputError('The ace system needs annotations with "triggers", and these have none.')
    return events_by_trigger


def _label_arguments(
    triggers: Sequence[TriggerCandidate],
    gold_events: Sequence[Sequence[Event]],
    training_set: TrainingSet,
) -> BoolArray:
    """Return each phrase's roles in its trigger's gold events. Shape (pair_count, role_count)."""
    labels = []
    for trigger, events in zip(triggers, gold_events, strict=True):
        for phrase in trigger.phrases:
            gold_roles = {
                gold.role
                for gold in training_set.get_gold_arguments(phrase)
                if any(gold.event is event for event in events)
            }
            labels.append([role in gold_roles for role in training_set.roles])
    return np.array(labels, bool).reshape(-1, len(training_set.roles))


def _select_patterns(
    pairs: Sequence[tuple[TriggerCandidate, Phrase]], labels: BoolArray, roles: Sequence[str]
) -> dict[str, str]:
    """Return the role of each pattern that has it repeatedly, and in most of its matches."""
    role_counts: dict[str, Counter[str]] = defaultdict(Counter)
    for (trigger, phrase), role_labels in zip(pairs, labels, strict=True):
        role = roles[int(role_labels.argmax())] if role_labels.any() else NO_ROLE
        role_counts[trigger.get_pattern(phrase)][role] += 1
    return {
        pattern: role
        for pattern, counts in role_counts.items()
        for role, count in counts.most_common(1)
        if role != NO_ROLE and count >= MIN_PATTERN_COUNT and 2 * count > counts.total()
    }
