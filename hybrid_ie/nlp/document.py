"""A document with its sentence boundaries and the parses requested so far."""

import re
from functools import cached_property

from hybrid_ie.nlp.casing import lowercase_text
from hybrid_ie.nlp.segmentation import Bounds, split_sentences
from hybrid_ie.nlp.sentence import Sentence
from hybrid_ie.records import Document

WORD_REGEX = re.compile(r"\w+")
"""The tokenizer for text that has not been parsed."""


class ParsedDocument:
    """A document that is split into sentences, any subset of which may be parsed.

    Its length is its number of sentences, parsed or not.

    Attributes:
        document: The input record.
        sentences: The parsed sentences by index. `Preprocessor.parse_sentences` adds to it.
    """

    def __init__(self, document: Document) -> None:
        self.document = document
        self.sentences: dict[int, Sentence] = {}

    def __len__(self) -> int:
        return len(self.sentence_bounds)

    @cached_property
    def sentence_bounds(self) -> list[Bounds]:
        """The (start, end) offsets of each sentence in the document's text."""
        return split_sentences(self.document.text)

    @cached_property
    def lowercase_text(self) -> str:
        """The document's text in lowercase, with the same offsets."""
        return lowercase_text(self.document.text)

    @cached_property
    def sentence_words(self) -> list[list[str]]:
        """The lowercase words of each sentence, found by WORD_REGEX without parsing."""
        return [
            WORD_REGEX.findall(self.lowercase_text, start, end)
            for start, end in self.sentence_bounds
        ]

    def get_sentence_text(self, sentence_index: int) -> str:
        """Return a sentence exactly as it is written in the document."""
        start, end = self.sentence_bounds[sentence_index]
        return self.document.text[start:end]
