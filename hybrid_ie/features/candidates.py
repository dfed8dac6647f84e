"""Candidate fillers: the phrases of a sentence that the classifiers score."""

from collections import Counter
from collections.abc import Collection, Container, Sequence
from typing import NamedTuple

from hybrid_ie.nlp.phrases import Phrase, build_phrase, is_nominal
from hybrid_ie.nlp.semantic_classes import SemanticClasses
from hybrid_ie.nlp.sentence import Sentence
from hybrid_ie.patterns.generator import PatternMatch, generate_patterns

MIN_HEAD_TYPE_COUNT = 3
"""The number of gold fillers that a non-nominal head type must head, to yield candidates."""
MAX_SMALL_CORPUS_HEADS = 300
"""With at most this many gold heads, one gold filler is enough in place of MIN_HEAD_TYPE_COUNT."""
MIN_HEAD_TYPE_PRECISION = 0.03
"""The fraction of a head type's tokens, in sentences with a gold filler, that must head one."""


class Candidate(NamedTuple):
    """A phrase that may fill a role, and the patterns whose slot it fills."""

    phrase: Phrase
    matches: Sequence[PatternMatch]


def get_head_type(sentence: Sentence, token: int) -> str:
    """Return the coarse POS tag and dependency label of the `token` index, such as "VB/ccomp"."""
    return f"{sentence.tags[token][:2]}/{sentence.deps[token]}"


def select_extra_head_types(gold_heads: Collection[tuple[Sentence, int]]) -> list[str]:
    """Return the non-nominal head types that head enough gold fillers to yield candidates.

    Args:
        gold_heads: The distinct (sentence, head token index) pairs of the gold fillers.
    """
    gold_counts = Counter(get_head_type(*head) for head in gold_heads if not is_nominal(*head))
    sentences = {sentence for sentence, _ in gold_heads}
    token_counts = Counter(
        get_head_type(sentence, token)
        for sentence in sentences
        for token in range(len(sentence.words))
    )
    min_count = MIN_HEAD_TYPE_COUNT if len(gold_heads) > MAX_SMALL_CORPUS_HEADS else 1
    return sorted(
        head_type
        for head_type, count in gold_counts.items()
        if count >= max(min_count, MIN_HEAD_TYPE_PRECISION * token_counts[head_type])
    )


def find_candidates(
    sentence: Sentence, semantic_classes: SemanticClasses, extra_head_types: Container[str] = ()
) -> list[Candidate]:
    """Return a candidate for every noun phrase of `sentence`, in order of head token.

    Args:
        sentence: The sentence to search.
        semantic_classes: Assigns each phrase its semantic class.
        extra_head_types: Values of `get_head_type` whose tokens are candidates although they are
            not nominal, such as the verbs that head clauses.
    """
    matches_by_head = generate_patterns(sentence)
    return [
        Candidate(build_phrase(sentence, head, semantic_classes), matches_by_head.get(head, ()))
        for head in range(len(sentence.words))
        if is_nominal(sentence, head) or get_head_type(sentence, head) in extra_head_types
    ]
