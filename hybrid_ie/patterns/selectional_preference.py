"""Selectional preference: how compatible a phrase is with each role of a scenario.

Compatibility is a score from 0 to 1. It is estimated from the role's words and name classes, and
from the fillers of the scenario's examples.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple, Self

from hybrid_ie.nlp.morphology import stem_noun
from hybrid_ie.nlp.phrases import PRONOUN_CLASS, Phrase
from hybrid_ie.nlp.semantic_classes import UNKNOWN_CLASS, SemanticClasses
from hybrid_ie.patterns.seeds import Seed
from hybrid_ie.schema.scenario import NAME_CLASSES, Role, Scenario

TYPICAL = "typical"
"""The level of a role word, or of a word very similar to one."""
SIMILAR = "similar"
"""The level of a compatible word that is less similar to the role words."""
NAMES = "names"
"""The level of a compatible name that is not itself a role word."""
COMPATIBILITY_LEVELS = (TYPICAL, SIMILAR, NAMES)

ROLE_WORD_COMPATIBILITY = 1.0
NAME_CLASS_COMPATIBILITY = 0.9
MEASURE_COMPATIBILITY = 0.8
MIN_TYPICAL_COMPATIBILITY = 0.75
UNCLASSIFIED_NAME_COMPATIBILITY = 0.6
MIN_COMPATIBILITY = 0.5
"""The lowest score of a compatible filler, and the score where the scenario gives no evidence."""

MIN_SIMILARITY = 0.62
"""The cosine with a role word at which a word of any semantic class is compatible."""
MIN_SAME_CLASS_SIMILARITY = 0.25
"""The cosine with a role word at which a word of one of the role's classes is compatible."""
MIN_CLASS_FRACTION = 0.2
"""The fraction of a role's words that must have a semantic class, for the role to have it."""
NAME_CLASS_THRESHOLD = 0.3
"""A name among the role words is of UNKNOWN_CLASS unless some class scores above this."""

FILLER_CACHE_SIZE = 100_000

_UNINFORMATIVE_CLASSES = frozenset({"abstraction", "event", "object", UNKNOWN_CLASS})
_MEASURE_CLASSES = frozenset({"money", "time", "quantity"})


class FillerKey(NamedTuple):
    """The hashable properties of a phrase that determine its compatibility.

    Attributes:
        head_word: The head, in lowercase.
        modifier: The phrase's word before the head, in lowercase, or "" if there is none.
        semantic_class: The semantic class of the phrase.
        is_name: Whether the phrase is a proper name.
    """

    head_word: str
    modifier: str
    semantic_class: str
    is_name: bool

    @classmethod
    def from_phrase(cls, phrase: Phrase) -> Self:
        """Return the key of `phrase`."""
        modifier = phrase.sentence.lower[phrase.head - 1] if phrase.first < phrase.head else ""
        return cls(phrase.head_word, modifier, phrase.semantic_class, phrase.is_name)


class SelectionalPreference:
    """Scores the compatibility of fillers with the roles of a scenario.

    Args:
        scenario: Supplies each role's words and name classes.
        seeds: The fillers of the scenario's examples, which extend those words and classes.
        semantic_classes: Classifies words, and supplies their vectors.

    Attributes:
        roles: The role names, in the scenario's order.
        score_roles: A cached function that returns a filler's score for each of `roles`.
    """

    def __init__(
        self, scenario: Scenario, seeds: Sequence[Seed], semantic_classes: SemanticClasses
    ) -> None:
        self.roles = list(scenario.roles)
        self._profiles = [
            _RoleProfile(
                role, [seed.phrase for seed in seeds if seed.role == name], semantic_classes
            )
            for name, role in scenario.roles.items()
        ]
        self.score_roles = lru_cache(FILLER_CACHE_SIZE)(self._compute_scores)

    def score_role(self, filler: FillerKey, role: str) -> float:
        """Return the score of `filler` for `role`, or MIN_COMPATIBILITY for an undeclared role."""
        if role not in self.roles:
            return MIN_COMPATIBILITY
        return self.score_roles(filler)[self.roles.index(role)]

    def accepts_names(self, role: str) -> bool:
        """Return whether a name of unknown semantic class is compatible with `role`."""
        unclassified_name = FillerKey("", "", UNKNOWN_CLASS, is_name=True)
        return self.score_role(unclassified_name, role) >= MIN_COMPATIBILITY

    def _compute_scores(self, filler: FillerKey) -> tuple[float, ...]:
        return tuple(profile.score_filler(filler) for profile in self._profiles)


def get_compatibility_level(filler: FillerKey, score: float) -> str | None:
    """Return the level of `filler` in a role where it has `score`, or None if it is incompatible.

    The level is one of COMPATIBILITY_LEVELS, which a rule's `takes` may list.
    """
    if score < MIN_COMPATIBILITY:
        return None
    if filler.is_name and score < ROLE_WORD_COMPATIBILITY:
        return NAMES
    return TYPICAL if score >= MIN_TYPICAL_COMPATIBILITY else SIMILAR


def remove_compatibility_levels(filler_types: Iterable[str]) -> tuple[str, ...]:
    """Return a rule's `takes` without the levels, which are undefined without role words."""
    return tuple(name for name in filler_types if name not in COMPATIBILITY_LEVELS)


class _RoleProfile:
    """The words, semantic classes and word vectors of one role's known fillers."""

    def __init__(
        self, role: Role, example_fillers: Sequence[Phrase], semantic_classes: SemanticClasses
    ) -> None:
        self._semantic_classes = semantic_classes
        self._lexicon = semantic_classes.lexicon
        self._is_value_role = bool(role.kind)
        self._name_classes = set(role.names)
        self._measure_counts = Counter[str]()
        self._common_nouns: list[str] = []
        # (modifier, head stem) pairs, in which the modifier "" matches any.
        self._role_terms: set[tuple[str, str]] = set()
        self._add_role_words(role.words)
        self._add_example_fillers(example_fillers)

        noun_classes = map(semantic_classes.classify_noun, dict.fromkeys(self._common_nouns))
        class_counts = self._measure_counts + Counter(noun_classes)
        frequent_classes = {
            semantic_class
            for semantic_class, count in class_counts.items()
            if count >= MIN_CLASS_FRACTION * class_counts.total()
        }
        self._noun_classes = frequent_classes - _UNINFORMATIVE_CLASSES
        # A role whose words denote people also accepts people's names, with a lower score.
        self._implied_name_classes = frequent_classes.intersection(NAME_CLASSES)
        self._noun_vectors = self._lexicon.get_vectors(self._common_nouns)

    def score_filler(self, filler: FillerKey) -> float:
        """Return the compatibility of `filler` with this role, from 0 to 1."""
        if filler.semantic_class == PRONOUN_CLASS or self._is_value_role:
            return 0.0
        stem = stem_noun(filler.head_word)
        if ("", stem) in self._role_terms or (filler.modifier, stem) in self._role_terms:
            return ROLE_WORD_COMPATIBILITY
        if not (self._role_terms or self._measure_counts or self._name_classes):
            return MIN_COMPATIBILITY
        if filler.is_name:
            return self._score_name(filler.semantic_class)
        if filler.semantic_class in self._measure_counts:
            return MEASURE_COMPATIBILITY
        return self._score_common_noun(filler)

    def _add_role_words(self, terms: Iterable[str]) -> None:
        """Record each term, and sort it into amounts, names and single common nouns."""
        for term in filter(str.strip, terms):
            *modifiers, head_word = term.lower().replace("-", " ").split() or [term]
            self._role_terms.add((modifiers[-1] if modifiers else "", stem_noun(head_word)))
            if not head_word[0].isalpha():
                self._measure_counts["quantity" if head_word[0].isdigit() else "money"] += 1
            elif self._lexicon.get_spelling(head_word) != head_word and not term.islower():
                self._name_classes.add(self._classify_name(head_word))
            elif not modifiers:
                self._common_nouns.append(head_word)

    def _add_example_fillers(self, phrases: Iterable[Phrase]) -> None:
        for phrase in phrases:
            if phrase.is_name:
                self._name_classes.add(phrase.semantic_class)
            if phrase.semantic_class in _MEASURE_CLASSES:
                self._measure_counts[phrase.semantic_class] += 1
            elif not phrase.is_name and phrase.semantic_class != PRONOUN_CLASS:
                self._common_nouns.append(phrase.head_word)
                self._role_terms.add(("", stem_noun(phrase.head_word)))

    def _classify_name(self, word: str) -> str:
        class_scores = self._semantic_classes.score_name(word)
        best_class = max(class_scores, key=class_scores.__getitem__)
        return best_class if class_scores[best_class] > NAME_CLASS_THRESHOLD else UNKNOWN_CLASS

    def _score_name(self, name_class: str) -> float:
        if name_class in self._name_classes:
            return NAME_CLASS_COMPATIBILITY
        if name_class == UNKNOWN_CLASS and self._name_classes:
            return UNCLASSIFIED_NAME_COMPATIBILITY
        if name_class == UNKNOWN_CLASS and self._implied_name_classes:
            return MIN_COMPATIBILITY
        return MIN_COMPATIBILITY if name_class in self._implied_name_classes else 0.0

    def _score_common_noun(self, filler: FillerKey) -> float:
        """Map the highest cosine with a role word linearly onto MIN_COMPATIBILITY to 1."""
        head_vector = self._lexicon.get_vectors([filler.head_word])[0]
        cosine = float((self._noun_vectors @ head_vector).max(initial=0))
        is_same_class = filler.semantic_class in self._noun_classes
        min_cosine = MIN_SAME_CLASS_SIMILARITY if is_same_class else MIN_SIMILARITY
        if cosine < min_cosine:
            return 0.0
        score_range = 1 - MIN_COMPATIBILITY
        return MIN_COMPATIBILITY + score_range * (cosine - min_cosine) / (1 - min_cosine)
