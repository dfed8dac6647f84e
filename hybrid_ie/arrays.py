"""NumPy type aliases, grouped reductions and elementwise functions that the models share."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hybrid_ie.thread_pools import ThreadPoolLimiter

type IntArray = NDArray[np.int64]
type FloatArray = NDArray[Any]
type BoolArray = NDArray[np.bool_]

MIN_PROBABILITY = 1e-6
"""The distance from 0 and 1 at which `logit` clips a probability."""

DEVIATION_EPSILON = 1e-9
"""Added to a standard deviation, so that a constant array is not divided by zero."""

_THREAD_POOL_LIMITER = ThreadPoolLimiter()


class IndexMap[T](dict[T, int]):
    """A dictionary that assigns consecutive indices, from 0, to items on their first lookup."""

    def __missing__(self, item: T) -> int:
        index = self[item] = len(self)
        return index

    def get_indices(self, items: Iterable[T]) -> IntArray:
        """Return the index of each of `items`, assigning new indices to unseen ones."""
        return np.array([self[item] for item in items], np.int64)


def sum_by_group(group_indices: IntArray, values: FloatArray, group_count: int) -> FloatArray:
    """Return the sum of `values` in each group, with shape (group_count,).

    Args:
        group_indices: The group of each row, with shape (row_count,).
        values: The numbers to add, with shape (row_count,).
        group_count: The number of groups. A group with no rows has the sum 0.
    """
    return np.bincount(group_indices, values, group_count).astype(np.float64)


def broadcast_group_max(
    group_indices: IntArray, values: FloatArray, min_value: float = 0.0
) -> FloatArray:
    """Return `values` with each row replaced by the columnwise maximum of its group.

    Args:
        group_indices: The group of each row, with shape (row_count,).
        values: An array of shape (row_count, ...).
        min_value: A lower bound on every maximum.
    """
    group_count = group_indices.max(initial=0) + 1
    maxima = np.full((group_count, *values.shape[1:]), min_value, values.dtype)
    np.maximum.at(maxima, group_indices, values)
    return np.asarray(maxima[group_indices])


def broadcast_group_sum(group_indices: IntArray, values: FloatArray) -> FloatArray:
    """Return `values` with each row replaced by the columnwise sum of its group.

    Args:
        group_indices: The group of each row, with shape (row_count,).
        values: An array of shape (row_count, ...).
    """
    group_count = group_indices.max(initial=0) + 1
    sums = np.zeros((group_count, *values.shape[1:]), values.dtype)
    np.add.at(sums, group_indices, values)
    return sums[group_indices]


def standardize(values: FloatArray) -> FloatArray:
    """Return `values` scaled to mean 0 and standard deviation 1 over all of their elements."""
    return np.asarray((values - values.mean()) / (values.std() + DEVIATION_EPSILON))


def sigmoid(log_odds: FloatArray) -> FloatArray:
    """Return the logistic function of `log_odds`, in the tanh form, which cannot overflow."""
    return np.asarray(0.5 + 0.5 * np.tanh(log_odds / 2))


def logit(probabilities: FloatArray) -> FloatArray:
    """Return the log odds of `probabilities`, clipped by MIN_PROBABILITY to stay finite."""
    clipped = probabilities.clip(MIN_PROBABILITY, 1 - MIN_PROBABILITY)
    return np.asarray(np.log(clipped / (1 - clipped)))


def limit_blas_threads() -> AbstractContextManager[object]:
    """Return a context in which BLAS and OpenMP libraries use one thread.

    The models' matrices are too small to gain from threads, and threads would make the order of
    floating-point sums vary between runs. Several threads may enter and leave it in any order.
    """
    return _THREAD_POOL_LIMITER.limit_pools()
