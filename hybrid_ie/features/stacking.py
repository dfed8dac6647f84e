"""Features for the entity stage: earlier stages' scores, pooled over mentions and contexts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hybrid_ie.arrays import (
    FloatArray,
    IndexMap,
    IntArray,
    broadcast_group_max,
    broadcast_group_sum,
)
from hybrid_ie.features.candidates import Candidate
from hybrid_ie.ml.columns import NamedColumns
from hybrid_ie.nlp.morphology import stem_noun
from hybrid_ie.patterns.matcher import Matcher
from hybrid_ie.patterns.rule import NEW
from hybrid_ie.patterns.selectional_preference import FillerKey

MIN_PAIR_PROBABILITY = 0.02
"""A (candidate, role) pair gets a row only if the phrase stage or a pattern gives it this much."""
MIN_RULE_SUPPORT = 4
"""An unreviewed rule induced from fewer documents may have memorized the training labels."""
LEAD_SENTENCE_COUNT = 3
MAX_SENTENCE_COUNT = 30
EPSILON = 1e-6
MISSING = -1
"""The index, or feature value, of something that does not exist."""


class SentenceScores(NamedTuple):
    """The scores of all the sentences of some passages, in order.

    Attributes:
        passage_indices: The passage of each sentence. Shape (sentence_count,).
        relevance: The probability that that passage is relevant. Shape (sentence_count,).
        probabilities: Shape (sentence_count, 1 + role_count). Column 0 is the probability that
            the sentence holds a filler of any role, and the others are for each role.
    """

    passage_indices: IntArray
    relevance: FloatArray
    probabilities: FloatArray


class StackingInputs(NamedTuple):
    """All that the earlier stages know of some candidates.

    Attributes:
        candidates: The candidate phrases.
        roles: The role of each column of the arrays below.
        sentence_rows: Each candidate's row in `sentence_scores`. Shape (candidate_count,).
        sentence_scores: The output of the sentence stage.
        phrase_probabilities: The output of the phrase stage. Shape (candidate_count, role_count).
        conditional_scores: Role scores given that the sentence has a filler, of the same shape.
        matcher: The user's patterns and role words.
        semantic_classes: The order by which the "semantic_class" column encodes a class.
    """

    candidates: Sequence[Candidate]
    roles: Sequence[str]
    sentence_rows: IntArray
    sentence_scores: SentenceScores
    phrase_probabilities: FloatArray
    conditional_scores: FloatArray
    matcher: Matcher
    semantic_classes: Sequence[str]


class StackingFeatures(NamedTuple):
    """One row for each plausible (candidate, role) pair.

    Attributes:
        candidate_indices: The candidate of each row. Shape (row_count,).
        role_indices: The role of each row. Shape (row_count,).
        columns: The features.
        increasing_columns: The names of the columns whose increase can only favor a filler.
        entity_ids: An id shared by the mentions of one entity. Shape (candidate_count,).
    """

    candidate_indices: IntArray
    role_indices: IntArray
    columns: NamedColumns
    increasing_columns: frozenset[str]
    entity_ids: IntArray


class _Column(NamedTuple):
    """`values` has shape (candidate_count, role_count), or one column if all roles share it."""

    name: str
    values: FloatArray
    is_increasing: bool = True


def build_stacking_features(inputs: StackingInputs) -> StackingFeatures:
    """Return the features of each pair of a candidate and a role that reaches a minimum score."""
    passage_indices = inputs.sentence_scores.passage_indices[inputs.sentence_rows]
    entity_ids = _assign_entity_ids(inputs.candidates, passage_indices)
    rule_confidences, role_word_scores = _score_by_rules(inputs)
    columns = [
        *(
            column._replace(values=column.values[inputs.sentence_rows, None])
            for column in _build_sentence_columns(inputs.sentence_scores)
        ),
        _Column("rule_confidence", rule_confidences),
        _Column("role_word_score", role_word_scores),
        _Column("conditional_score", inputs.conditional_scores),
        *_build_phrase_columns(inputs, passage_indices, entity_ids),
    ]
    best_scores = np.maximum(inputs.phrase_probabilities, rule_confidences)
    candidate_indices, role_indices = np.nonzero(best_scores >= MIN_PAIR_PROBABILITY)
    values_by_name = {
        name: values[candidate_indices, role_indices if values.shape[1] > 1 else 0]
        for name, values, _ in columns
    }
    for index, role in enumerate(inputs.roles):
        values_by_name[f"role={role}"] = role_indices == index
    matrix = np.array(list(values_by_name.values()), np.float32).T.copy()
    return StackingFeatures(
        candidate_indices,
        role_indices,
        NamedColumns(tuple(values_by_name), matrix),
        frozenset(column.name for column in columns if column.is_increasing),
        entity_ids,
    )


def _build_sentence_columns(scores: SentenceScores) -> list[_Column]:
    """Return columns of shape (sentence_count,) that describe each sentence's context."""
    probabilities, passages = scores.probabilities[:, 0], scores.passage_indices
    rows = np.arange(len(probabilities))
    positions = rows - np.searchsorted(passages, passages)
    sentence_counts = np.bincount(passages)[passages]

    def get_neighbor_probabilities(offset: int) -> FloatArray:
        neighbors = (rows + offset).clip(0, len(rows) - 1)
        is_neighbor = (neighbors != rows) & (passages[neighbors] == passages)
        return np.where(is_neighbor, probabilities[neighbors], 0)

    lead_probabilities = np.where(positions < LEAD_SENTENCE_COUNT, probabilities, 0)
    return [
        _Column("document", scores.relevance),
        _Column("sentence", probabilities),
        _Column("previous_sentence", get_neighbor_probabilities(-1)),
        _Column("next_sentence", get_neighbor_probabilities(1)),
        _Column("max_sentence", broadcast_group_max(passages, probabilities)),
        _Column("max_lead_sentence", broadcast_group_max(passages, lead_probabilities)),
        _Column("mean_sentence", broadcast_group_sum(passages, probabilities) / sentence_counts),
        _Column("sentence_position", positions, is_increasing=False),
        _Column(
            "sentence_count", sentence_counts.clip(max=MAX_SENTENCE_COUNT), is_increasing=False
        ),
    ]


def _build_phrase_columns(
    inputs: StackingInputs, passages: IntArray, entities: IntArray
) -> list[_Column]:
    """Return columns that pool the phrase scores by entity, sentence and passage.

    A "joint" score is the phrase probability times the root of the sentence probability.
    """
    scores, rows, phrase = inputs.sentence_scores, inputs.sentence_rows, inputs.phrase_probabilities
    sentence, role_sentence = scores.probabilities[rows, :1], scores.probabilities[:, 1:]
    mention_counts = np.bincount(entities)[entities, None]
    joint = phrase * np.sqrt(sentence)
    entity_max, entity_sum = (
        broadcast_group_max(entities, joint),
        broadcast_group_sum(entities, joint),
    )
    passage_max, sentence_max = (
        broadcast_group_max(passages, joint),
        broadcast_group_max(rows, phrase),
    )
    siblings, parents = _find_related_candidates(inputs.candidates)
    class_indices = {name: index for index, name in enumerate(inputs.semantic_classes)}
    phrases = [candidate.phrase for candidate in inputs.candidates]
    is_name = np.array([candidate.is_name for candidate in phrases])
    classes = np.array(
        [class_indices.get(candidate.semantic_class, MISSING) for candidate in phrases]
    )
    increasing = {
        "phrase": phrase,
        "joint": joint,
        "role_sentence": role_sentence[rows],
        "max_role_sentence": broadcast_group_max(scores.passage_indices, role_sentence)[rows],
        "entity_max_joint": entity_max,
        "entity_sum_joint": entity_sum,
        "other_mentions_sum_joint": entity_sum - joint,
        "entity_mean_phrase": broadcast_group_sum(entities, phrase) / mention_counts,
        "entity_max_sentence": broadcast_group_max(entities, sentence),
        "entity_max_joint_by_relevance": entity_max * scores.relevance[rows, None],
        "entity_share_of_passage_max": entity_max / (passage_max + EPSILON),
    }
    return [
        *(_Column(name, values) for name, values in increasing.items()),
        _Column("mention_count", mention_counts, is_increasing=False),
        _Column("passage_max_joint", passage_max, is_increasing=False),
        _Column("passage_sum_joint", broadcast_group_sum(passages, joint), is_increasing=False),
        _Column("passage_other_roles", _sum_other_roles(passage_max)),
        _Column("sentence_other_roles", _sum_other_roles(sentence_max)),
        _Column("phrase_other_roles", _sum_other_roles(phrase), is_increasing=False),
        _Column("entity_other_roles", _sum_other_roles(entity_max), is_increasing=False),
        _Column("sibling_max_joint", _take_rows(entity_max, siblings), is_increasing=False),
        _Column("parent_phrase", _take_rows(phrase, parents), is_increasing=False),
        _Column("is_name", is_name[:, None], is_increasing=False),
        _Column("semantic_class", classes[:, None], is_increasing=False),
    ]


def _score_by_rules(inputs: StackingInputs) -> tuple[FloatArray, FloatArray]:
    """Return the best rule confidence and the role-word score, each (candidate, role)."""
    matcher, roles = inputs.matcher, inputs.roles
    confidences, word_scores = np.zeros((2, len(inputs.candidates), len(roles)))
    has_role_words = any(role.words for role in matcher.scenario.roles.values())
    for row, (phrase, matches) in enumerate(inputs.candidates):
        for rule, _ in matcher.match_phrase(phrase, matches):
            has_low_support = rule.status == NEW and 0 < rule.statistics.relevant < MIN_RULE_SUPPORT
            if rule.role in roles and not has_low_support:
                cell = row, roles.index(rule.role)
                confidences[cell] = max(confidences[cell], rule.confidence)
        if has_role_words:
            filler, preference = FillerKey.from_phrase(phrase), matcher.selectional_preference
            word_scores[row] = [preference.score_role(filler, role) for role in roles]
    return confidences, word_scores


def _sum_other_roles(scores: FloatArray) -> FloatArray:
    return np.asarray(scores.sum(axis=1, keepdims=True) - scores)


def _take_rows(values: FloatArray, rows: IntArray) -> FloatArray:
    """Return `values[rows]`, with MISSING in each row whose index is MISSING."""
    return np.where(rows[:, None] != MISSING, values[rows], MISSING)


def _assign_entity_ids(candidates: Sequence[Candidate], passage_indices: IntArray) -> IntArray:
    """Approximate coreference: candidates of one passage with one head stem share an id."""
    stems = (stem_noun(candidate.phrase.head_word) for candidate in candidates)
    return IndexMap[tuple[int, str]]().get_indices(
        zip(passage_indices.tolist(), stems, strict=True)
    )


def _find_related_candidates(candidates: Sequence[Candidate]) -> tuple[IntArray, IntArray]:
    """Return the index of each candidate's conjunct or appositive, and of its parent phrase."""
    index_by_head = {
        (phrase.sentence, phrase.head): index for index, (phrase, _) in enumerate(candidates)
    }
    siblings, parents = np.full((2, len(candidates)), MISSING)
    for (sentence, head), index in index_by_head.items():
        governor = sentence.heads[head]
        if sentence.deps[head] == "pobj":
            governor = sentence.heads[governor]
        governor_index = index_by_head.get((sentence, governor))
        if governor == head or governor_index is None:
            continue
        if sentence.deps[head] in ("appos", "conj"):
            siblings[index], siblings[governor_index] = governor_index, index
        else:
            parents[index] = governor_index
    return siblings, parents
