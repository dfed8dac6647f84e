"""Splitting long documents into passages.

The classifiers are trained on news articles, so they score at most that much text at a time.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hybrid_ie.features.tokens import extract_document_stems, extract_stems
from hybrid_ie.nlp.document import ParsedDocument

MAX_UNSPLIT_CHARACTERS = 12_000
PASSAGE_SENTENCE_COUNT = 30


class Passage(NamedTuple):
    """A whole document, or consecutive sentences of a long one.

    Attributes:
        document: The document that contains the passage.
        part: The sentence indices, or None for the whole document. None defers sentence
            segmentation, which a document that the document classifier prunes never needs.
    """

    document: ParsedDocument
    sentence_range: range | None = None

    @property
    def sentence_indices(self) -> range:
        """The indices in `document` of the passage's sentences."""
        return self.sentence_range or range(len(self.document))

    def extract_stems(self) -> list[str]:
        """Return the distinct word stems of the passage, in order of first occurrence."""
        if self.sentence_range is None:
            return extract_document_stems(self.document)
        sentence_words = self.document.sentence_words
        return extract_stems(
            word for index in self.sentence_range for word in sentence_words[index]
        )


def split_passages(documents: Sequence[ParsedDocument]) -> Iterator[Passage]:
    """Yield the passages of `documents`, in order.

    A document of up to MAX_UNSPLIT_CHARACTERS is one passage. A longer one is split every
    PASSAGE_SENTENCE_COUNT sentences.
    """
    for document in documents:
        is_short = len(document.document.text) <= MAX_UNSPLIT_CHARACTERS
        if is_short or len(document) <= PASSAGE_SENTENCE_COUNT:
            yield Passage(document)
            continue
        for start_index in range(0, len(document), PASSAGE_SENTENCE_COUNT):
            end_index = min(start_index + PASSAGE_SENTENCE_COUNT, len(document))
            yield Passage(document, range(start_index, end_index))
