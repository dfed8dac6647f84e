"""Splitting tokenized sentences into windows that fit an encoder's input.

In this package a word is a token of the parser, and a subword is a token of the encoder.
"""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

import numpy as np
lazy from tokenizers import Tokenizer

from hybrid_ie.arrays import IntArray
from hybrid_ie.nlp.sentence import Sentence

MAX_WINDOW_LENGTH = 384
"""In subwords. The cost of attention is quadratic in this length."""
RESERVED_POSITION_COUNT = 2
"""RoBERTa's position ids start at 2, so its input is that much shorter than its position limit."""

type EncodedWord = list[int]
"""The subword ids of one word. There is at least one."""


class Window(NamedTuple):
    """One input sequence of an encoder: consecutive words of a single document.

    Attributes:
        document_index: The document that the words come from.
        input_ids: The subword ids, with the tokenizer's special tokens at both ends.
        word_starts: For each word, the index in `input_ids` of its first subword.
    """

    document_index: int
    input_ids: list[int]
    word_starts: list[int]


class WindowBatch(NamedTuple):
    """Windows that are padded to the length of the longest.

    Attributes:
        input_ids: Shape (window_count, length).
        attention_mask: The same shape: 1 for a subword, and 0 for padding.
        word_indices: Shape (word_count,): the index of each word's first subword in the
            flattened `input_ids`.
    """

    input_ids: IntArray
    attention_mask: IntArray
    word_indices: IntArray


def pad_windows(windows: Sequence[Window], pad_token_id: int) -> WindowBatch:
    """Return one or more `windows` as a batch, padded on the right with `pad_token_id`."""
    length = max(len(window.input_ids) for window in windows)
    input_ids = np.full((len(windows), length), pad_token_id, np.int64)
    attention_mask = np.zeros_like(input_ids)
    word_indices: list[int] = []
    for row, window in enumerate(windows):
        input_ids[row, : len(window.input_ids)] = window.input_ids
        attention_mask[row, : len(window.input_ids)] = 1
        word_indices += [row * length + word_start for word_start in window.word_starts]
    return WindowBatch(input_ids, attention_mask, np.array(word_indices, np.int64))


class WindowBuilder:
    """Tokenizes sentences and packs their words into windows.

    Args:
        tokenizer: The encoder's tokenizer. Its truncation and padding are switched off in place.
        position_limit: The encoder's `max_position_embeddings`, or None if it has no limit.

    Attributes:
        max_length: The most subwords in a window, special tokens included.
    """

    def __init__(self, tokenizer: Tokenizer, position_limit: int | None) -> None:
        self.max_length = MAX_WINDOW_LENGTH
        if position_limit is not None:
            self.max_length = min(MAX_WINDOW_LENGTH, position_limit - RESERVED_POSITION_COUNT)
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True  # "[SEP]" in a document is ordinary text
        self._tokenizer = tokenizer
        # Encoding any text reveals the special tokens that the tokenizer puts around a sequence.
        sample = tokenizer.encode("a")
        content_start = sample.special_tokens_mask.index(0)
        content_end = len(sample) - sample.special_tokens_mask[::-1].index(0)
        self._prefix_ids, self._suffix_ids = sample.ids[:content_start], sample.ids[content_end:]
        self._fallback_token_id = sample.ids[content_start]
        self._max_content_length = self.max_length - len(self._prefix_ids) - len(self._suffix_ids)

    def build_windows(
        self, sentences: Sequence[Sentence], document_indices: IntArray
    ) -> list[Window]:
        """Return windows that hold every word of `sentences` exactly once, in order.

        Args:
            sentences: The sentences, with those of each document adjacent.
            document_indices: Shape (sentence_count,): the document of each sentence.
        """
        windows = []
        indexed_sentences = zip(document_indices.tolist(), sentences, strict=True)
        for document_index, group in groupby(indexed_sentences, itemgetter(0)):
            encoded_sentences = [self._encode_words(sentence) for _, sentence in group]
            for words in _partition_words(encoded_sentences, self._max_content_length):
                windows.append(self._create_window(document_index, words))
        return windows

    def _encode_words(self, sentence: Sentence) -> list[EncodedWord]:
        """Return the subword ids of each word of `sentence`.

        A subword that covers two words is repeated in both. A word that is longer than a window
        is truncated, and one for which the tokenizer yields nothing gets the fallback token.
        """
        # Some tokenizers mark the start of a word by the space before it.
        encoding = self._tokenizer.encode(" " + sentence.normalized_text, add_special_tokens=False)
        subword_ids = encoding.ids
        end_offsets = [end - 1 for _, end in encoding.offsets]  # without the added space
        starts = [bisect_right(end_offsets, offset) for offset in sentence.normalized_offsets]
        words = []
        for start, next_start in zip(starts, [*starts[1:], len(subword_ids)], strict=True):
            word = subword_ids[start : max(next_start, start + 1)]
            words.append(word[: self._max_content_length] or [self._fallback_token_id])
        return words

    def _create_window(self, document_index: int, words: list[EncodedWord]) -> Window:
        input_ids, word_starts = list(self._prefix_ids), []
        for word in words:
            word_starts.append(len(input_ids))
            input_ids += word
        return Window(document_index, input_ids + self._suffix_ids, word_starts)


def _partition_words(
    sentences: list[list[EncodedWord]], max_length: int
) -> Iterator[list[EncodedWord]]:
    """Yield the words of `sentences` in chunks of similar length, of at most `max_length` subwords.

    A chunk ends inside a sentence only if that sentence alone exceeds `max_length`.
    """
    sentence_lengths = [sum(map(len, sentence)) for sentence in sentences]
    total_length = sum(sentence_lengths)
    target_length = total_length / math.ceil(total_length / max_length)
    chunk: list[EncodedWord] = []
    chunk_length = 0
    for sentence, sentence_length in zip(sentences, sentence_lengths, strict=True):
        starts_chunk = (
            chunk_length + sentence_length / 2 > target_length
            or chunk_length + sentence_length > max_length
        )
        for word_index, word in enumerate(sentence):
            is_overflow = chunk_length + len(word) > max_length
            if chunk and (is_overflow or (starts_chunk and word_index == 0)):
                yield chunk
                chunk, chunk_length = [], 0
            chunk.append(word)
            chunk_length += len(word)
    yield chunk
