"""Dense features from word vectors, which generalize to words that training never saw."""

from collections.abc import Sequence

import numpy as np

from hybrid_ie.arrays import FloatArray, IndexMap
from hybrid_ie.features.candidates import Candidate
from hybrid_ie.ml.columns import NamedColumns
from hybrid_ie.nlp.english.prepositions import INDICATOR_PREPOSITIONS
from hybrid_ie.nlp.grammar import get_ancestors
from hybrid_ie.nlp.lexicon import Lexicon
from hybrid_ie.nlp.phrases import PRONOUN_CLASS
from hybrid_ie.nlp.semantic_classes import SEMANTIC_CLASSES
from hybrid_ie.patterns.frames import AGENT, PATIENT, get_frame

FULL_DIMENSIONS = 128
"""The projected size of a sentence's vector, and of a candidate's head word."""
CONTEXT_DIMENSIONS = 64
PROJECTION_SCALE = 4
MAX_STOP_WORD_RANK = 120
MAX_PREMODIFIERS, MAX_POSTMODIFIERS, WINDOW_RADIUS = 5, 8, 6
POOLING_BATCH_SIZE = 2000

_NO_WORD = 0
"""The word index of stop words and non-words. Its vector is all zeros."""

_CONTEXT_BAGS = (
    "premodifiers", "postmodifiers", "agent_triggers", "patient_triggers", "other_triggers",
    "ancestors", "window", "sentence",
)  # fmt: skip
_INDICATORS = (
    *SEMANTIC_CLASSES, PRONOUN_CLASS, "name",
    *"nsubj nsubjpass dobj pobj appos conj compound poss attr nmod nummod".split(),
    *"NN NNS NNP NNPS CD PRP VB VBG".split(),
    AGENT, PATIENT, "modifier", "possessive", *INDICATOR_PREPOSITIONS,
)  # fmt: skip
_INDICATOR_INDICES = {name: index for index, name in enumerate(_INDICATORS)}
_SENTENCE_COLUMNS = tuple(f"sentence[{index}]" for index in range(FULL_DIMENSIONS))
_CANDIDATE_COLUMNS = (
    *(f"head[{index}]" for index in range(FULL_DIMENSIONS)),
    *(f"{bag}[{index}]" for bag in _CONTEXT_BAGS for index in range(CONTEXT_DIMENSIONS)),
    *(f"is_{name}" for name in _INDICATORS),
)


def fit_projection(words: Sequence[str], lexicon: Lexicon) -> FloatArray:
    """Return the scaled principal axes of the vectors of `words`: (vector_size, 128)."""
    vectors = lexicon.get_vectors(words).astype(np.float64)
    axes = np.linalg.eigh(vectors.T @ vectors).eigenvectors[:, ::-1][:, :FULL_DIMENSIONS]
    return np.asarray(PROJECTION_SCALE * axes, np.float32)


def embed_sentences(
    sentences: Sequence[list[str]], lexicon: Lexicon, projection: FloatArray
) -> NamedColumns:
    """Return, for each list of lowercase words, the pooled projected vectors of content words."""
    word_indices = IndexMap[str]({"": _NO_WORD})
    bags = [[word_indices[word] for word in words] for words in sentences]
    is_content = np.array([lexicon.get_rank(word) > MAX_STOP_WORD_RANK for word in word_indices])
    vectors = (lexicon.get_vectors(word_indices) @ projection) * is_content[:, None]
    return NamedColumns(_SENTENCE_COLUMNS, _pool_bags(bags, vectors))


def embed_candidates(
    candidates: Sequence[Candidate], lexicon: Lexicon, projection: FloatArray
) -> NamedColumns:
    """Return each candidate's head vector, pooled vectors of its contexts, and 0/1 indicators."""
    word_indices = IndexMap[str]({"": _NO_WORD})
    head_bags: list[list[int]] = []
    context_bags: list[tuple[list[int], ...]] = []
    indicators = np.zeros((len(candidates), len(_INDICATORS)), np.float32)
    sentence, all_words, content_words = None, list[int](), list[int]()
    for row, candidate in enumerate(candidates):
        if candidate.phrase.sentence is not sentence:
            sentence = candidate.phrase.sentence
            all_words = [
                word_indices[word] if word.isalpha() else _NO_WORD for word in sentence.lower
            ]
            content_words = [
                index if lexicon.get_rank(word) > MAX_STOP_WORD_RANK else _NO_WORD
                for index, word in zip(all_words, sentence.lower, strict=True)
            ]
        head_bags.append([all_words[candidate.phrase.head]])
        context_bags.append(_collect_context_bags(candidate, all_words, content_words))
        indicators[row, _list_indicator_indices(candidate)] = 1
    vectors = lexicon.get_vectors(word_indices) @ projection
    context_vectors = np.ascontiguousarray(vectors[:, :CONTEXT_DIMENSIONS])
    context_blocks = (
        _pool_bags([bags[index] for bags in context_bags], context_vectors)
        for index in range(len(_CONTEXT_BAGS))
    )
    values = np.hstack([_pool_bags(head_bags, vectors), *context_blocks, indicators])
    return NamedColumns(_CANDIDATE_COLUMNS, values)


def _collect_context_bags(
    candidate: Candidate, all_words: list[int], content_words: list[int]
) -> tuple[list[int], ...]:
    """Return the word indices of each of _CONTEXT_BAGS, given those of the sentence's tokens."""
    phrase, matches = candidate
    head, other_triggers = phrase.head, list[int]()
    triggers: dict[str, list[int]] = {AGENT: [], PATIENT: []}
    for pattern_id, trigger in matches:
        triggers.get(get_frame(pattern_id).position, other_triggers).append(all_words[trigger])
    first, last = phrase.sentence.get_subtree_bounds(head)
    return (
        content_words[max(first, head - MAX_PREMODIFIERS) : head],
        content_words[head + 1 : min(last, head + MAX_POSTMODIFIERS) + 1],
        triggers[AGENT],
        triggers[PATIENT],
        other_triggers,
        [content_words[token] for _, token in get_ancestors(phrase.sentence, head)],
        content_words[max(phrase.first - WINDOW_RADIUS, 0) : phrase.first]
        + content_words[phrase.last + 1 : phrase.last + 1 + WINDOW_RADIUS],
        content_words,
    )


def _list_indicator_indices(candidate: Candidate) -> list[int]:
    phrase, matches = candidate
    sentence = phrase.sentence
    names = [phrase.semantic_class, sentence.deps[phrase.head], sentence.tags[phrase.head]]
    names += [get_frame(pattern_id).position for pattern_id, _ in matches]
    if phrase.is_name:
        names.append("name")
    return [_INDICATOR_INDICES[name] for name in names if name in _INDICATOR_INDICES]


def _pool_bags(bags: Sequence[list[int]], vectors: FloatArray) -> FloatArray:
    """Return the sum of each bag's distinct rows of `vectors`, over the root of their count."""
    pooled = np.zeros((len(bags), vectors.shape[1]), np.float32)
    for start in range(0, len(bags), POOLING_BATCH_SIZE):
        rows = slice(start, start + POOLING_BATCH_SIZE)
        # Every bag starts with _NO_WORD, because reduceat cannot sum an empty segment.
        batch = [[_NO_WORD, *dict.fromkeys(filter(None, bag))] for bag in bags[rows]]
        sizes = np.array(list(map(len, batch)))
        word_vectors = vectors[[index for bag in batch for index in bag]]
        totals = np.add.reduceat(word_vectors, sizes.cumsum() - sizes)
        pooled[rows] = totals / np.sqrt((sizes - 1).clip(min=1))[:, None]
    return pooled
