"""All that differs between fitting a cascade and predicting with it.

`CascadeModel` connects its stages once. A mode decides which method of a stage is called, and
which rows go on from each stage to the next.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import batched
from typing import Protocol

import numpy as np

from hybrid_ie.arrays import IntArray
from hybrid_ie.features.passages import Passage, split_passages
from hybrid_ie.models.protocols import MIN_CANDIDATE_CONFIDENCE
from hybrid_ie.models.pruning import (
    PruningThresholds,
    compute_pruning_scores,
    compute_pruning_threshold,
    fit_pruning_thresholds,
)
from hybrid_ie.models.stages.base import Stage
from hybrid_ie.models.stages.document import ScoredPassages
from hybrid_ie.models.stages.entity import ScoredPairs, label_pairs
from hybrid_ie.models.stages.phrase import ScoredPhrases
from hybrid_ie.models.stages.sentence import ScoredSentences
from hybrid_ie.models.training_set import TrainingSet
from hybrid_ie.nlp.document import ParsedDocument
from hybrid_ie.nlp.preprocessor import Preprocessor

PASSAGE_BATCH_SIZE = 100
MAX_TRAINING_RECALL_LOSS = 0.02
"""The fraction of gold arguments whose sentences may score too low to be parsed in training."""


class CascadeMode(Protocol):
    """How to run the stages. Arguments below `min_confidence` are not reported."""

    min_confidence: float

    def run_stage[Inputs, Outputs](self, stage: Stage[Inputs, Outputs], inputs: Inputs) -> Outputs:
        """Return the outputs of `stage` for `inputs`."""

    def batch_passages(self, documents: Sequence[ParsedDocument]) -> Iterable[Sequence[Passage]]:
        """Return the passages of `documents`, in batches that go through the stages together."""

    def select_passages(self, passages: ScoredPassages) -> IntArray:
        """Return the indices of the passages whose sentences are scored."""

    def select_sentences(self, sentences: ScoredSentences) -> IntArray:
        """Return the rows of the sentences that are parsed."""

    def select_phrases(self, phrases: ScoredPhrases) -> ScoredPhrases:
        """Return the candidates that go to the entity stage."""

    def select_pairs(self, pairs: ScoredPairs) -> IntArray:
        """Return the rows of the (candidate, role) pairs that go to the attribute stage."""


class PredictionMode:
    """Calls `predict`, and prunes as early as the thresholds allow."""

    def __init__(
        self, preprocessor: Preprocessor, pruning: PruningThresholds, min_confidence: float
    ) -> None:
        self._preprocessor, self._pruning = preprocessor, pruning
        self.min_confidence = min_confidence

    def run_stage[Inputs, Outputs](self, stage: Stage[Inputs, Outputs], inputs: Inputs) -> Outputs:
        return stage.predict(inputs, self._preprocessor)

    def batch_passages(self, documents: Sequence[ParsedDocument]) -> Iterable[Sequence[Passage]]:
        return batched(split_passages(documents), PASSAGE_BATCH_SIZE, strict=False)

    def select_passages(self, passages: ScoredPassages) -> IntArray:
        return np.flatnonzero(passages.probabilities >= self._pruning.document)

    def select_sentences(self, sentences: ScoredSentences) -> IntArray:
        return np.flatnonzero(self._pruning.select_sentences(sentences))

    def select_phrases(self, phrases: ScoredPhrases) -> ScoredPhrases:
        return phrases

    def select_pairs(self, pairs: ScoredPairs) -> IntArray:
        return np.flatnonzero(pairs.probabilities >= self.min_confidence)


class TrainingMode:
    """Calls `fit_predict` on one batch, in which passage i is document i of the training set.

    The pruning thresholds depend on the phrase stage, so they are fitted and applied after it.

    Args:
        training_set: The documents to fit on.
        seed: The seed of every stage.
        progress_steps: Advanced once for each stage.

    Attributes:
        pruning_: The thresholds that `select_phrases` fitted.
    """

    min_confidence = MIN_CANDIDATE_CONFIDENCE

    def __init__(self, training_set: TrainingSet, seed: int, progress_steps: Iterator[int]) -> None:
        self._training_set, self._seed, self._progress_steps = training_set, seed, progress_steps

    def run_stage[Inputs, Outputs](self, stage: Stage[Inputs, Outputs], inputs: Inputs) -> Outputs:
        next(self._progress_steps, None)
        return stage.fit_predict(inputs, self._training_set, self._seed)

    def batch_passages(self, documents: Sequence[ParsedDocument]) -> Iterable[Sequence[Passage]]:
        return [list(map(Passage, documents))]

    def select_passages(self, passages: ScoredPassages) -> IntArray:
        return np.arange(len(passages.passages))

    def select_sentences(self, sentences: ScoredSentences) -> IntArray:
        scores, training_set = compute_pruning_scores(sentences), self._training_set
        gold_scores = [scores[rows].max() for _, rows in training_set.aligned_arguments]
        threshold = compute_pruning_threshold(gold_scores, MAX_TRAINING_RECALL_LOSS)
        is_annotated = training_set.is_annotated[sentences.scores.passage_indices]
        return np.flatnonzero(is_annotated & (scores >= threshold))

    def select_phrases(self, phrases: ScoredPhrases) -> ScoredPhrases:
        self.pruning_ = fit_pruning_thresholds(phrases, self._training_set)
        sentences, passage_indices = phrases.sentences, phrases.passage_indices
        is_selected = (
            (compute_pruning_scores(sentences)[phrases.sentence_rows] >= self.pruning_.sentence)
            & (sentences.passages.probabilities[passage_indices] >= self.pruning_.document)
            & self._training_set.meta_training_mask[passage_indices]
        )
        return phrases.select_rows(np.flatnonzero(is_selected))

    def select_pairs(self, pairs: ScoredPairs) -> IntArray:
        is_gold = label_pairs(pairs.phrases, pairs.features, self._training_set)
        return np.flatnonzero(is_gold | (pairs.probabilities >= self.min_confidence))
