"""Assign words to general semantic classes, by generalizing from seed words with word vectors."""

import tomllib
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from hybrid_ie.nlp.lexicon import Lexicon, Vectors

SEED_WORDS_PATH = Path(__file__).parent / "english/semantic_classes.toml"

_SEED_WORDS = tomllib.loads(SEED_WORDS_PATH.read_text(encoding="utf-8"))
_CACHE_SIZE = 50_000
_MIN_CLASS_SCORE = 0.1
"""The score that a word's best class must exceed, or else the word's class is unknown."""

UNKNOWN_CLASS = "unknown"

NOUN_CLASSES = (
    "person", "organization", "place", "facility", "vehicle", "weapon", "technology",
    "information", "money", "time", "quantity", "substance", "object", "organism", "disease",
    "body", "event", "abstraction",
)  # fmt: skip
PROPER_NAME_CLASSES = ("person", "organization", "place", "technology", "nationality", "time")

SEMANTIC_CLASSES = (*NOUN_CLASSES, "nationality", UNKNOWN_CLASS)
"""Every class. Stored models index their feature columns in this order, so it must not change."""


class SemanticClasses:
    """Classifiers of lowercase words, one for common nouns and one for proper names.

    Attributes:
        lexicon: The source of the word vectors.
        classify_noun: A cached function that returns the class of a common noun, or UNKNOWN_CLASS.
        score_name: A cached function that returns a word's score for each class of proper names,
            by class: about 1 for a typical member and 0 for others. Do not modify its result.
    """

    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = lexicon
        noun_classifier = _WordClassifier(lexicon, NOUN_CLASSES, _SEED_WORDS["nouns"])
        name_classifier = _WordClassifier(lexicon, PROPER_NAME_CLASSES, _SEED_WORDS["names"])
        self.classify_noun = lru_cache(_CACHE_SIZE)(noun_classifier.classify_word)
        self.score_name = lru_cache(_CACHE_SIZE)(name_classifier.score_word)


class _WordClassifier:
    """Ridge regression from a word's vector to its class, fast enough to fit on construction.

    Args:
        lexicon: The source of the word vectors.
        class_names: The classes. The earlier one wins a tie, or a word that is listed under both.
        seed_words: The training words of each class, separated by whitespace, by class name.
            Neither the order of its classes nor that of their words affects any score.
    """

    def __init__(
        self, lexicon: Lexicon, class_names: Sequence[str], seed_words: Mapping[str, str]
    ) -> None:
        self._lexicon = lexicon
        self._class_names = class_names
        self._class_by_seed_word: dict[str, str] = {}
        for class_name in class_names:
            # Sorting fixes the order of summation, on which floating-point rounding depends.
            for word in sorted(seed_words[class_name].split()):
                self._class_by_seed_word.setdefault(word, class_name)
        vectors = lexicon.get_vectors(self._class_by_seed_word)
        one_hot_targets = np.equal.outer(list(self._class_by_seed_word.values()), class_names)
        # The normal equations, with an L2 penalty of 1. The weights are (dimensions, classes).
        regularized_gram = vectors.T @ vectors + np.eye(vectors.shape[1])
        weights = np.linalg.solve(regularized_gram, vectors.T @ one_hot_targets)
        self._weights: Vectors = weights.astype(np.float32)

    def score_word(self, word: str) -> dict[str, float]:
        """Return the score of `word` for each class, by class name."""
        scores = self._lexicon.get_vectors([word])[0] @ self._weights
        return dict(zip(self._class_names, scores.tolist(), strict=True))

    def classify_word(self, word: str) -> str:
        """Return the listed class of a seed word, or else the best class or UNKNOWN_CLASS."""
        if word in self._class_by_seed_word:
            return self._class_by_seed_word[word]
        scores = self.score_word(word)
        best_class = max(scores, key=scores.__getitem__)
        return best_class if scores[best_class] > _MIN_CLASS_SCORE else UNKNOWN_CLASS
