"""The labels and loss weights on which an encoder is fine-tuned."""

from typing import NamedTuple

import numpy as np

from hybrid_ie.arrays import FloatArray
from hybrid_ie.models.encoder.token_logits import TokenLogits
from hybrid_ie.models.training_set import TrainingSet
from hybrid_ie.records import get_primary_type

HEAD_WEIGHT = 1.0
SPAN_BOUNDARY_WEIGHT = 0.3
EVENT_TYPE_WEIGHT = 1.0
"""It applies to the heads of gold fillers. Other words have no event type, and no such loss."""
SENTENCE_WEIGHT = 0.3
"""It is divided equally among the words of a sentence."""
DOCUMENT_WEIGHT = 0.5
"""It is divided equally among the words of a document."""


class Targets(NamedTuple):
    """Binary labels and their loss weights, both laid out like `TokenLogits.matrix`."""

    labels: FloatArray
    weights: FloatArray


def build_targets(training_set: TrainingSet, layout: TokenLogits) -> Targets:
    """Return the targets that the annotations of `training_set` give the words of `layout`."""
    labels, weights = layout.create_zeros(), layout.create_zeros()
    weights.heads[:] = HEAD_WEIGHT
    weights.span_starts[:] = weights.span_ends[:] = SPAN_BOUNDARY_WEIGHT
    for view, group_indices, group_weight in (
        (weights.sentence, layout.sentence_index_by_word, SENTENCE_WEIGHT),
        (weights.document, layout.document_index_by_word, DOCUMENT_WEIGHT),
    ):
        view[:] = group_weight / np.bincount(group_indices)[group_indices, None]

    labels.document[:, 0] = training_set.is_relevant[layout.document_index_by_word]
    for argument, _ in training_set.aligned_arguments:
        role_index = training_set.roles.index(argument.role)
        for span in argument.spans:
            if span.sentence not in layout:
                continue
            type_index = training_set.event_types.index(get_primary_type(argument.event))
            first_row = layout.get_row_index(span.sentence, 0)
            labels.heads[first_row + span.head, role_index] = 1
            labels.span_starts[first_row + span.tokens[0], role_index] = 1
            labels.span_ends[first_row + span.tokens[-1], role_index] = 1
            labels.event_types[first_row + span.head, type_index] = 1
            weights.event_types[first_row + span.head] = EVENT_TYPE_WEIGHT
            sentence_rows = slice(first_row, first_row + len(span.sentence.words))
            labels.sentence[sentence_rows, [0, 1 + role_index]] = 1
    return Targets(labels.matrix, weights.matrix)
