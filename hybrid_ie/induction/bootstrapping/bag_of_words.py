"""A TF-IDF model of a corpus, which scores and clusters documents independently of patterns."""

import warnings
from collections.abc import Sequence

import numpy as np
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

from hybrid_ie.arrays import FloatArray, IntArray
from hybrid_ie.induction.ranking import RELEVANCE_THRESHOLD
from hybrid_ie.ml.folds import FOLD_COUNT
from hybrid_ie.ml.solvers import make_logistic_solver
from hybrid_ie.nlp.document import WORD_REGEX
from hybrid_ie.nlp.morphology import stem_verb
from hybrid_ie.schema.examples import Example
from hybrid_ie.schema.scenario import Scenario

MIN_DOCUMENT_FREQUENCY = 2
"""A stem that occurs in fewer documents is ignored, unless the corpus is small."""
MAX_SMALL_CORPUS_SIZE = 100

MIN_TRAINING_MARGIN = 0.15
"""A document whose relevance is within this margin of the threshold is not trained on."""
INVERSE_REGULARIZATION = 3

DOCUMENTS_PER_TOPIC = 40
MAX_TOPIC_COUNT = 30
SVD_COMPONENT_COUNT = 60
KMEANS_RESTART_COUNT = 2


class BagOfWordsModel:
    """The TF-IDF vectors of the word stems in `texts`, which hold one document each.

    Attributes:
        matrix: A sparse matrix of shape (document_count, stem_count), with rows of unit length.
    """

    def __init__(self, texts: Sequence[str]) -> None:
        min_frequency = MIN_DOCUMENT_FREQUENCY if len(texts) > MAX_SMALL_CORPUS_SIZE else 1
        self._vectorizer = TfidfVectorizer(
            analyzer=_extract_stems, sublinear_tf=True, min_df=min_frequency
        )
        self.matrix = self._vectorizer.fit_transform(texts)

    def compute_scenario_similarity(self, scenario: Scenario) -> FloatArray:
        """Return each document's cosine to the role words, triggers and examples of `scenario`."""
        query_parts = [word for role in scenario.roles.values() for word in role.words]
        for event_type in scenario.events.values():
            query_parts += event_type.triggers
            query_parts += [Example.parse(example).text for example in event_type.examples]
        query_vector = self._vectorizer.transform([" ".join(query_parts)])
        return np.asarray((self.matrix @ query_vector.T).toarray().ravel())

    def cross_validate_scores(self, relevance: FloatArray) -> FloatArray:
        """Return each document's score from a logistic regression trained on the other folds.

        Args:
            relevance: Shape (document_count,). The training targets, from 0 to 1.

        Returns:
            Shape (document_count,). Log odds, centered on the model's mean over the corpus. They
            are 0 in a fold whose training documents do not include both classes.
        """
        fold_indices = np.arange(len(relevance)) % FOLD_COUNT
        is_relevant = relevance > RELEVANCE_THRESHOLD
        is_confident = np.abs(relevance - RELEVANCE_THRESHOLD) > MIN_TRAINING_MARGIN
        held_out_scores = np.zeros(len(relevance))
        for fold_index in range(FOLD_COUNT):
            is_held_out = fold_indices == fold_index
            is_training = is_confident & ~is_held_out
            labels = is_relevant[is_training]
            if labels.all() or not labels.any():
                continue
            positive_rate = labels.mean()
            positive_weight = (1 - positive_rate) / positive_rate  # Balances the two classes.
            solver = make_logistic_solver(INVERSE_REGULARIZATION, positive_weight)
            coefficients, _ = solver(self.matrix[is_training], labels)
            scores = self.matrix @ coefficients
            held_out_scores[is_held_out] = (scores - scores.mean())[is_held_out]
        return held_out_scores

    def cluster_documents(self) -> IntArray:
        """Return each document's topic index, from k-means on a truncated SVD of `matrix`.

        A corpus with too few documents or stems to cluster has the single topic 0.
        """
        document_count, stem_count = self.matrix.shape
        topic_count = min(document_count // DOCUMENTS_PER_TOPIC, MAX_TOPIC_COUNT)
        if topic_count <= 1 or stem_count <= SVD_COMPONENT_COUNT:
            return np.zeros(document_count, np.int64)
        svd = TruncatedSVD(SVD_COMPONENT_COUNT, random_state=0)
        embeddings = normalize(svd.fit_transform(self.matrix))
        kmeans = KMeans(topic_count, n_init=KMEANS_RESTART_COUNT, random_state=0)
        with warnings.catch_warnings():
            # A corpus of duplicates can have fewer distinct points than topics.
            warnings.simplefilter("ignore", ConvergenceWarning)
            return np.asarray(kmeans.fit_predict(embeddings), np.int64)


def average_by_topic(topic_indices: IntArray, document_values: FloatArray) -> FloatArray:
    """Return each topic's mean of `document_values`, shape (topic_count,); 0 for an empty topic."""
    topic_sizes = np.bincount(topic_indices).clip(min=1)
    return np.asarray(np.bincount(topic_indices, document_values) / topic_sizes)


def _extract_stems(text: str) -> list[str]:
    return list(map(stem_verb, WORD_REGEX.findall(text.lower())))
