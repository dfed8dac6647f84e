"""Estimation of document relevance in co-training, from rule matches and from words.

Unless stated otherwise, every array in this module has shape (document_count,).
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hybrid_ie.arrays import FloatArray, standardize, sum_by_group
from hybrid_ie.induction.bootstrapping.bag_of_words import average_by_topic
from hybrid_ie.induction.bootstrapping.corpus import IndexedCorpus
from hybrid_ie.induction.bootstrapping.rounds import BootstrapTask
from hybrid_ie.induction.ranking import RELEVANCE_THRESHOLD
from hybrid_ie.induction.role_rules import RoleInduction
from hybrid_ie.ml.calibration import fit_calibrator
from hybrid_ie.patterns.rule import Rule

MAX_PHRASE_CONFIDENCE = 0.9
"""The cap on one phrase's confidence in a noisy-OR, so that no single phrase is conclusive."""

# One seed match gives a document of typical length a relevance of at most 0.5. It counts for more
# in a short document, and in a corpus where the seeds match few documents. Lengths are in matches.
TYPICAL_DOCUMENT_LENGTH = 40
MAX_SHORT_DOCUMENT_WEIGHT = 3
MIN_SEEDED_DOCUMENTS = 10
RARE_EVENT_WEIGHT = 2

LENGTH_SMOOTHING = 30
"""Added to a document's length where evidence is normalized by it."""

RIVAL_PRIOR_WEIGHT = 0.4
"""The weight of the rival score in the prior, relative to 1 for similarity to the scenario."""
MIN_PRIOR_WEIGHT_WITH_RIVALS = 0.6
"""Rivals that the user declares keep the prior in effect even if most documents are relevant."""
MAJORITY_FRACTION = 0.5
"""The fraction of relevant documents at which the rarity of the event reaches 0."""
RARE_EVENT_PATTERN_DISCOUNT = 0.7
"""The pattern score's weight, relative to the word score, is 1 − this discount × rarity."""

MAX_RIVAL_TOPIC_RATIO = 0.3
"""A topic is a rival if its mean seed relevance is below this fraction of the best topic's."""
DECLARED_RIVAL_WEIGHT = 2
"""The weight of a declared rival's seed relevance, relative to 1 for the scenario's."""

_EPSILON = 1e-9


class RelevanceEstimate(NamedTuple):
    """Two estimates of each document's relevance, from 0 to 1.

    Attributes:
        from_words: The word model's estimate, against which the next round's rules are induced.
        combined: The estimate from both words and rules, which is reported to the user.
    """

    from_words: FloatArray
    combined: FloatArray


class RelevanceEstimator:
    """Estimates which documents are relevant, given the rules that have been learned so far.

    Fillers are scored with the user's original role words. Learned role words make rules match
    more fillers, but do not make documents relevant.

    Attributes:
        initial_relevance: The relevance according to the seed rules and the prior.
        rival_scores: How strongly each document belongs to a rival, from 0 to 1.
    """

    def __init__(self, task: BootstrapTask) -> None:
        self._corpus = task.corpus
        self._induction = task.induction
        seed_rules = task.induction.build_seed_rules(task.reviewed_rules)
        seed_evidence = _compute_evidence(task.corpus, task.induction, seed_rules)
        self._seed_relevance = _compute_seed_relevance(task.corpus, seed_evidence)
        self.rival_scores = _compute_rival_scores(task, self._seed_relevance)
        # Rarity is 1 if the seeds match no document, and 0 if they match most documents.
        self._rarity = max(1 - self._seed_relevance.mean() / MAJORITY_FRACTION, 0)
        self._prior_scores = self._compute_prior_scores(has_declared_rivals=bool(task.rivals))
        self.initial_relevance = self._calibrate_scores(
            _compute_pattern_scores(task.corpus, seed_evidence) + self._prior_scores
        )

    def estimate_relevance(self, rules: Sequence[Rule]) -> RelevanceEstimate:
        """Label the documents with `rules`, train the word model on them, and combine the two.

        The word model learns from the rules, and the next rules are induced from the word model's
        held-out scores, so that neither view confirms its own errors.
        """
        evidence = _compute_evidence(self._corpus, self._induction, rules)
        pattern_scores = _compute_pattern_scores(self._corpus, evidence)
        training_relevance = self._calibrate_scores(pattern_scores + self._prior_scores)
        held_out_scores = self._corpus.word_model.cross_validate_scores(training_relevance)
        word_scores = standardize(held_out_scores) + self._prior_scores
        pattern_weight = 1 - RARE_EVENT_PATTERN_DISCOUNT * self._rarity
        return RelevanceEstimate(
            from_words=self._calibrate_scores(word_scores),
            combined=self._calibrate_scores(word_scores + pattern_weight * pattern_scores),
        )

    def _compute_prior_scores(self, *, has_declared_rivals: bool) -> FloatArray:
        """Return a score that favors documents with the scenario's words and penalizes rivals."""
        similarities = self._corpus.word_model.compute_scenario_similarity(self._induction.scenario)
        scores = standardize(similarities) - RIVAL_PRIOR_WEIGHT * standardize(self.rival_scores)
        # If most documents are on the topic, neither its words nor its rivals distinguish them.
        weight = self._rarity
        if has_declared_rivals:
            weight = max(weight, MIN_PRIOR_WEIGHT_WITH_RIVALS)
        return np.asarray(scores * weight)

    def _calibrate_scores(self, scores: FloatArray) -> FloatArray:
        """Convert `scores` to relevance by Platt scaling against the seed rules' decisions.

        The total relevance thus stays near the number of documents that the seeds found, and
        cannot grow from round to round.
        """
        is_seed_document = self._seed_relevance > RELEVANCE_THRESHOLD
        calibrator = fit_calibrator(is_seed_document[:, None], scores[:, None])
        return self._corpus.apply_labels(calibrator.predict_proba(scores[:, None])[:, 0])


def _compute_evidence(
    corpus: IndexedCorpus, induction: RoleInduction, rules: Sequence[Rule]
) -> FloatArray:
    """Return −log of the probability that everything that `rules` extract from a document is wrong.

    A phrase counts once, with the confidence of its best match. That confidence is multiplied by
    the squared similarity between the match's trigger and the scenario's.
    """
    matches = corpus.match_table
    match_confidences = np.zeros(len(matches))
    for role_matches, role_confidences in induction.compute_match_confidences(rules):
        match_indices = role_matches.match_indices
        pattern_indices = matches.pattern_indices[match_indices]
        similarities = induction.trigger_similarities[pattern_indices].clip(0, 1)
        match_confidences[match_indices] = np.maximum(
            match_confidences[match_indices], role_confidences * similarities**2
        )
    _, first_matches, phrase_of_match = np.unique(
        matches.phrase_indices, return_index=True, return_inverse=True
    )
    phrase_confidences = np.zeros(len(first_matches))
    np.maximum.at(phrase_confidences, phrase_of_match, match_confidences)
    phrase_evidence = -np.log1p(-phrase_confidences.clip(max=MAX_PHRASE_CONFIDENCE))
    document_of_phrase = matches.document_indices[first_matches]
    return sum_by_group(document_of_phrase, phrase_evidence, len(corpus.documents))


def _compute_seed_relevance(corpus: IndexedCorpus, seed_evidence: FloatArray) -> FloatArray:
    """Convert the seed rules' evidence to relevance, boosting short documents and rare events."""
    length_ratios = TYPICAL_DOCUMENT_LENGTH / (corpus.document_lengths + 1)
    evidence = seed_evidence * np.sqrt(length_ratios).clip(1, MAX_SHORT_DOCUMENT_WEIGHT)
    threshold_evidence = -np.log(1 - RELEVANCE_THRESHOLD)
    if (evidence > threshold_evidence).sum() < MIN_SEEDED_DOCUMENTS:
        evidence = RARE_EVENT_WEIGHT * evidence
    return corpus.apply_labels(1 - np.exp(-evidence))


def _compute_pattern_scores(corpus: IndexedCorpus, evidence: FloatArray) -> FloatArray:
    """Return standardized scores from `evidence`, damped and normalized by document length."""
    smoothed_lengths = corpus.document_lengths + LENGTH_SMOOTHING
    return standardize(np.sqrt(evidence / np.sqrt(smoothed_lengths)))


def _compute_rival_scores(task: BootstrapTask, seed_relevance: FloatArray) -> FloatArray:
    """Return how strongly each document belongs to a rival topic or a declared rival, up to 1."""
    corpus = task.corpus
    topic_indices = corpus.word_model.cluster_documents()
    topic_relevance = average_by_topic(topic_indices, seed_relevance)
    max_rival_relevance = MAX_RIVAL_TOPIC_RATIO * topic_relevance.max() + _EPSILON
    topic_rival_scores = (1 - topic_relevance / max_rival_relevance).clip(min=0)
    rival_scores = topic_rival_scores[topic_indices]
    for rival in task.build_rival_inductions():
        rival_evidence = _compute_evidence(corpus, rival, rival.build_seed_rules())
        rival_relevance = _compute_seed_relevance(corpus, rival_evidence)
        declared_scores = (DECLARED_RIVAL_WEIGHT * rival_relevance - seed_relevance).clip(0, 1)
        rival_scores = np.maximum(rival_scores, declared_scores)
    return np.asarray(rival_scores)
