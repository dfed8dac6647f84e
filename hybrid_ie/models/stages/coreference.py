"""The coreference stage: which fillers of a role refer to one entity.

The classifier can only separate mentions that the rules would join. Letting it join others gained
no accuracy, and merged the participants of different incidents.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from hybrid_ie.events.entities import are_coreferent
from hybrid_ie.features.mention_pairs import NormalizedMention, format_rule_feature
from hybrid_ie.features.versions import MENTION_PAIR_V1, MentionPairFeatureSet
from hybrid_ie.ml.linear import LinearModel
from hybrid_ie.models.fitted import store_as
from hybrid_ie.models.stages.base import Stage
from hybrid_ie.models.training_set import TrainingSet
from hybrid_ie.nlp.alignment import GoldArgument
from hybrid_ie.nlp.document import ParsedDocument
from hybrid_ie.nlp.mentions import normalize_mention
from hybrid_ie.nlp.phrases import Phrase
from hybrid_ie.nlp.preprocessor import Preprocessor
from hybrid_ie.predictions import ArgumentPrediction, DocumentPrediction, split_into_chunks
lazy from hybrid_ie.ml.feature_matrix import FeatureMatrix
lazy from hybrid_ie.ml.solvers import make_logistic_solver

LOGISTIC_COST = 0.1
PRIOR_PAIR_COUNT = 60
"""Synthetic samples that agree with the rules, so that a few annotations cannot overturn them."""
UNLABELED_PAIR_STRIDE = 4
"""Annotations often list one mention of an entity. Every fourth such pair counts as positive."""
MAX_ANTECEDENTS = 30

type Predictions = Mapping[ParsedDocument, DocumentPrediction]


class CoreferenceStage(Stage[Predictions, Predictions]):
    """A mention-pair classifier that sets `entity_id` on every argument.

    Each mention joins a more confident one or starts an entity, so a threshold that removes
    mentions never changes the entities above it. Unlike the other stages, `fit_predict` returns
    in-sample outputs.
    """

    feature_set_: MentionPairFeatureSet = store_as("feature_set")
    classifier_: LinearModel | None = store_as("classifier")
    """None in a model of format 1, which leaves coreference to the rules."""

    def fit_predict(self, inputs: Predictions, training_set: TrainingSet, seed: int) -> Predictions:
        self.feature_set_ = MENTION_PAIR_V1
        pairs = [
            pair
            for document, index in training_set.index_by_document.items()
            for pair in self._label_pairs(
                inputs[document].arguments, training_set.gold_arguments[index]
            )
        ]
        samples = [([format_rule_feature(True)], True)] * PRIOR_PAIR_COUNT
        samples += [(features, label) for features, label in pairs if label is not None]
        unlabeled = [(features, True) for features, label in pairs if label is None]
        samples += unlabeled[::UNLABELED_PAIR_STRIDE]
        self.classifier_ = FeatureMatrix(features for features, _ in samples).fit(
            np.array([[label] for _, label in samples]), make_logistic_solver(LOGISTIC_COST)
        )
        return self.predict(inputs, training_set.preprocessor)

    def predict(self, inputs: Predictions, preprocessor: Preprocessor) -> Predictions:
        predictions = dict(inputs)
        for document, (relevance, arguments) in inputs.items():
            if arguments and self.classifier_:
                resolved = self._assign_entity_ids(arguments, len(document), self.classifier_)
                predictions[document] = DocumentPrediction(relevance, resolved)
        return predictions

    def _assign_entity_ids(
        self, arguments: Sequence[ArgumentPrediction], sentence_count: int, classifier: LinearModel
    ) -> list[ArgumentPrediction]:
        entity_ids: dict[tuple[Phrase, str], str] = {}
        for _, chunk in split_into_chunks(arguments, sentence_count):
            phrases_by_role: dict[str, dict[Phrase, None]] = defaultdict(dict)
            for argument in sorted(chunk, key=lambda argument: -argument.confidence):
                phrases_by_role[argument.role][argument.phrase] = None
            for role, phrases in phrases_by_role.items():
                for phrase, entity_id in self._cluster_phrases(list(phrases), role, classifier):
                    entity_ids[phrase, role] = entity_id
        return [
            replace(argument, entity_id=entity_ids[argument.phrase, argument.role])
            for argument in arguments
        ]

    def _cluster_phrases(
        self, phrases: Sequence[Phrase], role: str, classifier: LinearModel
    ) -> Iterator[tuple[Phrase, str]]:
        """Yield each phrase with its entity id: the text of its entity's first phrase."""
        cluster_heads: list[NormalizedMention] = []
        entity_id_by_text: dict[str, str] = {}
        for mention in map(NormalizedMention.from_phrase, phrases):
            if mention.text not in entity_id_by_text:
                antecedents = [
                    head for head in cluster_heads if are_coreferent(mention.phrase, head.phrase)
                ]
                scores = classifier.decision_function(
                    self.feature_set_.extract(mention, head, role) for head in antecedents
                )
                if scores.max(initial=0) > 0:
                    entity_id_by_text[mention.text] = antecedents[scores.argmax()].text
                else:
                    entity_id_by_text[mention.text] = mention.text
                    cluster_heads.append(mention)
            yield mention.phrase, entity_id_by_text[mention.text]

    def _label_pairs(
        self, arguments: Sequence[ArgumentPrediction], gold_arguments: Sequence[GoldArgument]
    ) -> Iterator[tuple[list[str], bool | None]]:
        """Yield the features and label of each pair that the rules join and has a gold mention.

        The label is None if only one of the two mentions is annotated.
        """
        gold_indices: dict[tuple[str, str], set[int]] = defaultdict(set)
        for index, gold in enumerate(gold_arguments):
            for gold_mention in gold.entity:
                gold_indices[gold.role, normalize_mention(gold_mention.text)].add(index)
        earlier_mentions: dict[str, list[NormalizedMention]] = defaultdict(list)
        for argument in arguments:
            if argument.is_subevent:
                continue
            role, mention = argument.role, NormalizedMention.from_phrase(argument.phrase)
            for antecedent in earlier_mentions[role][-MAX_ANTECEDENTS:]:
                left, right = gold_indices[role, mention.text], gold_indices[role, antecedent.text]
                if (
                    mention.text != antecedent.text
                    and (left or right)
                    and are_coreferent(mention.phrase, antecedent.phrase)
                ):
                    label = bool(left & right) if left and right else None
                    yield self.feature_set_.extract(mention, antecedent, role), label
            earlier_mentions[role].append(mention)
