"""The sparse features of a candidate filler.

Models store the feature strings, so their spelling and order must not change. In those strings
"kind" is the result of `format_filler_class`, and "a+b" is the conjunction of features a and b.
"""

import re
from collections.abc import Iterable
from functools import lru_cache

from hybrid_ie.features.candidates import Candidate
from hybrid_ie.nlp.grammar import get_ancestors
from hybrid_ie.nlp.morphology import stem_noun, stem_verb
from hybrid_ie.nlp.negation import is_negated, is_negative_phrase
from hybrid_ie.nlp.phrases import Phrase
from hybrid_ie.nlp.sentence import Sentence
from hybrid_ie.patterns.frames import get_frame
from hybrid_ie.patterns.generator import PatternMatch

PATTERN_PREFIX = "pattern:"
HEAD_PREFIX = "head:"

CONTEXT_WINDOW_TOKENS = 4
MAX_TEXT_WORDS = 3
"""The number of a phrase's final words in its "text:" feature."""
SUFFIX_LENGTH = 3
MAX_PATH_ANCESTORS = 2
"""The number of nearest ancestors whose dependency path is a feature."""
MAX_WORD_SHAPE_LENGTH = 12
WORD_SHAPE_CACHE_SIZE = 50_000

_POSTMODIFIER_DEPS = ("prep", "appos", "acl", "relcl", "conj")
_CLAUSE_DEPS = ("nsubj", "nsubjpass", "dobj", "aux", "neg", "mark")


def extract_tier_phrase_features(candidate: Candidate) -> list[str]:
    """Return the distinct lexical, pattern and semantic features of the TIER system.

    They are those of Huang & Riloff 2011, section 3.2.
    """
    phrase, matches = candidate
    sentence, words = phrase.sentence, phrase.sentence.lower
    left_context = words[max(phrase.first - CONTEXT_WINDOW_TOKENS, 0) : phrase.first]
    right_context = words[phrase.last + 1 : phrase.last + 1 + CONTEXT_WINDOW_TOKENS]
    features = [
        HEAD_PREFIX + phrase.head_word,
        f"class:{phrase.semantic_class}",
        f"entity:{sentence.get_entity_label(phrase.head)}",
        *[f"modifier:{word}" for word in words[phrase.first : phrase.head]],
        *[f"left:{word}" for word in left_context],
        *[f"right:{word}" for word in right_context],
        *[PATTERN_PREFIX + match.pattern_id for match in matches],
    ]
    return list(dict.fromkeys(features))


def extract_phrase_features(candidate: Candidate) -> list[str]:
    """Return TIER's features, followed by those of the phrase's form and dependency context.

    Many of the latter also occur in conjunction with the phrase's class. No feature is repeated.
    """
    phrase, matches = candidate
    sentence, head = phrase.sentence, phrase.head
    filler_class = format_filler_class(phrase)
    features = [
        *extract_tier_phrase_features(candidate),
        *_extract_lexical_features(phrase, filler_class),
        *_extract_frame_features(sentence, matches, filler_class),
        *_extract_child_features(sentence, head, filler_class),
        *_extract_ancestor_features(sentence, head, filler_class),
        *_extract_clause_features(phrase),
    ]
    if is_negative_phrase(sentence, head) or is_negative_phrase(sentence, sentence.heads[head]):
        features.append("nothing")
    return list(dict.fromkeys(features))


def format_filler_class(phrase: Phrase) -> str:
    """Return the semantic class of `phrase`, with "*" appended if the phrase is a name."""
    return f"{phrase.semantic_class}*" if phrase.is_name else phrase.semantic_class


def find_governing_verb(phrase: Phrase) -> int | None:
    """Return the token index of the nearest verb among the ancestors of `phrase`, or None."""
    tags = phrase.sentence.tags
    ancestors = get_ancestors(phrase.sentence, phrase.head)
    return next((token for _, token in ancestors if tags[token].startswith("VB")), None)


def _extract_lexical_features(phrase: Phrase, filler_class: str) -> list[str]:
    """Return the features of the phrase's own words and of the two adjacent tokens."""
    sentence, head, head_word = phrase.sentence, phrase.head, phrase.head_word
    words, dep = sentence.lower, sentence.deps[head]
    previous_word = words[phrase.first - 1] if phrase.first else ""
    next_word = words[phrase.last + 1] if phrase.last + 1 < len(words) else ""
    return [
        f"kind:{filler_class}",
        f"stem:{stem_noun(head_word)}",
        f"text:{' '.join(phrase.words[-MAX_TEXT_WORDS:])}",
        f"shape:{_compute_word_shape(sentence.words[head])}",
        f"ending:{head_word[-SUFFIX_LENGTH:]}",
        f"tag:{sentence.tags[head]} {dep}",
        f"kind+dep:{filler_class} {dep}",
        f"head+dep:{head_word} {dep}",
        f"before:{previous_word}",
        f"after:{next_word}",
        f"kind+before:{filler_class} {previous_word}",
        f"kind+after:{filler_class} {next_word}",
    ]


def _extract_frame_features(
    sentence: Sentence, matches: Iterable[PatternMatch], filler_class: str
) -> list[str]:
    """Return the voice-independent frame of each pattern match, and whether it is negated."""
    features = []
    for pattern_id, trigger in matches:
        trigger_stem, position = get_frame(pattern_id)
        features += [
            f"frame:{trigger_stem} {position}",
            f"kind+frame:{filler_class} {trigger_stem} {position}",
            f"kind+position:{filler_class} {position}",
        ]
        if is_negated(sentence, trigger):
            features.append("negated")
    return features


def _extract_child_features(sentence: Sentence, head: int, filler_class: str) -> list[str]:
    """Return the features of the dependents of `head`, and of its postmodifiers' objects."""
    words, deps = sentence.lower, sentence.deps
    features = []
    for child in sentence.children[head]:
        features.append(f"child:{deps[child]} {words[child]}")
        if deps[child] in _POSTMODIFIER_DEPS:
            features.append(f"kind+child:{filler_class} {deps[child]}")
            for grandchild in sentence.find_children(child, "pobj", "dobj"):
                features.append(f"under:{words[child]} {words[grandchild]}")
    return features


def _extract_ancestor_features(sentence: Sentence, head: int, filler_class: str) -> list[str]:
    """Return the stems of the ancestors of `head`, and the dependency paths to the nearest."""
    features = []
    for depth, (path, ancestor) in enumerate(get_ancestors(sentence, head)):
        stem = stem_verb(sentence.lower[ancestor])
        features += [f"above:{stem}", f"kind+above:{filler_class} {stem}"]
        if depth < MAX_PATH_ANCESTORS:
            features += [f"path:{path} {stem}", f"kind+path:{filler_class} {path}"]
    return features


def _extract_clause_features(phrase: Phrase) -> list[str]:
    """Return the other arguments and the function words of the phrase's governing verb."""
    if (verb := find_governing_verb(phrase)) is None:
        return []
    sentence = phrase.sentence
    return [
        f"clause:{sentence.deps[child]} {sentence.lower[child]}"
        for child in sentence.children[verb]
        if child != phrase.head and sentence.deps[child] in _CLAUSE_DEPS
    ]


@lru_cache(WORD_SHAPE_CACHE_SIZE)
def _compute_word_shape(word: str) -> str:
    """Return the character classes of `word`, with runs cut to two: "Boeing747" gives "Xxx99"."""
    shape = re.sub(r"\d", "9", word)
    shape = re.sub(r"[A-Z]", "X", shape)
    shape = re.sub(r"[a-z]", "x", shape)
    return re.sub(r"(.)\1+", r"\1\1", shape)[:MAX_WORD_SHAPE_LENGTH]
