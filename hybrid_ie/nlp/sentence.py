"""A parsed sentence as plain lists, which are faster to traverse and cache than spaCy's `Doc`."""

import re
from bisect import bisect_right
from functools import cached_property

import msgspec

from hybrid_ie.records import Mention

ENTITY_CONTINUATION_PREFIX = "+"
"""The prefix of the label of each token of a named entity after its first."""

_WHITESPACE_RUN_REGEX = re.compile(r"\s\s+")


class Parse(msgspec.Struct, array_like=True, frozen=True, gc=False):
    """The parser's output for one normalized sentence, in the compact form that is cached.

    Each string holds one item for each token, separated by single spaces. The cache stores the
    fields by position.

    Attributes:
        words: The tokens.
        tags: The part-of-speech tags.
        deps: The dependency labels.
        entities: The named-entity labels, as in `Sentence.entities`.
        heads: The index of each token's head. The root is its own head.
        starts: The offset of each token in the normalized sentence.
    """

    words: str
    tags: str
    deps: str
    entities: str
    heads: list[int]
    starts: list[int]


class Sentence:
    """A dependency tree, aligned with its position in a document. Each list has one item a token.

    Attributes:
        text: The sentence as it is written in the document.
        start: The offset of `text` in the document.
        index: The index of the sentence in the document.
        words: The tokens as the parser received them: normalized, and possibly with restored case.
        lower: `words` in lowercase.
        tags: The part-of-speech tags.
        deps: The label of each token's dependency on its head.
        entities: The named-entity labels, such as "PERSON", or "" outside an entity. All tokens of
            an entity but the first have ENTITY_CONTINUATION_PREFIX.
        heads: The index of each token's head. The root is its own head.
        children: The indices of each token's dependents, in ascending order.
        normalized_offsets: The offset of each token in `normalized_text`.
    """

    def __init__(self, parse: Parse, text: str, start: int = 0, index: int = 0) -> None:
        self.text = text
        self.start = start
        self.index = index
        self.words = parse.words.split(" ")
        self.lower = parse.words.lower().split(" ")
        self.tags = parse.tags.split(" ")
        self.deps = parse.deps.split(" ")
        self.entities = parse.entities.split(" ")
        self.heads = parse.heads
        self.normalized_offsets = parse.starts
        self.children: list[list[int]] = [[] for _ in self.heads]
        for token, head in enumerate(self.heads):
            if head != token:
                self.children[head].append(token)

    @property
    def normalized_text(self) -> str:
        """The sentence as the parser received it, with single spaces."""
        text = ""
        for word, offset in zip(self.words, self.normalized_offsets, strict=True):
            text = text.ljust(offset) + word
        return text

    @cached_property
    def offsets(self) -> list[int]:
        """The offset of each token in the document, where whitespace is not collapsed."""
        # Each run of whitespace starts a segment whose offsets are all shifted by the same amount.
        segment_starts, segment_shifts, removed_count = [0], [self.start], 0
        for whitespace in _WHITESPACE_RUN_REGEX.finditer(self.text):
            removed_count += len(whitespace[0]) - 1
            segment_starts.append(whitespace.end() - removed_count)
            segment_shifts.append(self.start + removed_count)
        return [
            offset + segment_shifts[bisect_right(segment_starts, offset) - 1]
            for offset in self.normalized_offsets
        ]

    def find_child(self, token: int, *deps: str) -> int | None:
        """Return the first dependent of `token` whose label is one of `deps`, or None."""
        for child in self.children[token]:
            if self.deps[child] in deps:
                return child
        return None

    def find_children(self, token: int, *deps: str) -> list[int]:
        """Return a new list of the dependents of `token` whose label is one of `deps`."""
        return [child for child in self.children[token] if self.deps[child] in deps]

    def get_entity_label(self, token: int) -> str:
        """Return the type of the named entity that contains `token`, or "" if there is none."""
        return self.entities[token].removeprefix(ENTITY_CONTINUATION_PREFIX)

    def is_contiguous(self, first: int, last: int) -> bool:
        """Return whether there is no whitespace between the tokens `first` and `last`."""
        distance = self.normalized_offsets[last] - self.normalized_offsets[first]
        return distance == sum(map(len, self.words[first:last]))

    def get_subtree_bounds(self, token: int) -> tuple[int, int]:
        """Return the first and the last token of the subtree whose root is `token`."""
        first = last = token
        while self.children[first] and self.children[first][0] < first:
            first = self.children[first][0]
        while self.children[last] and self.children[last][-1] > last:
            last = self.children[last][-1]
        return first, last

    def find_tokens(self, start: int, end: int) -> range:
        """Return the tokens that overlap the span from `start` to `end` of the document."""
        return _find_overlapping_tokens(self.offsets, start, end)

    def find_normalized_tokens(self, start: int, end: int) -> range:
        """Return the tokens that overlap the span from `start` to `end` of `normalized_text`."""
        return _find_overlapping_tokens(self.normalized_offsets, start, end)

    def get_mention(self, first: int, last: int) -> Mention:
        """Return the document's text and offsets for the tokens `first` to `last`, inclusive."""
        start, end = self.offsets[first], self.offsets[last] + len(self.words[last])
        return Mention(self.text[start - self.start : end - self.start], start, end)


def _find_overlapping_tokens(token_offsets: list[int], start: int, end: int) -> range:
    first = max(bisect_right(token_offsets, start) - 1, 0)
    return range(first, bisect_right(token_offsets, end - 1))
