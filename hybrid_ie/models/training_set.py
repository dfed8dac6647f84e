"""The input of every estimator's `fit`: documents with their annotations aligned to parses."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np

from hybrid_ie.arrays import BoolArray, IntArray
from hybrid_ie.features.candidates import Candidate, select_extra_head_types
from hybrid_ie.ml.folds import assign_folds
from hybrid_ie.nlp.alignment import GoldAligner, GoldArgument
from hybrid_ie.nlp.document import ParsedDocument
from hybrid_ie.nlp.phrases import Phrase
from hybrid_ie.nlp.preprocessor import Preprocessor
from hybrid_ie.nlp.sentence import Sentence
from hybrid_ie.patterns.generator import generate_patterns
from hybrid_ie.patterns.pattern_set import PatternSet
from hybrid_ie.progress import Progress, no_progress
from hybrid_ie.records import Document, get_primary_type
from hybrid_ie.schema.inference import AnnotationStatistics, infer_scenario
from hybrid_ie.schema.scenario import Scenario

MIN_GOLD_DOCUMENTS = 15
"""From this many relevant documents with true annotations, the last stages ignore pseudo-labels."""
VALIDATION_FOLD = 0


class AlignedArgument(NamedTuple):
    """A gold argument, and the training-set row of the sentence of each of its spans."""

    argument: GoldArgument
    sentence_rows: list[int]


class TrainingSet:
    """Labeled documents, with what is derived from them for every estimator.

    Sentences are addressed by row: their index in the concatenation of all documents. Only those
    that hold an annotation are parsed at construction.

    Args:
        documents: Documents that each have a relevance label. One whose `events` is None teaches
            only relevance.
        preprocessor: Parses the documents, and is kept by the fitted estimator.
        is_pseudo_labeled: For each document, whether a labeler gave its events. By default none.
        scenario: The user's scenario, which the annotations extend.
        feature_patterns: Patterns, and role words, for estimators that use them as features.
        progress: Receives the progress of parsing and fitting.

    Attributes:
        parsed_documents: One for each of `documents`.
        is_relevant: Shape (document_count,).
        is_annotated: Whether a document has events, true or pseudo-labeled. Of the same shape.
        document_index_by_sentence: Shape (sentence_count,).
        first_sentence_rows: Shape (document_count + 1,); the last entry is the sentence count.
        roles: The sorted roles that have a filler.
        event_types: The sorted types of the top-level events.
        subevent_types: The sorted types of the sub-events.
        gold_arguments: The gold arguments of each document.
    """

    def __init__(
        self,
        documents: Sequence[Document],
        preprocessor: Preprocessor,
        *,
        is_pseudo_labeled: Sequence[bool] = (),
        scenario: Scenario | None = None,
        feature_patterns: PatternSet | None = None,
        progress: Progress = no_progress,
    ) -> None:
        self.documents, self.preprocessor, self.progress = documents, preprocessor, progress
        self._declared_scenario = scenario
        self.feature_patterns = PatternSet(()) if feature_patterns is None else feature_patterns
        self.parsed_documents = [ParsedDocument(document) for document in documents]
        self.is_relevant = np.array([bool(document.label) for document in documents], bool)
        self.is_annotated = np.array([document.events is not None for document in documents], bool)
        self.is_pseudo_labeled = np.array(is_pseudo_labeled or [False] * len(documents), bool)
        sentence_counts = list(map(len, self.parsed_documents))
        self.document_index_by_sentence = np.repeat(np.arange(len(documents)), sentence_counts)
        self.first_sentence_rows: IntArray = np.cumsum([0, *sentence_counts])

        events = [event for document in documents for event in document.events or ()]
        self.roles = sorted({role for event in events for role, _ in event.fillers()})
        self.event_types = sorted(set(map(get_primary_type, events)))
        self.subevent_types = sorted(
            {get_primary_type(subevent) for event in events for subevent in event.subevents}
        )
        self.aligners = [GoldAligner(document) for document in self.parsed_documents]
        annotated_sentences = [
            (document, index)
            for document, aligner in zip(self.parsed_documents, self.aligners, strict=True)
            for index in aligner.find_annotated_sentences()
        ]
        preprocessor.parse_sentences(annotated_sentences, progress)
        self.gold_arguments = [aligner.align_arguments() for aligner in self.aligners]

    @property
    def is_gold(self) -> BoolArray:
        """Whether each document has true annotations rather than pseudo-labels or none."""
        return np.asarray(self.is_annotated & ~self.is_pseudo_labeled)

    @property
    def meta_training_mask(self) -> BoolArray:
        """The documents on which the entity stage and the stages after it are fitted."""
        has_enough_gold = (self.is_gold & self.is_relevant).sum() >= MIN_GOLD_DOCUMENTS
        return self.is_gold if has_enough_gold else self.is_annotated

    @cached_property
    def folds(self) -> IntArray:
        """The fold of each document, stratified by label, kind of annotation and source file."""
        return assign_folds(
            [
                (
                    document.label,
                    document.events is None,
                    not arguments,
                    document.source_location.rpartition(":")[0],
                    is_pseudo_labeled,
                )
                for document, arguments, is_pseudo_labeled in zip(
                    self.documents, self.gold_arguments, self.is_pseudo_labeled, strict=True
                )
            ]
        )

    @property
    def validation_mask(self) -> BoolArray:
        """The documents that are held out from an estimator that is not cross-validated."""
        return np.asarray(self.folds == VALIDATION_FOLD)

    @cached_property
    def index_by_document(self) -> dict[ParsedDocument, int]:
        """The index of each of `parsed_documents`."""
        return {document: index for index, document in enumerate(self.parsed_documents)}

    @cached_property
    def aligned_arguments(self) -> list[AlignedArgument]:
        """The gold arguments that occur in their texts."""
        return [
            AlignedArgument(argument, [first_row + span.sentence.index for span in argument.spans])
            for arguments, first_row in zip(
                self.gold_arguments, self.first_sentence_rows[:-1], strict=True
            )
            for argument in arguments
            if argument.spans
        ]

    @cached_property
    def gold_by_head(self) -> dict[tuple[Sentence, int], list[GoldArgument]]:
        """The gold arguments that each (sentence, token index) pair is a head of."""
        arguments_by_head = defaultdict(list)
        for argument, _ in self.aligned_arguments:
            for span in argument.spans:
                arguments_by_head[span.sentence, span.head].append(argument)
        return dict(arguments_by_head)

    @cached_property
    def sentence_labels(self) -> BoolArray:
        """Shape (sentence_count, 1 + role_count): has a filler of any role, then of each role."""
        labels = np.zeros((len(self.document_index_by_sentence), 1 + len(self.roles)), bool)
        for argument, rows in self.aligned_arguments:
            labels[rows, 0] = labels[rows, 1 + self.roles.index(argument.role)] = True
        return labels

    @cached_property
    def extra_head_types(self) -> list[str]:
        """The non-nominal head types, such as verbs of clauses, that are candidates too."""
        return select_extra_head_types(self.gold_by_head)

    @cached_property
    def scenario(self) -> Scenario:
        """The user's scenario, extended with the roles and event types of the annotations."""
        # Triggers serve only to tie sub-events to their parents.
        trigger_counts = self._count_trigger_words() if self.subevent_types else {}
        statistics = AnnotationStatistics(
            self.event_types, self.roles, self.subevent_types, trigger_counts
        )
        return infer_scenario(statistics, self._declared_scenario)

    def get_gold_arguments(self, phrase: Phrase, role: str | None = None) -> list[GoldArgument]:
        """Return the gold arguments with the head token of `phrase`, in `role` or in any role."""
        arguments = self.gold_by_head.get((phrase.sentence, phrase.head), ())
        return [argument for argument in arguments if role in (None, argument.role)]

    def label_candidates(self, candidates: Sequence[Candidate]) -> BoolArray:
        """Return whether each candidate fills each role: shape (candidate_count, role_count)."""
        labels = np.zeros((len(candidates), len(self.roles)), bool)
        for row, candidate in enumerate(candidates):
            for argument in self.get_gold_arguments(candidate.phrase):
                labels[row, self.roles.index(argument.role)] = True
        return labels

    def parse_rows(self, rows: IntArray) -> list[Sentence]:
        """Return the sentences at `rows`, parsing those that are not yet parsed."""
        document_indices = self.document_index_by_sentence[rows]
        sentence_indices = (rows - self.first_sentence_rows[document_indices]).tolist()
        documents = [self.parsed_documents[index] for index in document_indices]
        requests = list(zip(documents, sentence_indices, strict=True))
        self.preprocessor.parse_sentences(requests, self.progress)
        return [document.sentences[index] for document, index in requests]

    def select_documents(self, mask: BoolArray) -> TrainingSet:
        """Return a new training set of the documents that `mask` selects."""
        return TrainingSet(
            list(compress(self.documents, mask)),
            self.preprocessor,
            is_pseudo_labeled=self.is_pseudo_labeled[mask].tolist(),
            scenario=self._declared_scenario,
            feature_patterns=self.feature_patterns,
            progress=self.progress,
        )

    def describe_unaligned_annotations(self) -> Iterator[str]:
        """Yield the document id, role and text of each true annotation that is not in its text."""
        for index in np.flatnonzero(self.is_gold).tolist():
            document_id = self.documents[index].id
            for argument in self.gold_arguments[index]:
                if not argument.spans:
                    yield f"{document_id}: {argument.role} {argument.entity[0].text!r}"

    def _count_trigger_words(self) -> dict[str, Counter[str]]:
        """Count, by event type, the words that govern fillers of roles that no sub-event has."""
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for (sentence, head), arguments in self.gold_by_head.items():
            matches = generate_patterns(sentence).get(head, ())
            words = dict.fromkeys((sentence.lower[match.trigger] for match in matches), 1)
            for argument in arguments:
                event = argument.event
                if not any(argument.role in subevent.roles for subevent in event.subevents):
                    counts[get_primary_type(event)].update(words)
        return counts
