"""The token spans that may be reported for a filler, and the features that rank them.

Models store the feature strings, so their spelling and order must not change.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hybrid_ie.features.phrases import format_filler_class
from hybrid_ie.nlp.english.function_words import ARTICLES
from hybrid_ie.nlp.phrases import Phrase
from hybrid_ie.nlp.sentence import Sentence

MAX_BOUNDARY_DISTANCE = 23
"""The maximum distance in tokens from the head to an alternative boundary."""
MAX_BOUNDARIES_PER_SIDE = 7
"""The number of boundaries tried on each side, besides the head and the phrase's own."""
MAX_LENGTH_FEATURE = 8
"""Spans of at least this many tokens share one length feature."""

_CURRENCY_SYMBOLS = "$£€"


class SpanCandidate(NamedTuple):
    """The indices of a span's first and last tokens (inclusive), and its distinct features."""

    first: int
    last: int
    features: list[str]


def list_span_candidates(phrase: Phrase, role: str) -> list[SpanCandidate]:
    """Return the spans that contain the head of `phrase`, with the phrase's own span first.

    Every left boundary is paired with every right boundary. An alternative span with unbalanced
    parentheses is omitted.

    Args:
        phrase: The filler, with its default span.
        role: The role that it fills. Features include it, since roles differ in preferred span.
    """
    sentence, head, words = phrase.sentence, phrase.head, phrase.sentence.lower
    subtree_first, subtree_last = sentence.get_subtree_bounds(head)
    if words[subtree_first] in ARTICLES:
        subtree_first += 1
    left_features = {
        first: _extract_boundary_features(phrase, role, "left", first, subtree_first)
        for first in _select_boundaries(_find_left_boundaries(sentence, head), head, phrase.first)
    }
    right_features = {
        last: _extract_boundary_features(phrase, role, "right", last, subtree_last)
        for last in _select_boundaries(_find_right_boundaries(sentence, head), head, phrase.last)
    }
    candidates = []
    for first in left_features:
        for last in right_features:
            span_words = words[first : last + 1]
            is_default = (first, last) == (phrase.first, phrase.last)
            if is_default or span_words.count("(") == span_words.count(")"):
                features = [
                    *left_features[first],
                    *right_features[last],
                    f"{role} text {' '.join(span_words)}",
                    f"{role} length {min(len(span_words), MAX_LENGTH_FEATURE)}",
                ]
                candidates.append(SpanCandidate(first, last, list(dict.fromkeys(features))))
    return candidates


def _extract_boundary_features(
    phrase: Phrase, role: str, side: str, boundary: int, subtree_boundary: int
) -> list[str]:
    """Return the features of one end of a span, alone and in conjunction with `role`.

    In the strings, "in" is the boundary token and "out" is its neighbor outside the span. "usual"
    is whether the boundary is the phrase's default, and "whole" whether it is the subtree's.

    Args:
        phrase: The filler, with its default span.
        role: The role that it fills.
        side: "left" or "right".
        boundary: The index of the span's outermost token on `side`.
        subtree_boundary: The index of the outermost token of the head's subtree on `side`.
    """
    sentence, head = phrase.sentence, phrase.head
    tags, deps, boundary_word = sentence.tags, sentence.deps, sentence.lower[boundary]
    if side == "left":
        neighbor, is_default = boundary - 1, boundary == phrase.first
    else:
        neighbor, is_default = boundary + 1, boundary == phrase.last

    if 0 <= neighbor < len(tags):
        neighbor_word = sentence.lower[neighbor]
        neighbor_tag, neighbor_dep = tags[neighbor], deps[neighbor]
        is_neighbor_titlecase = sentence.words[neighbor].istitle()
        left_token, right_token = sorted((boundary, neighbor))
        is_contiguous = sentence.is_contiguous(left_token, right_token)
        splits_entity = str(sentence.entities[right_token].startswith("+"))
    else:
        neighbor_word = neighbor_tag = neighbor_dep = splits_entity = ""
        is_neighbor_titlecase = is_contiguous = False

    # A child on this side is inside the span if it lies between the head and the boundary.
    included_children = [
        child for child in sentence.children[head] if (child - head) * (boundary - child) >= 0
    ]
    features = [
        f"in {boundary_word}",
        f"out {neighbor_word}",
        f"tags {tags[boundary]} {neighbor_tag}",
        f"out dep {neighbor_dep}",
        f"in dep {deps[boundary] if boundary != head else 'head'}",
        f"usual {is_default}",
        f"whole {boundary == subtree_boundary}",
        f"usual {is_default} {format_filler_class(phrase)}",
        f"head {phrase.head_word} {boundary == head}",
        f"pair {boundary_word} {neighbor_word}",
        f"head out {phrase.head_word} {neighbor_word}",
        f"capitals {sentence.words[boundary].istitle()} {is_neighbor_titlecase}",
        f"joined {is_contiguous}",
        f"entity {splits_entity}",
        *[f"has {deps[child]}" for child in included_children],
    ]
    return [f"{prefix} {feature}" for prefix in (side, f"{role} {side}") for feature in features]


def _select_boundaries(boundaries: Iterable[int], head: int, default_boundary: int) -> list[int]:
    """Return `default_boundary`, `head` and the `boundaries` nearest to `head`, without repeats."""
    nearest_boundaries = sorted(
        (token for token in boundaries if abs(token - head) <= MAX_BOUNDARY_DISTANCE),
        key=lambda token: abs(token - head),
    )[:MAX_BOUNDARIES_PER_SIDE]
    return list(dict.fromkeys([default_boundary, head, *nearest_boundaries]))


def _find_left_boundaries(sentence: Sentence, head: int) -> Iterator[int]:
    """Yield the subtree's tokens before `head`, except articles and punctuation."""
    subtree_first, _ = sentence.get_subtree_bounds(head)
    for token in range(subtree_first, head):
        word = sentence.lower[token]
        if word not in ARTICLES and (word[0].isalnum() or word in _CURRENCY_SYMBOLS):
            yield token


def _find_right_boundaries(sentence: Sentence, head: int) -> Iterator[int]:
    """Yield the subtree's tokens after `head` at which a span may end.

    These are nouns, names, numbers, closing parentheses and the last word of each dependent.
    """
    _, subtree_last = sentence.get_subtree_bounds(head)
    dependent_ends = {sentence.get_subtree_bounds(child)[1] for child in sentence.children[head]}
    for token in range(head + 1, subtree_last + 1):
        word, tag, dep = sentence.words[token], sentence.tags[token], sentence.deps[token]
        is_noun = tag.startswith(("NN", "CD")) and dep != "compound"
        if word == ")" or ((is_noun or token in dependent_ends) and word[0].isalnum()):
            yield token
