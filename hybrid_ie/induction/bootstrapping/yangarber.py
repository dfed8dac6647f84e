"""Bootstrapping as published (Yangarber et al. 2000), and counter-training (Yangarber 2003).

In counter-training, one learner runs for the user's scenario and one for each rival. A tuple loses
precision for every document that is relevant to another learner.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from hybrid_ie.arrays import BoolArray, FloatArray
from hybrid_ie.induction.bootstrapping.bag_of_words import average_by_topic
from hybrid_ie.induction.bootstrapping.clause_tuples import TupleTable
from hybrid_ie.induction.bootstrapping.rounds import BootstrapState, BootstrapTask, Round
from hybrid_ie.induction.bootstrapping.tuple_learner import (
    AcceptedTuple,
    TupleLearner,
    score_tuples,
)
from hybrid_ie.induction.ranking import PatternCounts, round_for_file
from hybrid_ie.nlp.semantic_classes import SEMANTIC_CLASSES
from hybrid_ie.patterns.rule import FROM_EXAMPLE, RejectedPatterns, Rule

DEFAULT_MAX_ROUNDS = 80
TUPLES_PER_ROUND = 1
TUPLES_PER_ROUND_WITH_RIVALS = 3
MAX_RIVAL_TOPICS = 5
SEEDS_PER_RIVAL_TOPIC = 5

STOP_NO_CANDIDATES = "no pattern with a positive score was left"
STOP_RIVALS_FINISHED = "none of its rivals was still learning"
STOP_ROUND_LIMIT = "it reached the maximum number of rounds"


def run_yangarber(task: BootstrapTask) -> BootstrapState:
    """Run the algorithm of 2000, which has no convergence test and stops at the round limit.

    If `task.rivals` is not empty, it counter-trains against those scenarios.
    """
    table = TupleTable(task.corpus)
    learner = TupleLearner(table, table.get_seed_mask(task.induction, task.reviewed_rules))
    return _run_rounds(task, table, learner, _build_declared_rivals(task, table))


def run_counter_training(task: BootstrapTask) -> BootstrapState:
    """Counter-train against `task.rivals`, or, if there are none, against clustered topics."""
    table = TupleTable(task.corpus)
    learner = TupleLearner(table, table.get_seed_mask(task.induction, task.reviewed_rules))
    if task.rivals:
        rival_learners = _build_declared_rivals(task, table)
    else:
        rival_learners = _build_topic_rivals(task, table, learner.compute_relevance())
    return _run_rounds(task, table, learner, rival_learners)


def _build_declared_rivals(task: BootstrapTask, table: TupleTable) -> list[TupleLearner]:
    """Return a learner for each of `task.rivals`, seeded from its examples."""
    return [
        TupleLearner(table, table.get_seed_mask(rival)) for rival in task.build_rival_inductions()
    ]


def _build_topic_rivals(
    task: BootstrapTask, table: TupleTable, seed_relevance: FloatArray
) -> list[TupleLearner]:
    """Return a learner for each of the least relevant topics, seeded with its best tuples.

    At most half of the topics become rivals. `seed_relevance` has shape (document_count,).
    """
    topic_indices = task.corpus.word_model.cluster_documents()
    topic_relevance = average_by_topic(topic_indices, seed_relevance)
    rival_count = min(MAX_RIVAL_TOPICS, len(topic_relevance) // 2)
    rival_learners = []
    for topic_index in np.argsort(topic_relevance)[:rival_count]:
        support = table.incidence.T @ (topic_indices == topic_index).astype(float)
        scores = score_tuples(support / table.document_frequencies, support)
        is_seed = np.zeros(len(table), dtype=bool)
        is_seed[np.argsort(-scores)[:SEEDS_PER_RIVAL_TOPIC]] = True
        rival_learners.append(TupleLearner(table, is_seed))
    return rival_learners


def _run_rounds(
    task: BootstrapTask,
    table: TupleTable,
    learner: TupleLearner,
    rival_learners: Sequence[TupleLearner],
) -> BootstrapState:
    """Run all learners in step until `learner` or all of its rivals accept nothing more."""
    tuple_roles = table.assign_roles(task.induction)
    is_rejected = _get_rejected_mask(task, table, tuple_roles)
    all_learners = [learner, *rival_learners]
    for participant in all_learners:
        participant.exclude_tuples(is_rejected)
    max_count = TUPLES_PER_ROUND_WITH_RIVALS if rival_learners else TUPLES_PER_ROUND

    rounds = [_summarize_round(task, learner)]
    stop_reason = STOP_ROUND_LIMIT
    for round_index in range(1, (task.max_rounds or DEFAULT_MAX_ROUNDS) + 1):
        # The user's labels apply only to the user's scenario, through `rounds`.
        relevances = [rounds[-1].relevance]
        relevances += [rival.compute_relevance() for rival in rival_learners]
        total_relevance = sum(relevances)
        accepted_count, *rival_accepted_counts = [
            participant.accept_best_tuples(
                relevance, total_relevance - relevance, round_index, max_count
            )
            for participant, relevance in zip(all_learners, relevances, strict=True)
        ]
        if accepted_count == 0:
            stop_reason = STOP_NO_CANDIDATES
            break
        rounds.append(_summarize_round(task, learner))
        if rival_learners and not any(rival_accepted_counts):
            stop_reason = STOP_RIVALS_FINISHED
            break
    rules = _build_rules(task, table, tuple_roles, learner.accepted_tuples, rounds[-1].relevance)
    return BootstrapState(rules, task.induction.scenario, rounds, stop_reason)


def _get_rejected_mask(
    task: BootstrapTask, table: TupleTable, tuple_roles: Sequence[str]
) -> BoolArray:
    """Return whether each tuple's pattern is rejected in the tuple's role, shape (tuple_count,)."""
    rejected_patterns = RejectedPatterns(task.reviewed_rules)
    pattern_ids = task.corpus.match_table.pattern_ids
    return np.array(
        [
            rejected_patterns.is_rejected(pattern_ids[pattern_index], role)
            for pattern_index, role in zip(table.pattern_indices.tolist(), tuple_roles, strict=True)
        ],
        dtype=bool,
    )


def _summarize_round(task: BootstrapTask, learner: TupleLearner) -> Round:
    relevance = task.corpus.apply_labels(learner.compute_relevance())
    return Round(len(learner.accepted_tuples), new_words={}, relevance=relevance)


def _build_rules(
    task: BootstrapTask,
    table: TupleTable,
    tuple_roles: Sequence[str],
    accepted_tuples: Mapping[int, AcceptedTuple],
    relevance: FloatArray,
) -> list[Rule]:
    """Return a rule for each accepted tuple. A learned tuple inherits its parent's event type."""
    matches = task.corpus.match_table
    counts = PatternCounts(matches, relevance)
    seed_event_types = {rule.pattern.id: rule.event for rule in task.induction.build_seed_rules()}
    rule_by_tuple: dict[int, Rule] = {}
    for tuple_index, record in accepted_tuples.items():
        pattern_index = int(table.pattern_indices[tuple_index])
        pattern_id = matches.pattern_ids[pattern_index]
        if record.round_index == 0:
            event_type, origin = seed_event_types.get(pattern_id, ""), FROM_EXAMPLE
        elif record.parent_index is None:
            event_type, origin = "", ""
        else:
            parent_rule = rule_by_tuple[record.parent_index]
            event_type, origin = parent_rule.event, str(parent_rule.pattern)
        rule_by_tuple[tuple_index] = Rule(
            task.induction.build_pattern(pattern_id),
            tuple_roles[tuple_index],
            event_type,
            takes=(SEMANTIC_CLASSES[table.class_indices[tuple_index]],),
            confidence=round_for_file(record.precision),
            score=round_for_file(record.score),
            statistics=counts.get_statistics(pattern_index),
            round=record.round_index,
            because=origin,
        )
    return list(rule_by_tuple.values())
