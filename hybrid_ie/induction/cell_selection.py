"""Selection of the cells that become rules: which patterns extract a role, with which fillers.

A cell is a pattern combined with a compatibility level of its fillers. A cell table has shape
(row_count, LEVEL_COUNT), as described in `RoleMatches`.
"""

import numpy as np

from hybrid_ie.arrays import BoolArray, FloatArray
from hybrid_ie.induction.affinity import RoleMatches
from hybrid_ie.induction.ranking import PatternCounts
from hybrid_ie.patterns.frames import has_verb
from hybrid_ie.patterns.selectional_preference import COMPATIBILITY_LEVELS, NAMES, SIMILAR, TYPICAL

SUPPORT_TOLERANCE = 0.5
"""Support is a sum of probabilities, so it is compared with its minimum after rounding."""
MIN_MATCHES_TO_OVERRIDE_EXAMPLE = 5
"""With fewer matches than this, a low estimate of precision does not override an example."""
EMPTY_CELL_WEIGHT = 0.01
"""Added to each cell's count, so that a rule whose cells have no match still has a confidence."""

_TYPICAL_COLUMN = COMPATIBILITY_LEVELS.index(TYPICAL)
_SIMILAR_COLUMN = COMPATIBILITY_LEVELS.index(SIMILAR)
_NAMES_COLUMN = COMPATIBILITY_LEVELS.index(NAMES)
_EPSILON = 1e-9


def get_support_mask(
    role_matches: RoleMatches, counts: PatternCounts, is_event_trigger: BoolArray
) -> BoolArray:
    """Return whether each pattern has enough fillers in relevant documents, shape (row_count,).

    A pattern needs `counts.min_support` fillers, or only one where `is_event_trigger`, which also
    has shape (row_count,), is true.
    """
    match_relevance = counts.relevance[role_matches.document_indices]
    support = role_matches.sum_by_cell(match_relevance).sum(axis=1)
    min_support = np.where(is_event_trigger, 1, counts.min_support)
    return np.asarray(support >= min_support - SUPPORT_TOLERANCE)


def add_example_cells(
    is_selected: BoolArray,
    role_matches: RoleMatches,
    *,
    is_seeded: BoolArray,
    is_in_example: BoolArray,
    is_small_corpus: bool,
) -> BoolArray:
    """Return `is_selected` plus the cells that the examples imply and the corpus does not refute.

    Args:
        is_selected: A cell table of the cells that were selected by precision and support.
        role_matches: The matches of the role.
        is_seeded: Shape (row_count,). Whether each pattern has the frame of an example for the
            role, or was accepted in review.
        is_in_example: Shape (row_count,). Whether the pattern itself, in either voice, fills the
            role in an example.
        is_small_corpus: Whether the corpus has too few relevant documents to refute an example.
    """
    is_rare_cell = role_matches.cell_counts < MIN_MATCHES_TO_OVERRIDE_EXAMPLE
    is_rare_pattern = role_matches.cell_counts.sum(axis=1) < MIN_MATCHES_TO_OVERRIDE_EXAMPLE
    is_confirmed_seed = is_seeded & is_selected.any(axis=1)
    is_trusted = is_confirmed_seed | (is_in_example & is_rare_pattern)
    if is_small_corpus:
        is_verb_pattern = np.array(list(map(has_verb, role_matches.list_pattern_ids())), bool)
        is_trusted |= is_seeded & is_rare_pattern & is_verb_pattern
        is_selected = is_selected | is_in_example[:, None]
    return np.asarray(is_selected | (is_trusted[:, None] & is_rare_cell))


def constrain_levels(is_selected: BoolArray, *, accepts_names: bool) -> BoolArray:
    """Return a copy of the cell table `is_selected` whose levels are consistent.

    A pattern that takes words similar to the role words also takes the role words themselves. No
    pattern takes names unless the role `accepts_names`.
    """
    is_selected = is_selected.copy()
    is_selected[:, _TYPICAL_COLUMN] |= is_selected[:, _SIMILAR_COLUMN]
    is_selected[:, _NAMES_COLUMN] &= accepts_names
    return is_selected


def average_selected_precision(
    is_selected: BoolArray, precision: FloatArray, cell_counts: FloatArray
) -> FloatArray:
    """Return each pattern's mean precision over its selected cells, weighted by `cell_counts`.

    The arguments are cell tables, and the result has shape (row_count,).
    """
    weights = np.where(is_selected, cell_counts + EMPTY_CELL_WEIGHT, 0.0)
    return np.asarray((precision * weights).sum(axis=1) / weights.sum(axis=1).clip(min=_EPSILON))
