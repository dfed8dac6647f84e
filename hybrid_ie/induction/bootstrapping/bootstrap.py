"""The entry point of bootstrapping: patterns and document relevance from unlabeled documents."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from hybrid_ie.arrays import limit_blas_threads
from hybrid_ie.errors import InputError, parse_choice
from hybrid_ie.induction.autoslog import label_as_background
from hybrid_ie.induction.background import filter_off_topic_rules
from hybrid_ie.induction.bootstrapping.corpus import IndexedCorpus
from hybrid_ie.induction.bootstrapping.cotraining import run_cotraining
from hybrid_ie.induction.bootstrapping.rounds import BootstrapState, BootstrapTask, Round
from hybrid_ie.induction.bootstrapping.yangarber import run_counter_training, run_yangarber
from hybrid_ie.induction.match_table import MatchTable
from hybrid_ie.induction.options import validate_limit
from hybrid_ie.induction.role_rules import RoleInduction, list_pattern_roles
from hybrid_ie.nlp.preprocessor import Preprocessor
from hybrid_ie.nlp.validation import select_training_documents
from hybrid_ie.parallel import SERIAL, Workers
from hybrid_ie.patterns.edits import get_edited_rules, merge_edits, select_scenario
from hybrid_ie.patterns.pattern_set import PatternSet
from hybrid_ie.patterns.rule import Rule
from hybrid_ie.progress import Progress, no_progress
from hybrid_ie.records import Document
from hybrid_ie.schema.scenario import Scenario

SUGGESTED_PATTERN_COUNT = 5
"""The number of corpus patterns that the error lists if no example matches."""
SUGGESTION_FREQUENCY_WEIGHT = 0.05
"""The weight of log frequency in ranking those patterns, relative to 1 for trigger similarity."""


class Algorithm(StrEnum):
    """The bootstrapping algorithms.

    Attributes:
        DEFAULT: Co-training of rules and a bag-of-words classifier.
        YANGARBER: Yangarber et al. (2000), as a baseline.
        COUNTER_TRAINING: Yangarber (2003), as a baseline.
    """

    DEFAULT = "default"
    YANGARBER = "yangarber"
    COUNTER_TRAINING = "counter-training"


ALGORITHM_RUNNERS: Mapping[Algorithm, Callable[[BootstrapTask], BootstrapState]] = {
    Algorithm.DEFAULT: run_cotraining,
    Algorithm.YANGARBER: run_yangarber,
    Algorithm.COUNTER_TRAINING: run_counter_training,
}


@dataclass(frozen=True)
class BootstrapResult:
    """The result of `bootstrap`.

    Attributes:
        patterns: The learned rules, and the scenario with any role words that were learned.
        relevance: The probability that each document reports an event of the scenario, by
            document id, in input order. Background and skipped documents are absent.
        rounds: The state after each round. Round 0 has only the seed rules.
        reason: Why bootstrapping stopped, as a clause that can follow "because".
    """

    patterns: PatternSet
    relevance: dict[str, float]
    rounds: list[Round]
    reason: str


def bootstrap(
    documents: Iterable[Document],
    scenario: Scenario,
    *,
    rivals: Sequence[Scenario] = (),
    background: Iterable[Document] = (),
    previous_patterns: PatternSet | None = None,
    algorithm: Algorithm | str = Algorithm.DEFAULT,
    rounds: int | None = None,
    workers: Workers | int = SERIAL,
    progress: Progress = no_progress,
) -> BootstrapResult:
    """Learn patterns from a scenario's example sentences, and estimate each document's relevance.

    Args:
        documents: The corpus. Labels are optional, and a document that has one keeps it.
        scenario: The event types, with example sentences, and the roles.
        rivals: Other scenarios in the corpus, which the patterns must not drift into.
        background: General text with none of the events. Patterns that fire in it are removed, or
            restricted to documents in which another pattern has found an event.
        previous_patterns: An earlier result. A user's edits to it are preserved; accepted patterns
            become seeds, and rejected ones are no evidence of relevance.
        algorithm: "default", "yangarber" or "counter-training".
        rounds: The number of rounds, in place of the automatic stop. The published algorithms
            still stop earlier if they or their rivals run out of patterns.
        workers: The processes that parse the documents.
        progress: Reports the progress of the long steps.

    Raises:
        InputError: `algorithm` or `rounds` is invalid, there is no English document, the scenario
            has no role that patterns extract, or none of its examples matches the documents.
    """
    run_algorithm = ALGORITHM_RUNNERS[parse_choice(Algorithm, algorithm, "algorithm")]
    validate_limit(rounds, "rounds")
    training_documents = list(select_training_documents(documents))
    if not training_documents:
        raise InputError("There are no documents to learn from. Add documents in English.")
    select_scenario(scenario, previous_patterns)  # Raises if the two scenarios conflict.
    if not list_pattern_roles(scenario):
        raise InputError(
            "The scenario has no role for patterns to extract. Declare a role that has no `kind`, "
            "and mark its fillers in the examples."
        )
    background_documents = list(label_as_background(background))
    corpus = _index_corpus(training_documents + background_documents, workers, progress)
    induction = RoleInduction(corpus.match_table, scenario, corpus.preprocessor)
    reviewed_rules = get_edited_rules(previous_patterns)
    _check_seed_matches(induction, reviewed_rules)

    with limit_blas_threads():
        state = run_algorithm(BootstrapTask(corpus, induction, rivals, reviewed_rules, rounds))

    final_relevance = state.rounds[-1].relevance[: len(training_documents)].tolist()
    document_ids = [document.id for document in training_documents]
    relevance_by_id = dict(zip(document_ids, final_relevance, strict=True))
    rules = filter_off_topic_rules(
        state.rules,
        state.scenario,
        sum(relevance_by_id.values()),
        background_documents,
        corpus.preprocessor,
        progress,
    )
    patterns = merge_edits(rules, state.scenario, previous_patterns)
    return BootstrapResult(patterns, relevance_by_id, state.rounds, state.stop_reason)


def _index_corpus(
    documents: Sequence[Document], workers: Workers | int, progress: Progress
) -> IndexedCorpus:
    """Parse `documents` and collect their matches. Raise `InputError` if there is none."""
    preprocessor = Preprocessor()
    matches = MatchTable.from_documents(documents, preprocessor, workers, progress)
    if not len(matches):
        raise InputError(
            "No pattern occurs in the documents. Check that they contain English sentences."
        )
    return IndexedCorpus(documents, matches, preprocessor)


def _check_seed_matches(induction: RoleInduction, reviewed_rules: Sequence[Rule]) -> None:
    """Raise `InputError`, listing similar patterns, if no seed rule matches the corpus."""
    seed_rules = induction.build_seed_rules(reviewed_rules)
    if any(confidences.any() for _, confidences in induction.compute_match_confidences(seed_rules)):
        return
    matches = induction.match_table
    log_frequencies = np.log(np.bincount(matches.pattern_indices))
    scores = induction.trigger_similarities + SUGGESTION_FREQUENCY_WEIGHT * log_frequencies
    suggestions = "; ".join(
        str(induction.build_pattern(matches.pattern_ids[pattern_index]))
        for pattern_index in np.argsort(-scores, kind="stable")[:SUGGESTED_PATTERN_COUNT]
    )
    raise InputError(
        "None of the scenario's examples matches the documents with a filler that suits its role. "
        f"The most similar patterns in the documents are: {suggestions}. Write examples with the "
        "documents' wording and mark each filler as [text](Role), or add words to the roles."
    )
