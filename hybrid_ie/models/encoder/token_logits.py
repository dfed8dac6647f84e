"""The layout of an encoder's outputs for the words of a list of sentences."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from hybrid_ie.arrays import FloatArray, IntArray, broadcast_group_sum
from hybrid_ie.features.candidates import Candidate
from hybrid_ie.nlp.sentence import Sentence


class TokenLogits:
    """A matrix with one row for each word, initially zero, and named views of its columns.

    The order of the columns is that of a stored encoder's outputs, so it must not change.
    Training labels and loss weights use the same layout.

    Args:
        sentences: The sentences whose words are the rows, in order.
        document_indices: Shape (sentence_count,): the document of each sentence.
        role_count: The number of roles.
        event_type_count: The number of event types.

    Attributes:
        matrix: Shape (word_count, output_count). The next six attributes are views of it.
        heads: Shape (word_count, role_count): the word is the head of a filler of the role.
        span_starts: Shape (word_count, role_count): it is the first word of such a filler.
        span_ends: Shape (word_count, role_count): it is the last word of such a filler.
        event_types: Shape (word_count, event_type_count): the type of the event of the filler
            that the word is the head of.
        sentence: Shape (word_count, 1 + role_count): its sentence has a filler of any role, then
            of each role.
        document: Shape (word_count, 1): its document is relevant.
        sentence_index_by_word: Shape (word_count,).
        document_index_by_word: Shape (word_count,).
    """

    def __init__(
        self,
        sentences: Sequence[Sentence],
        document_indices: IntArray,
        role_count: int,
        event_type_count: int,
    ) -> None:
        self.sentences, self.document_indices = sentences, document_indices
        word_counts = np.array([len(sentence.words) for sentence in sentences], int)
        self.sentence_index_by_word: IntArray = np.repeat(np.arange(len(sentences)), word_counts)
        self.document_index_by_word: IntArray = document_indices[self.sentence_index_by_word]
        first_rows = (word_counts.cumsum() - word_counts).tolist()
        self._first_row_by_sentence: dict[Sentence, int] = dict(
            zip(sentences, first_rows, strict=True)
        )

        view_widths = [role_count, role_count, role_count, event_type_count, 1 + role_count, 1]
        *split_columns, output_count = np.cumsum(view_widths)
        self.matrix: FloatArray = np.zeros((word_counts.sum(), output_count), np.float32)
        (
            self.heads,
            self.span_starts,
            self.span_ends,
            self.event_types,
            self.sentence,
            self.document,
        ) = np.hsplit(self.matrix, split_columns)

    @classmethod
    def from_candidates(
        cls,
        candidates: Sequence[Candidate],
        document_indices: IntArray,
        role_count: int,
        event_type_count: int,
    ) -> Self:
        """Return zeros for the sentences of `candidates`, given the document of each candidate."""
        sentences = (candidate.phrase.sentence for candidate in candidates)
        document_index_by_sentence = dict(zip(sentences, document_indices, strict=True))
        return cls(
            list(document_index_by_sentence),
            np.array(list(document_index_by_sentence.values()), int),
            role_count,
            event_type_count,
        )

    def create_zeros(self) -> TokenLogits:
        """Return a new matrix of zeros with the same rows and columns."""
        role_count, event_type_count = self.heads.shape[1], self.event_types.shape[1]
        return TokenLogits(self.sentences, self.document_indices, role_count, event_type_count)

    def __contains__(self, sentence: Sentence) -> bool:
        return sentence in self._first_row_by_sentence

    def get_row_index(self, sentence: Sentence, word_index: int) -> int:
        """Return the row of the word at `word_index` in `sentence`."""
        return self._first_row_by_sentence[sentence] + word_index

    def set_logits(self, word_logits: FloatArray) -> None:
        """Copy `word_logits` to `matrix`, and mean-pool its sentence and document columns."""
        self.matrix[:] = word_logits
        for view, group_indices in (
            (self.sentence, self.sentence_index_by_word),
            (self.document, self.document_index_by_word),
        ):
            group_sizes = np.bincount(group_indices)[group_indices, None]
            view[:] = broadcast_group_sum(group_indices, view) / group_sizes
