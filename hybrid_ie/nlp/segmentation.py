"""Split text into sentences by rules, before parsing and independently of line wrapping."""

import re
from collections.abc import Iterator
from itertools import pairwise

from hybrid_ie.nlp.english.abbreviations import (
    AMBIGUOUS_ABBREVIATIONS,
    NON_FINAL_ABBREVIATIONS,
    SENTENCE_INITIAL_WORDS,
)

MAX_SENTENCE_LENGTH = 1200
"""In characters. A longer sentence is split, which keeps parsing time and memory linear."""

_MAX_ABBREVIATION_LENGTH = 12
_MIN_WRAPPED_LINE_RATIO = 0.7
"""The fraction of its paragraph's width that a wrapped line, plus the next word, must fill."""
_FORCED_SPLIT_CHARACTERS = ";, \n"
"""The characters after which an overlong sentence may be split, in order of preference."""

# Terminal punctuation with any closing quotes or brackets, before whitespace.
_TERMINATOR_REGEX = re.compile(
    r"""(?<![.!?…])[.!?…]++["'”’)\]]*+(?=\s++["'“‘(\[]*+(?P<next_word>\w{0,12}))"""
)
_LAST_WORD_REGEX = re.compile(r"[\w.]*$")
_INITIALS_REGEX = re.compile(r"(?:[^\W\d_]\.)*[^\W\d_]")
# One or more blank lines, a form feed, or a Unicode paragraph separator.
_PARAGRAPH_BREAK_REGEX = re.compile(r"(?>\r\n|\r|\n)(?:[^\S\r\n]*+(?>\r\n|\r|\n))++|[\f\u2029]")
_LINE_REGEX = re.compile(r"[^\r\n]+")
# A dateline such as "LIMA, 3 MAY (AP) --", and any editor's notes in square brackets after it.
_DATELINE_REGEX = re.compile(
    r"\s*+(?=[^—–]{0,60}[\d(])[^.!?—–]{3,120}?[\d)]\s*(?:--|—|–|\s-\s)(?:\s*\[[^\]]{0,300}\])*"
)

Bounds = tuple[int, int]
"""The offset of a span's first character, and the offset after its last."""


def split_sentences(text: str) -> list[Bounds]:
    """Return the bounds of each sentence of `text`, in order.

    The sentences cover every character that is not whitespace, and none starts or ends with
    whitespace. A dateline and a headline are sentences of their own.
    """
    boundaries = {0, len(text), *_find_line_boundaries(text), *_find_punctuation_boundaries(text)}
    if dateline := _DATELINE_REGEX.match(text):
        boundaries.add(dateline.end())
    return [
        bounds
        for start, end in pairwise(sorted(boundaries))
        for bounds in _split_and_strip_span(text, start, end)
    ]


def _find_punctuation_boundaries(text: str) -> Iterator[int]:
    """Yield the offset after each run of punctuation that ends a sentence."""
    for terminator in _TERMINATOR_REGEX.finditer(text):
        next_word = terminator["next_word"]
        if next_word[:1].islower():
            continue
        if terminator[0] == "." and _is_abbreviation_period(text, terminator.start(), next_word):
            continue
        yield terminator.end()


def _is_abbreviation_period(text: str, offset: int, next_word: str) -> bool:
    """Return whether the period at `offset` ends an abbreviation, and not the sentence."""
    match = _LAST_WORD_REGEX.search(text[max(offset - _MAX_ABBREVIATION_LENGTH, 0) : offset])
    word = match[0].lower() if match else ""
    if word in NON_FINAL_ABBREVIATIONS or (word == "no" and next_word[:1].isdigit()):
        return True
    if word in AMBIGUOUS_ABBREVIATIONS or _INITIALS_REGEX.fullmatch(word):
        return next_word.lower() not in SENTENCE_INITIAL_WORDS
    return False


def _find_line_boundaries(text: str) -> Iterator[int]:
    """Yield the start of each paragraph, and the end of each line too short to be wrapped."""
    break_ends = (match.end() for match in _PARAGRAPH_BREAK_REGEX.finditer(text))
    for start, end in pairwise([0, *break_ends, len(text)]):
        yield start
        lines = [line for line in _LINE_REGEX.finditer(text, start, end) if line[0].strip()]
        paragraph_width = max((len(line[0]) for line in lines), default=0)
        for line, next_line in pairwise(lines):
            next_word = next_line[0].split(maxsplit=1)[0]
            is_short = len(line[0]) + len(next_word) < _MIN_WRAPPED_LINE_RATIO * paragraph_width
            if is_short and not next_word[0].islower():
                yield line.end()


def _split_and_strip_span(text: str, start: int, end: int) -> Iterator[Bounds]:
    """Yield the span in chunks of at most MAX_SENTENCE_LENGTH, without outer whitespace."""
    while start < end:
        chunk_end = end if end - start <= MAX_SENTENCE_LENGTH else _find_forced_split(text, start)
        chunk = text[start:chunk_end]
        if stripped_chunk := chunk.strip():
            stripped_start = chunk_end - len(chunk.lstrip())
            yield stripped_start, stripped_start + len(stripped_chunk)
        start = chunk_end


def _find_forced_split(text: str, start: int) -> int:
    """Return the end of a chunk from `start`, between half and all of MAX_SENTENCE_LENGTH."""
    min_end, max_end = start + MAX_SENTENCE_LENGTH // 2, start + MAX_SENTENCE_LENGTH
    for character in _FORCED_SPLIT_CHARACTERS:
        if (offset := text.rfind(character, min_end, max_end)) >= 0:
            return offset + 1
    return max_end
