"""Assigning samples to cross-validation folds."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

import numpy as np

from hybrid_ie.arrays import IntArray

FOLD_COUNT = 5


def assign_folds(strata: Sequence[Hashable]) -> IntArray:
    """Return the fold index of each sample, given the stratum of each.

    Every stratum is divided into contiguous blocks, because neighboring documents often report
    the same incident. Unlike scikit-learn's splitters, this accepts strata of any size.
    """
    indices_by_stratum: dict[Hashable, list[int]] = defaultdict(list)
    for index, stratum in enumerate(strata):
        indices_by_stratum[stratum].append(index)
    folds = np.zeros(len(strata), int)
    for rank, indices in enumerate(sorted(indices_by_stratum.values(), key=len)):
        # Without the rotation, every very small stratum would start in fold 0.
        rotation = rank if len(indices) < FOLD_COUNT else 0
        blocks = np.arange(len(indices)) * FOLD_COUNT // len(indices)
        folds[indices] = (blocks + rotation) % FOLD_COUNT
    return folds
