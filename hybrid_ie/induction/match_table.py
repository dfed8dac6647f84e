"""A columnar table of every match of every pattern in a corpus."""

from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import repeat

import numpy as np

from hybrid_ie.arrays import FloatArray, IndexMap, IntArray
from hybrid_ie.nlp.alignment import GoldAligner
from hybrid_ie.nlp.document import ParsedDocument
from hybrid_ie.nlp.phrases import PRONOUN_CLASS
from hybrid_ie.nlp.preprocessor import Preprocessor, batch_documents, download_resources
from hybrid_ie.nlp.semantic_classes import SemanticClasses
from hybrid_ie.parallel import Workers
from hybrid_ie.patterns.selectional_preference import FillerKey
from hybrid_ie.patterns.slots import find_filled_slots
from hybrid_ie.progress import Progress, no_progress
from hybrid_ie.records import Document, get_primary_type

type GoldLabels = list[tuple[str, str]]
"""The (role, event type) pairs with which one phrase is annotated."""

MAX_LISTED_FILLERS = 3
"""The number of most frequent fillers that a rule's statistics list."""

# The columns of the row that is stored for each match. Every value is an index.
_COLUMN_COUNT = 6
_DOCUMENT, _SENTENCE, _PHRASE, _PATTERN, _FILLER, _FILLER_TEXT = range(_COLUMN_COUNT)


class BatchMatchTable:
    """The matches in one batch of documents, which a worker process can collect on its own.

    All indices are local to the batch; `MatchTable` converts them to corpus-wide indices.
    Matches whose filler is a pronoun are skipped.

    Attributes:
        phrase_count: The number of phrases that fill at least one pattern's slot.
        gold_labels: The labels of each annotated phrase, by phrase index.
        pattern_ids: The index of each distinct pattern id.
        fillers: The index of each distinct filler.
        filler_texts: The index of each distinct filler text.
        trigger_words: The lowercase trigger of each pattern's first match, by pattern id.
        flat_rows: The rows of all matches, concatenated. A row holds the indices of a match's
            document, sentence, phrase, pattern, filler and filler text.
    """

    def __init__(
        self, parsed_documents: Iterable[ParsedDocument], semantic_classes: SemanticClasses
    ) -> None:
        self.document_count = 0
        self.sentence_count = 0
        self.phrase_count = 0
        self.gold_labels: dict[int, GoldLabels] = {}
        self.pattern_ids = IndexMap[str]()
        self.fillers = IndexMap[FillerKey]()
        self.filler_texts = IndexMap[str]()
        self.trigger_words: dict[str, str] = {}
        self.flat_rows = array("q")
        for parsed_document in parsed_documents:
            self._add_document(parsed_document, semantic_classes)

    def _add_document(
        self, parsed_document: ParsedDocument, semantic_classes: SemanticClasses
    ) -> None:
        labels_by_head = _align_gold_labels(parsed_document)
        for sentence_index, sentence in sorted(parsed_document.sentences.items()):
            batch_sentence_index = self.sentence_count + sentence_index
            for phrase, pattern_matches in find_filled_slots(sentence, semantic_classes):
                if phrase.semantic_class == PRONOUN_CLASS:
                    continue
                if labels := labels_by_head.get((sentence_index, phrase.head)):
                    self.gold_labels[self.phrase_count] = labels
                location = self.document_count, batch_sentence_index, self.phrase_count
                filler_index = self.fillers[FillerKey.from_phrase(phrase)]
                text_index = self.filler_texts[phrase.plain_text]
                for pattern_id, trigger_index in pattern_matches:
                    self.trigger_words.setdefault(pattern_id, sentence.lower[trigger_index])
                    pattern_index = self.pattern_ids[pattern_id]
                    self.flat_rows.extend((*location, pattern_index, filler_index, text_index))
                self.phrase_count += 1
        self.document_count += 1
        self.sentence_count += len(parsed_document)


class MatchTable:
    """Every match in a corpus, as parallel index arrays. Its length is `match_count`.

    Args:
        documents: The corpus.
        batch_tables: The matches of consecutive batches that together cover `documents`.

    Attributes:
        document_indices: Shape (match_count,). Each match's index into `documents`.
        sentence_indices: Shape (match_count,). Each match's sentence, indexed across the corpus.
        phrase_indices: Shape (match_count,). Each match's phrase, indexed across the corpus.
            Several patterns can match one phrase.
        pattern_indices: Shape (match_count,). Each match's index into `pattern_ids`.
        filler_indices: Shape (match_count,). Each match's index into `fillers`.
        pattern_ids: The `pattern_count` distinct patterns, in order of first occurrence.
        fillers: The distinct fillers, in order of first occurrence.
        trigger_words: The lowercase trigger of each pattern's first match, by pattern id.
        gold_labels: The labels of each annotated phrase, by phrase index.
        is_annotated: Shape (document_count,). Whether each document has annotations, which may
            state that it has no events.
    """

    def __init__(
        self, documents: Sequence[Document], batch_tables: Iterable[BatchMatchTable]
    ) -> None:
        self.is_annotated = np.array([document.events is not None for document in documents], bool)
        self.gold_labels: dict[int, GoldLabels] = {}
        self.trigger_words: dict[str, str] = {}
        pattern_ids, fillers, filler_texts = IndexMap[str](), IndexMap[FillerKey](), IndexMap[str]()
        row_blocks = [np.zeros((0, _COLUMN_COUNT), np.int64)]
        document_offset = sentence_offset = phrase_offset = 0
        for batch in batch_tables:
            rows = np.array(batch.flat_rows, dtype=np.int64).reshape(-1, _COLUMN_COUNT)
            rows[:, _DOCUMENT] += document_offset
            rows[:, _SENTENCE] += sentence_offset
            rows[:, _PHRASE] += phrase_offset
            # `get_indices` returns the corpus-wide index for each of the batch's own indices.
            rows[:, _PATTERN] = pattern_ids.get_indices(batch.pattern_ids)[rows[:, _PATTERN]]
            rows[:, _FILLER] = fillers.get_indices(batch.fillers)[rows[:, _FILLER]]
            text_indices = filler_texts.get_indices(batch.filler_texts)
            rows[:, _FILLER_TEXT] = text_indices[rows[:, _FILLER_TEXT]]
            row_blocks.append(rows)
            for phrase_index, labels in batch.gold_labels.items():
                self.gold_labels[phrase_offset + phrase_index] = labels
            for pattern_id, trigger_word in batch.trigger_words.items():
                self.trigger_words.setdefault(pattern_id, trigger_word)
            document_offset += batch.document_count
            sentence_offset += batch.sentence_count
            phrase_offset += batch.phrase_count

        self.pattern_ids = list(pattern_ids)
        self.fillers = list(fillers)
        self._filler_texts = list(filler_texts)
        columns = np.vstack(row_blocks).T.copy()  # The copy makes each column contiguous.
        self.document_indices: IntArray = columns[_DOCUMENT]
        self.sentence_indices: IntArray = columns[_SENTENCE]
        self.phrase_indices: IntArray = columns[_PHRASE]
        self.pattern_indices: IntArray = columns[_PATTERN]
        self.filler_indices: IntArray = columns[_FILLER]
        self._filler_text_indices: IntArray = columns[_FILLER_TEXT]

    @classmethod
    def from_documents(
        cls,
        documents: Sequence[Document],
        preprocessor: Preprocessor,
        workers: Workers | int,
        progress: Progress = no_progress,
    ) -> MatchTable:
        """Parse `documents` in batches on `workers`, and return the table of their matches."""
        download_resources(progress)
        batch_results = Workers.from_option(workers).map(
            partial(_match_batch, preprocessor), batch_documents(documents)
        )
        steps = progress(_generate_steps(batch_results), "Reading documents", len(documents))
        return cls(documents, (batch_table for batch_table in steps if batch_table is not None))

    def __len__(self) -> int:
        return len(self.pattern_indices)

    @property
    def pattern_count(self) -> int:
        """The number of distinct patterns."""
        return len(self.pattern_ids)

    @cached_property
    def pattern_index_by_id(self) -> dict[str, int]:
        """The index of each pattern in `pattern_ids`."""
        return {pattern_id: index for index, pattern_id in enumerate(self.pattern_ids)}

    @cached_property
    def head_word_indices(self) -> IntArray:
        """Shape (match_count,). An index that is equal for fillers with the same head word."""
        index_by_filler = IndexMap[str]().get_indices(filler.head_word for filler in self.fillers)
        return index_by_filler[self.filler_indices]

    def list_frequent_fillers(self, match_indices: IntArray) -> tuple[str, ...]:
        """Return the most frequent filler texts of these matches, in descending frequency."""
        text_counts = Counter(self._filler_text_indices[match_indices].tolist())
        return tuple(
            self._filler_texts[text_index]
            for text_index, _ in text_counts.most_common(MAX_LISTED_FILLERS)
        )


def compute_deduplication_weights(group_indices: IntArray, unit_indices: IntArray) -> FloatArray:
    """Return a weight for each match, such that each distinct (group, unit) pair sums to 1.

    With patterns as groups and documents as units, the sum of a pattern's weights is the number
    of documents in which it occurs. Both arguments and the result have the same shape.
    """
    pair_codes = group_indices * (unit_indices.max(initial=0) + 1) + unit_indices
    _, pair_indices, pair_counts = np.unique(pair_codes, return_inverse=True, return_counts=True)
    return 1 / pair_counts[pair_indices]


def _align_gold_labels(parsed_document: ParsedDocument) -> dict[tuple[int, int], GoldLabels]:
    """Return the labels of each annotated phrase, by (sentence index, head token index)."""
    if not parsed_document.document.events:
        return {}
    labels_by_head: dict[tuple[int, int], GoldLabels] = {}
    for argument in GoldAligner(parsed_document).align_arguments():
        label = argument.role, get_primary_type(argument.event)
        for span in argument.spans:
            labels_by_head.setdefault((span.sentence.index, span.head), []).append(label)
    return labels_by_head


def _match_batch(preprocessor: Preprocessor, batch: list[Document]) -> BatchMatchTable:
    return BatchMatchTable(preprocessor.parse_documents(batch), preprocessor.semantic_classes)


def _generate_steps(
    batch_results: Iterable[tuple[Sequence[Document], BatchMatchTable]],
) -> Iterator[BatchMatchTable | None]:
    """Yield one progress step per document: the table for a batch's first, None for the rest."""
    for batch, batch_table in batch_results:
        yield batch_table
        yield from repeat(None, len(batch) - 1)
