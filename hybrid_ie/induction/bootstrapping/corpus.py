"""The corpus that bootstrapping runs on, indexed once for all rounds."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from hybrid_ie.arrays import FloatArray, IntArray
from hybrid_ie.induction.bootstrapping.bag_of_words import BagOfWordsModel
from hybrid_ie.induction.match_table import MatchTable
from hybrid_ie.nlp.preprocessor import Preprocessor
from hybrid_ie.records import Document


@dataclass
class IndexedCorpus:
    """Documents with their pattern matches, so that no round has to parse them again.

    Attributes:
        documents: The documents, any of which may have a relevance label.
        match_table: The matches in `documents`.
        preprocessor: The preprocessor that parsed them, which also parses rivals' examples.
    """

    documents: Sequence[Document]
    match_table: MatchTable
    preprocessor: Preprocessor

    @cached_property
    def word_model(self) -> BagOfWordsModel:
        """The TF-IDF model of the documents, built on first use."""
        return BagOfWordsModel([document.text for document in self.documents])

    @cached_property
    def document_lengths(self) -> IntArray:
        """Shape (document_count,). The length of each document, measured in matches."""
        return np.bincount(self.match_table.document_indices, minlength=len(self.documents))

    @cached_property
    def _labels(self) -> FloatArray:
        """Shape (document_count,). 1 for relevant, 0 for irrelevant, and NaN for unlabeled."""
        return np.array(
            [np.nan if document.label is None else document.label for document in self.documents],
            dtype=float,
        )

    def apply_labels(self, relevance: FloatArray) -> FloatArray:
        """Return `relevance` with each labeled document's estimate replaced by its label."""
        return np.where(np.isnan(self._labels), relevance, self._labels)

    def build_incidence_matrix(
        self, document_indices: IntArray, column_indices: IntArray, column_count: int
    ) -> sparse.csc_matrix:
        """Return a binary matrix of shape (document_count, column_count).

        It has a 1 at each (document index, column index) pair, however often the pair occurs.
        """
        shape = len(self.documents), column_count
        entries = np.ones(len(column_indices)), (document_indices, column_indices)
        return sparse.csc_matrix(entries, shape).sign()
