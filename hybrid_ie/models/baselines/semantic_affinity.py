"""Semantic affinity with a relevant-sentence classifier (Patwardhan & Riloff 2007).

The annotated fillers stand in for the paper's dictionary of semantic classes.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from hybrid_ie.arrays import sum_by_group
from hybrid_ie.features.versions import SENTENCE_V1, SentenceFeatureSet
from hybrid_ie.ml.linear import LinearModel
from hybrid_ie.models.baselines.pattern_model import PatternModel
from hybrid_ie.models.evidence import EVENT_SENTENCE_LAYER
from hybrid_ie.models.fitted import store_as
from hybrid_ie.models.importance import ANY_ROLE_LABEL, FeatureImportance, list_top_words
from hybrid_ie.models.training_set import TrainingSet
from hybrid_ie.nlp.document import ParsedDocument
from hybrid_ie.patterns.rule import Rule
from hybrid_ie.predictions import ArgumentPrediction
lazy from hybrid_ie.ml.feature_matrix import FeatureMatrix
lazy from hybrid_ie.ml.solvers import make_svm_solver
lazy from hybrid_ie.models.baselines.pattern_statistics import CorpusPatterns

PATTERNS_PER_ROLE = 300
MIN_RELEVANCE_RATE = 0.5
MAX_SECONDARY_RELEVANCE = 0.8

SEED_PATTERN_COUNT = 20
SEED_RELEVANCE_EXPONENT = 4
SELF_TRAINING_ROUNDS = 3
SENTENCES_PER_ROUND = 100
SVM_COST = 0.05


class SemanticAffinityModel(PatternModel):
    """Primary patterns fire anywhere, and secondary ones in sentences classified as relevant."""

    sentence_feature_set_: SentenceFeatureSet = store_as("sentence_feature_set")
    sentence_classifier_: LinearModel = store_as("sentence_classifier")

    def _fit(self, training_set: TrainingSet) -> None:
        corpus = CorpusPatterns(training_set)
        rules: list[Rule] = []
        for role in corpus.role_matches:
            indices = role.pattern_indices
            role_counts = sum_by_group(role.pattern_rows, role.is_best_role, len(indices))
            affinity = role_counts / corpus.match_counts[indices] * np.log2(role_counts.clip(min=1))
            affinity[corpus.relevance_rates[indices] < MIN_RELEVANCE_RATE] = 0
            min_affinity = np.sort(affinity)[::-1][:PATTERNS_PER_ROLE].min(initial=np.inf)
            is_selected = (affinity >= min_affinity) & (affinity > 0)
            rules += corpus.build_rules(role, is_selected, affinity, MAX_SECONDARY_RELEVANCE)
        self.patterns_ = corpus.rank_rules(rules)
        self._fit_sentence_classifier(corpus, training_set)

    def list_feature_importances(self, top_k: int) -> Iterator[FeatureImportance]:
        yield from list_top_words("sentence", [ANY_ROLE_LABEL], self.sentence_classifier_, top_k)
        yield from super().list_feature_importances(top_k)

    def _fit_sentence_classifier(self, corpus: CorpusPatterns, training_set: TrainingSet) -> None:
        """Self-train from seed matches in relevant documents, against irrelevant documents."""
        self.sentence_feature_set_ = SENTENCE_V1
        matrix = FeatureMatrix(
            self.sentence_feature_set_.extract(words)
            for document in training_set.parsed_documents
            for words in document.sentence_words
        )
        seed_scores = corpus.rlogf * corpus.relevance_rates**SEED_RELEVANCE_EXPONENT
        seed_indices = np.argsort(-seed_scores, kind="stable")[:SEED_PATTERN_COUNT]
        is_seed_match = np.isin(corpus.matches.pattern_indices, seed_indices)
        is_in_relevant = training_set.is_relevant[training_set.document_index_by_sentence]
        is_positive = np.zeros(len(is_in_relevant), bool)
        is_positive[corpus.matches.sentence_indices[is_seed_match]] = True
        is_positive &= is_in_relevant
        negative_rows = np.random.default_rng(self.seed).permutation(
            np.flatnonzero(~is_in_relevant)
        )
        for _ in range(SELF_TRAINING_ROUNDS + 1):
            sample_mask = is_positive.copy()
            sample_mask[negative_rows[: is_positive.sum()]] = True
            self.sentence_classifier_, scores = matrix.fit_and_score(
                is_positive[:, None], make_svm_solver(SVM_COST, self.seed), sample_mask
            )
            new_rows = np.flatnonzero(is_in_relevant & ~is_positive & (scores[:, 0] > 0))
            is_positive[new_rows[np.argsort(-scores[new_rows, 0])[:SENTENCES_PER_ROUND]]] = True

    def _accept_secondary_arguments(
        self, document: ParsedDocument, arguments: Sequence[ArgumentPrediction]
    ) -> list[ArgumentPrediction]:
        scores = self.sentence_classifier_.decision_function(
            self.sentence_feature_set_.extract(document.sentence_words[argument.sentence.index])
            for argument in arguments
        )
        return [
            replace(
                argument,
                evidence=replace(argument.evidence, layer=EVENT_SENTENCE_LAYER),
            )
            for argument, score in zip(arguments, scores[:, 0], strict=True)
            if score > 0
        ]
