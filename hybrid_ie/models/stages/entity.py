"""The entity stage: a filler's final probability, stacked on the scores of the earlier stages."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from hybrid_ie.arrays import BoolArray, FloatArray, IntArray, logit, sigmoid
from hybrid_ie.features.attributes import ScoredCandidate
from hybrid_ie.features.stacking import StackingFeatures, StackingInputs
from hybrid_ie.features.versions import STACKING_V1, StackingFeatureSet
from hybrid_ie.ml.folds import FOLD_COUNT
from hybrid_ie.ml.trees import TreeEnsemble
from hybrid_ie.models.fitted import store_as
from hybrid_ie.models.stages.base import Stage
from hybrid_ie.models.stages.phrase import ScoredPhrases
from hybrid_ie.models.training_set import TrainingSet
from hybrid_ie.nlp.phrases import PRONOUN_CLASS
from hybrid_ie.nlp.preprocessor import Preprocessor
from hybrid_ie.nlp.semantic_classes import SEMANTIC_CLASSES
from hybrid_ie.patterns.matcher import Matcher
lazy from hybrid_ie.ml.fitting import fit_trees

EQUAL_BLEND_GOLD_COUNT = 100
"""The number of positive samples at which the trees weigh as much as the phrase stage."""


class EntityInputs(NamedTuple):
    """The output of the phrase stage, and a matcher of the user's patterns and role words."""

    phrases: ScoredPhrases
    matcher: Matcher


class ScoredPairs(NamedTuple):
    """The output of the entity stage, with a row for each plausible (candidate, role) pair.

    Attributes:
        phrases: The output of the phrase stage.
        features: The candidate, the role and the features of each row.
        probabilities: The probability that the candidate fills the role. Shape (row_count,).
        passage_relevance: The probability that each passage is relevant. Shape (passage_count,).
        extra_evidence: Further scores to report, by name. Each has shape (row_count,).
    """

    phrases: ScoredPhrases
    features: StackingFeatures
    probabilities: FloatArray
    passage_relevance: FloatArray
    extra_evidence: Mapping[str, FloatArray]

    @property
    def passage_indices(self) -> IntArray:
        """The passage of each row."""
        return self.phrases.passage_indices[self.features.candidate_indices]

    def get_fillers(self, rows: IntArray) -> list[ScoredCandidate]:
        """Return the pairs at the indices `rows`."""
        sentences = self.phrases.sentences
        return [
            ScoredCandidate(
                sentences.passages.passages[passage_index].document,
                self.phrases.candidates[self.features.candidate_indices[row]],
                sentences.roles[self.features.role_indices[row]],
                float(self.probabilities[row]),
            )
            for row, passage_index in zip(rows, self.passage_indices[rows], strict=True)
        ]


def label_pairs(
    phrases: ScoredPhrases, features: StackingFeatures, training_set: TrainingSet
) -> BoolArray:
    """Return whether the candidate of each row of `features` is annotated in that row's role."""
    labels = training_set.label_candidates(phrases.candidates)
    return labels[features.candidate_indices, features.role_indices]


class EntityStage(Stage[EntityInputs, ScoredPairs]):
    """Boosted trees, whose logit is blended with that of the phrase stage."""

    feature_set_: StackingFeatureSet = store_as("feature_set")
    semantic_classes_: list[str] = store_as("semantic_classes")
    classifier_: TreeEnsemble = store_as("classifier")
    blend_weight_: float = store_as("blend_weight")
    """The weight of the trees, from 0 to 1. It is low when there are few annotations."""

    def fit_predict(
        self, inputs: EntityInputs, training_set: TrainingSet, seed: int
    ) -> ScoredPairs:
        self.feature_set_ = STACKING_V1
        self.semantic_classes_ = [*SEMANTIC_CLASSES, PRONOUN_CLASS]
        features = self._extract_features(inputs)
        columns, increasing_columns = features.columns, features.increasing_columns
        labels = label_pairs(inputs.phrases, features, training_set)
        folds = training_set.folds[inputs.phrases.passage_indices[features.candidate_indices]]
        logits = np.zeros(len(labels))
        for fold in range(FOLD_COUNT):
            held_out = folds == fold
            trees = fit_trees(
                columns.select_rows(~held_out), labels[~held_out], increasing_columns, seed
            )
            logits[held_out] = trees.decision_function(columns.select_rows(held_out))
        self.classifier_ = fit_trees(columns, labels, increasing_columns, seed)
        self.blend_weight_ = float(labels.sum() / (labels.sum() + EQUAL_BLEND_GOLD_COUNT))
        return self._blend_logits(inputs.phrases, features, logits)

    def predict(self, inputs: EntityInputs, preprocessor: Preprocessor) -> ScoredPairs:
        features = self._extract_features(inputs)
        logits = self.classifier_.decision_function(features.columns)
        return self._blend_logits(inputs.phrases, features, logits)

    def _extract_features(self, inputs: EntityInputs) -> StackingFeatures:
        phrases = inputs.phrases
        return self.feature_set_.extract(
            StackingInputs(
                phrases.candidates,
                phrases.sentences.roles,
                phrases.sentence_rows,
                phrases.sentences.scores,
                phrases.probabilities,
                phrases.conditional_scores,
                inputs.matcher,
                self.semantic_classes_,
            )
        )

    def _blend_logits(
        self, phrases: ScoredPhrases, features: StackingFeatures, tree_logits: FloatArray
    ) -> ScoredPairs:
        phrase_logits, weight = logit(features.columns.get_column("phrase")), self.blend_weight_
        probabilities = sigmoid(weight * tree_logits + (1 - weight) * phrase_logits)
        relevance = phrases.sentences.passage_relevance
        return ScoredPairs(phrases, features, probabilities, relevance, {})
