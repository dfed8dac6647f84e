"""The thresholds below which a cascade stops reading a document or leaves a sentence unparsed."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain

import msgspec
import numpy as np

from hybrid_ie.arrays import BoolArray, FloatArray
from hybrid_ie.models.stages.phrase import ScoredPhrases
from hybrid_ie.models.stages.sentence import ScoredSentences
from hybrid_ie.models.training_set import TrainingSet

MAX_DOCUMENT_RECALL_LOSS = 0.005
MAX_SENTENCE_RECALL_LOSS = 0.035
MAX_ROLE_RECALL_LOSS = 0.25
"""The sentence threshold's limit for any one role, so that the loss is not all in a rare one."""
MIN_RECALLED_PROBABILITY = 0.3
"""Recall loss counts only the gold arguments to which the phrase stage gives this much."""
MIN_TAIL_COUNT = 5

TYPICAL_SENTENCE_WORDS = 20
MAX_LENGTH_BONUS = 2


class PruningThresholds(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The minimum probability of a passage, and the minimum pruning score of a sentence."""

    document: float
    sentence: float

    def select_sentences(self, sentences: ScoredSentences) -> BoolArray:
        """Return whether each sentence is worth parsing.

        A short sentence gets a bonus: it has few words to raise its score, and is cheap to parse.
        """
        word_counts = np.array(
            [len(document.sentence_words[index]) for document, index in sentences.positions]
        )
        bonus = (TYPICAL_SENTENCE_WORDS / word_counts.clip(min=1)).clip(1, MAX_LENGTH_BONUS)
        return np.asarray(compute_pruning_scores(sentences) * bonus >= self.sentence)


def compute_pruning_scores(sentences: ScoredSentences) -> FloatArray:
    """Return P(event sentence) × √P(relevant passage) for each sentence."""
    scores = sentences.scores
    return np.asarray(scores.probabilities[:, 0] * np.sqrt(scores.relevance))


def compute_pruning_threshold(gold_scores: Sequence[float], max_recall_loss: float) -> float:
    """Return the `max_recall_loss` quantile of `gold_scores`, or 0.0 if it is empty.

    A quantile with fewer than MIN_TAIL_COUNT scores below it is scaled down in proportion.
    """
    if not gold_scores:
        return 0.0
    tail_count = len(gold_scores) * max_recall_loss
    return float(np.quantile(gold_scores, max_recall_loss)) * min(1, tail_count / MIN_TAIL_COUNT)


def fit_pruning_thresholds(phrases: ScoredPhrases, training_set: TrainingSet) -> PruningThresholds:
    """Return the highest thresholds within the recall limits, from out-of-fold `phrases`."""
    labels = training_set.label_candidates(phrases.candidates)
    is_recalled = (labels & (phrases.probabilities >= MIN_RECALLED_PROBABILITY)).any(axis=1)
    candidate_by_head = {
        (phrases.candidates[index].phrase.sentence, phrases.candidates[index].phrase.head): index
        for index in np.flatnonzero(is_recalled).tolist()
    }
    sentence_scores = compute_pruning_scores(phrases.sentences)[phrases.sentence_rows]
    passage_scores = phrases.sentences.passages.probabilities[phrases.passage_indices]
    document_scores = []
    scores_by_role: dict[str, list[float]] = defaultdict(list)
    for gold, _ in training_set.aligned_arguments:
        heads = ((span.sentence, span.head) for span in gold.spans)
        if indices := [candidate_by_head[head] for head in heads if head in candidate_by_head]:
            document_scores.append(passage_scores[indices[0]])
            scores_by_role[gold.role].append(sentence_scores[indices].max())
    all_scores = list(chain.from_iterable(scores_by_role.values()))
    sentence_thresholds = [
        compute_pruning_threshold(all_scores, MAX_SENTENCE_RECALL_LOSS),
        *(
            compute_pruning_threshold(scores, MAX_ROLE_RECALL_LOSS)
            for scores in scores_by_role.values()
        ),
    ]
    document_threshold = compute_pruning_threshold(document_scores, MAX_DOCUMENT_RECALL_LOSS)
    return PruningThresholds(document_threshold, min(sentence_thresholds))
