"""A keyword test that finds, without parsing, the sentences in which a rule could match."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from hybrid_ie.nlp.document import ParsedDocument
from hybrid_ie.nlp.english.pattern_words import OPTIONAL_PATTERN_WORDS
from hybrid_ie.nlp.morphology import stem_noun, stem_verb
from hybrid_ie.patterns.notation import get_stems
from hybrid_ie.patterns.rule import Rule

WORD_CACHE_SIZE = 100_000

_WORD_REGEX = re.compile(r"[^\W\d_]+")


class KeywordPrefilter:
    """Selects the sentences that contain every keyword of at least one rule's pattern.

    It has no false negatives, because a pattern cannot match unless all its words are present.
    """

    def __init__(self, rules: Iterable[Rule]) -> None:
        # For each pattern's first stem, the other keywords that the pattern requires.
        self._keyword_sets_by_stem: dict[str, set[frozenset[str]]] = defaultdict(set)
        for rule in rules:
            first_stem, *other_stems = get_stems(rule.pattern.id)
            # Particles, prepositions and "to" are spelled the same in the id and the sentence.
            literal_words = [
                word
                for word in rule.pattern.id.split()
                if word.isalpha() and word not in OPTIONAL_PATTERN_WORDS and word != first_stem
            ]
            self._keyword_sets_by_stem[first_stem].add(frozenset([*other_stems, *literal_words]))

    def select_sentences(self, document: ParsedDocument) -> list[int]:
        """Return the indices of the sentences of `document` in which some rule could match."""
        if not self._keyword_sets_by_stem:
            return []
        text = document.lowercase_text
        return [
            index
            for index, (start, end) in enumerate(document.sentence_bounds)
            if self._has_keywords(_WORD_REGEX.findall(text, start, end))
        ]

    def _has_keywords(self, words: list[str]) -> bool:
        word_forms = frozenset().union(*map(_get_word_forms, words))
        return any(
            keywords <= word_forms
            for stem in word_forms
            if stem in self._keyword_sets_by_stem
            for keywords in self._keyword_sets_by_stem[stem]
        )


@lru_cache(WORD_CACHE_SIZE)
def _get_word_forms(word: str) -> frozenset[str]:
    """Return `word` with its stems as a verb and as a noun, since its POS tag is not known."""
    return frozenset({word, stem_verb(word), stem_noun(word)})
