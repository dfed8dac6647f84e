"""The markup of a scenario's example sentences, in which a filler is `[its words](Role)`."""

import re
from itertools import batched
from typing import NamedTuple, Self

_ANNOTATION_REGEX = re.compile(r"\[([^\[\]]+)\]\(([^()]*)\)")
_MALFORMED_ANNOTATION_REGEX = re.compile(r"\[[^\]]*\(|\]\s*\(")
_PARTS_PER_ANNOTATION = 3
"""Splitting on `_ANNOTATION_REGEX` gives the preceding text, the filler and the role."""


class AnnotatedSpan(NamedTuple):
    """A filler of `role`, at the character offsets `start:end` of an example's plain text."""

    role: str
    start: int
    end: int


class Example(NamedTuple):
    """An example sentence.

    Attributes:
        text: The sentence without its markup.
        spans: Its annotated fillers, in text order.
    """

    text: str
    spans: tuple[AnnotatedSpan, ...]

    @classmethod
    def parse(cls, markup: str) -> Self:
        """Return the example that `markup` describes. Malformed annotations stay in its text."""
        *parts, trailing_text = _ANNOTATION_REGEX.split(markup.strip())
        text, spans = "", []
        for preceding_text, filler, role in batched(parts, _PARTS_PER_ANNOTATION, strict=True):
            text += preceding_text
            start = len(text)
            text += filler.strip()
            spans.append(AnnotatedSpan(role.strip(), start, len(text)))
        return cls(text + trailing_text, tuple(spans))

    @property
    def is_well_formed(self) -> bool:
        """Whether the text is not empty, and has no remains of an unparsed annotation."""
        return bool(self.text) and not _MALFORMED_ANNOTATION_REGEX.search(self.text)
