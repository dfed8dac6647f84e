"""Predicting the logits of words with any encoder runtime. Nothing here needs torch."""

from collections.abc import Iterable, Sequence
from itertools import batched
from typing import NamedTuple, Protocol

import numpy as np

from hybrid_ie.arrays import FloatArray, IntArray
from hybrid_ie.models.encoder.windows import Window, WindowBuilder, pad_windows
from hybrid_ie.nlp.sentence import Sentence


class TokenEncoder(Protocol):
    """A network that scores subwords. NumPy goes in and out, so runtimes are interchangeable."""

    @property
    def batch_size(self) -> int:
        """The most sequences to pass to one call of `predict_logits`."""

    @property
    def output_count(self) -> int:
        """The number of logits for each subword."""

    @property
    def pad_token_id(self) -> int:
        """The subword id with which sequences are padded."""

    @property
    def position_limit(self) -> int | None:
        """The `max_position_embeddings` of the network, or None if it has no such limit."""

    def predict_logits(self, input_ids: IntArray, attention_mask: IntArray) -> FloatArray:
        """Return logits of shape (sequence_count, length, output_count).

        Args:
            input_ids: Subword ids of shape (sequence_count, length).
            attention_mask: The same shape: 1 for a subword, and 0 for padding.
        """


class LoadedEncoder(NamedTuple):
    """A runnable encoder, and the builder of the windows that it accepts."""

    encoder: TokenEncoder
    window_builder: WindowBuilder

    def predict_sentences(
        self, sentences: Sequence[Sentence], document_indices: IntArray
    ) -> FloatArray:
        """Return the logits of every word. The arguments are those of `build_windows`."""
        windows = self.window_builder.build_windows(sentences, document_indices)
        return predict_word_logits(self.encoder, windows)


def predict_word_logits(encoder: TokenEncoder, windows: Iterable[Window]) -> FloatArray:
    """Return the logits of each word's first subword, of shape (word_count, output_count)."""
    word_logits = [np.zeros((0, encoder.output_count), np.float32)]
    for batch_windows in batched(windows, encoder.batch_size, strict=False):
        batch = pad_windows(batch_windows, encoder.pad_token_id)
        subword_logits = encoder.predict_logits(batch.input_ids, batch.attention_mask)
        word_logits.append(subword_logits.reshape(-1, encoder.output_count)[batch.word_indices])
    return np.concatenate(word_logits)
