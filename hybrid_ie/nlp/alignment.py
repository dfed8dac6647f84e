"""Align annotated mentions with the tokens of a parsed document."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from hybrid_ie.errors import InputError
from hybrid_ie.nlp.casing import lowercase_text
from hybrid_ie.nlp.document import ParsedDocument
from hybrid_ie.nlp.phrases import find_head
from hybrid_ie.nlp.sentence import Sentence
from hybrid_ie.records import Document, Entity, Event, Mention

_ALPHANUMERIC_WORD_REGEX = re.compile(r"[^\W_]+")
_MAX_QUOTED_CHARACTERS = 80


class TokenSpan(NamedTuple):
    """One occurrence of a mention in a parsed sentence.

    Attributes:
        sentence: The sentence in which the mention starts.
        tokens: The indices of the tokens that overlap the mention.
        head: The index of the syntactic head of those tokens.
    """

    sentence: Sentence
    tokens: range
    head: int


class GoldArgument(NamedTuple):
    """One annotated entity in one role of one event.

    Attributes:
        event: The annotated event.
        role: The role name.
        entity: The annotated mentions of the filler.
        spans: The occurrences of those mentions. It is empty if no parsed sentence has one.
    """

    event: Event
    role: str
    entity: Entity
    spans: tuple[TokenSpan, ...]


class GoldAligner:
    """Find the sentences and tokens of one document at which annotated mentions occur.

    A mention with offsets occurs once. A mention without offsets occurs wherever its words do.
    Every method raises InputError for a mention whose offsets do not match its text.
    """

    def __init__(self, parsed_document: ParsedDocument) -> None:
        self._parsed_document = parsed_document
        self._sentence_starts = [start for start, _ in parsed_document.sentence_bounds]

    def align_arguments(self, events: tuple[Event, ...] | None = None) -> list[GoldArgument]:
        """Return each filler of `events` with its spans. The default is the document's events."""
        if events is None:
            events = self._parsed_document.document.events or ()
        arguments = []
        for event in events:
            for role, entity in event.fillers():
                spans = tuple(span for mention in entity for span in self.find_spans(mention))
                arguments.append(GoldArgument(event, role, entity, spans))
        return arguments

    def find_annotated_sentences(self) -> list[int]:
        """Return the sorted indices of the sentences that hold a gold trigger or filler."""
        sentence_indices: set[int] = set()
        for event in self._parsed_document.document.events or ():
            sentence_indices |= self.find_sentence_indices(event.triggers)
            for _, entity in event.fillers():
                sentence_indices |= self.find_sentence_indices(entity)
        return sorted(sentence_indices)

    def find_sentence_indices(self, entity: Entity) -> set[int]:
        """Return the indices of the sentences, parsed or not, that mention `entity`."""
        return {
            self._find_sentence_index(start)
            for mention in entity
            for start, _ in self._find_offsets(mention)
        }

    def find_spans(self, mention: Mention) -> Iterator[TokenSpan]:
        """Yield each occurrence of `mention` that starts in a sentence that is already parsed."""
        for start, end in self._find_offsets(mention):
            sentence = self._parsed_document.sentences.get(self._find_sentence_index(start))
            if sentence and (tokens := sentence.find_tokens(start, end)):
                yield TokenSpan(sentence, tokens, find_head(sentence, tokens))

    def _find_sentence_index(self, offset: int) -> int:
        return max(bisect_right(self._sentence_starts, offset) - 1, 0)

    def _find_offsets(self, mention: Mention) -> Iterator[tuple[int, int]]:
        """Yield the (start, end) document offsets of each occurrence of `mention`."""
        if mention.start is not None:
            _check_offsets(self._parsed_document.document, mention, mention.start)
            yield mention.start, mention.start + len(mention.text)
            return
        # Compare only words: annotations differ from the text in case, spacing and brackets.
        mention_words = _ALPHANUMERIC_WORD_REGEX.findall(lowercase_text(mention.text))
        if not mention_words:
            return
        text = self._parsed_document.lowercase_text
        start = text.find(mention_words[0])
        while start >= 0:
            matches = list(
                islice(_ALPHANUMERIC_WORD_REGEX.finditer(text, start), len(mention_words))
            )
            is_word_start = not text[start - 1 : start].isalnum()
            if is_word_start and [match[0] for match in matches] == mention_words:
                yield start, matches[-1].end()
            start = text.find(mention_words[0], start + 1)


def _check_offsets(document: Document, mention: Mention, start: int) -> None:
    """Raise InputError unless `document` has the text of `mention` from `start` to its end."""
    end = start + len(mention.text) if mention.end is None else mention.end
    actual_text = document.text[start:end]
    if actual_text != mention.text:
        raise InputError(
            f"{document.display_location}: mention offsets do not match: text[{start}:{end}] is "
            f"{actual_text[:_MAX_QUOTED_CHARACTERS]!r}, expected {mention.text!r}. "
            'Correct "start" and "end", or omit both.'
        )
