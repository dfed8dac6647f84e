"""AutoSlog-TS (Riloff 1996): pattern induction from relevant and irrelevant documents."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from hybrid_ie.arrays import FloatArray
from hybrid_ie.errors import InputError, parse_choice
from hybrid_ie.induction.background import filter_off_topic_rules
from hybrid_ie.induction.gold_statistics import count_gold_fillers
from hybrid_ie.induction.match_table import MatchTable
from hybrid_ie.induction.options import validate_limit
from hybrid_ie.induction.ranking import CHANCE_PRECISION, PatternCounts, Ranking, round_for_file
from hybrid_ie.induction.role_rules import RoleInduction
from hybrid_ie.nlp.preprocessor import Preprocessor
from hybrid_ie.nlp.validation import select_training_documents
from hybrid_ie.parallel import SERIAL, Workers
from hybrid_ie.patterns.edits import get_edited_rules, merge_edits, select_scenario
from hybrid_ie.patterns.notation import Pattern
from hybrid_ie.patterns.pattern_set import PatternSet
from hybrid_ie.patterns.rule import Rule
from hybrid_ie.progress import Progress, no_progress
from hybrid_ie.records import Document
from hybrid_ie.schema.inference import infer_scenario
from hybrid_ie.schema.scenario import Scenario

logger = logging.getLogger(__name__)

DEFAULT_TOP_WITHOUT_ROLES = 500
"""The number of patterns that are kept when neither a scenario nor annotations define roles."""
MAX_DOCUMENTS_PER_IRRELEVANT = 10
"""With more documents than this per irrelevant one, the background is added as irrelevant."""


def induce(
    documents: Iterable[Document],
    scenario: Scenario | None = None,
    *,
    background: Iterable[Document] = (),
    previous_patterns: PatternSet | None = None,
    ranking: Ranking | str = Ranking.EVENTS,
    top: int | None = None,
    workers: Workers | int = SERIAL,
    progress: Progress = no_progress,
) -> PatternSet:
    """Return the patterns that are more frequent in relevant documents, best first.

    Args:
        documents: The corpus. Every document needs a `relevant` label or annotations.
        scenario: The roles and event types to assign. Annotations in `documents` extend it, or
            replace it if it is None. With neither, the patterns get no role.
        background: General text with none of the events. Patterns that fire in it are removed, or
            restricted to documents in which another pattern has found an event.
        previous_patterns: An earlier result. A user's edits to it are preserved.
        ranking: "events", or "rlogf" for the formula of Riloff (1996).
        top: The maximum number of induced patterns. The default is no limit if there are roles,
            and 500 otherwise.
        workers: The processes that parse the documents.
        progress: Reports the progress of the long steps.

    Raises:
        InputError: `ranking` or `top` is invalid, a document has no label, the relevant or the
            irrelevant documents are missing, or no pattern is more frequent in the relevant ones.
    """
    ranking = parse_choice(Ranking, ranking, "ranking")
    validate_limit(top, "top")
    scenario = select_scenario(scenario, previous_patterns)
    corpus = list(map(_require_label, select_training_documents(documents)))
    background_documents = list(label_as_background(background))
    # Irrelevant documents from the corpus's own source are more informative than general text,
    # which would outweigh them. So the background is counted only if they are scarce.
    irrelevant_count = sum(not document.label for document in corpus)
    if len(corpus) > MAX_DOCUMENTS_PER_IRRELEVANT * irrelevant_count:
        corpus += background_documents
    _check_class_coverage(corpus)

    preprocessor = Preprocessor()
    match_table = MatchTable.from_documents(corpus, preprocessor, workers, progress)
    relevance = np.array([document.label for document in corpus], dtype=np.float64)
    if match_table.gold_labels:
        scenario = infer_scenario(count_gold_fillers(match_table), scenario)

    if not len(match_table):
        rules = []
    elif scenario and scenario.roles:
        induction = RoleInduction(match_table, scenario, preprocessor)
        rules = induction.induce_rules(relevance, ranking, get_edited_rules(previous_patterns))
    else:
        rules = _induce_rules_without_roles(match_table, relevance, ranking, preprocessor)
        top = top or DEFAULT_TOP_WITHOUT_ROLES
    rules = filter_off_topic_rules(
        rules, scenario, relevance.sum(), background_documents, preprocessor, progress
    )
    if not rules:
        raise InputError(
            "No pattern is more frequent in the relevant documents than in the irrelevant ones. "
            "Check that the relevant documents contain English sentences, and add more of them."
        )
    return merge_edits(_select_top_rules(rules, top), scenario, previous_patterns)


def label_as_background(documents: Iterable[Document]) -> Iterator[Document]:
    """Return the `documents` that are valid for training, labeled irrelevant and with no events."""
    return (
        replace(document, relevant=False, events=())
        for document in select_training_documents(documents)
    )


def _require_label(document: Document) -> Document:
    """Return `document`, or raise `InputError` if it has neither a label nor annotations."""
    if document.label is None:
        raise InputError(
            f'{document.display_location}: this document has no label. Set "relevant" to true or '
            "false, or pass the documents with --relevant and --irrelevant."
        )
    return document


def _check_class_coverage(corpus: Sequence[Document]) -> None:
    """Raise `InputError` unless `corpus` has relevant documents, and something to contrast with.

    Annotated events suffice as a contrast, because their documents' other phrases are negatives.
    """
    labels = {document.label for document in corpus if document.text.strip()}
    if True not in labels:
        raise InputError(
            "There are no relevant documents. Add documents that report the event, with "
            '--relevant or with "relevant": true.'
        )
    if False not in labels and not any(document.events for document in corpus):
        raise InputError(
            "There are no irrelevant documents to compare the relevant ones with. Add documents "
            "that do not report the event, with --irrelevant or --background."
        )


def _induce_rules_without_roles(
    match_table: MatchTable, relevance: FloatArray, ranking: Ranking, preprocessor: Preprocessor
) -> list[Rule]:
    """Return a rule for each pattern that has enough support and favors relevant documents."""
    counts = PatternCounts(match_table, relevance)
    scores = counts.compute_scores(ranking, preprocessor.semantic_classes)
    has_support = counts.relevant_counts >= counts.min_support
    is_selected = has_support & (counts.balanced_precision > CHANCE_PRECISION)
    return [
        Rule(
            Pattern.from_id(match_table.pattern_ids[pattern_index], preprocessor.lexicon.get_rank),
            confidence=round_for_file(counts.balanced_precision[pattern_index]),
            score=round_for_file(scores[pattern_index]),
            statistics=counts.get_statistics(pattern_index),
        )
        for pattern_index in np.flatnonzero(is_selected).tolist()
    ]


def _select_top_rules(rules: Sequence[Rule], top: int | None) -> list[Rule]:
    """Return the `top` rules by descending score, or all of them if `top` is None."""
    if top and len(rules) > top:
        logger.info("Keeping the best %d of %d patterns. Raise --top for more.", top, len(rules))
    return sorted(rules, key=lambda rule: (-rule.score, rule.pattern.id, rule.role))[:top]
