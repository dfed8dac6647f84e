"""The interface that local processes and Dask clusters implement, and the loop that drives it."""

import pickle
from collections import deque
from collections.abc import Buffer, Iterable, Iterator
from concurrent.futures import Future
from functools import cached_property
from typing import Any, Protocol

MAX_PENDING_BATCHES_PER_WORKER = 3
"""The number of batches submitted ahead, which keeps workers busy and bounds memory."""


class BatchExecutor[Batch, Output](Protocol):
    """A set of workers that all run the same job.

    Attributes:
        worker_count: The number of batches that can run at once. It may change during a run.
    """

    worker_count: int

    def submit_batch(self, batch: Batch) -> Future[Output]:
        """Schedule the job on `batch`, and return without waiting for it."""
        ...

    def wait_for_output(self, future: Future[Output]) -> Output:
        """Return the output of a submitted batch, or raise the exception that its job raised.

        Raises:
            OSError: The workers failed, so that the output will never arrive.
        """
        ...


class PickledJob:
    """A job in transit to a worker, which is unpickled once, when it is first called.

    Loading a model is slow and may fail. Deferring it to the first batch reports any exception
    as that batch's result.
    """

    def __init__(self, job_bytes: Buffer) -> None:
        self._job_bytes = job_bytes

    @cached_property
    def _job(self) -> Any:
        job = pickle.loads(self._job_bytes)
        del self._job_bytes
        return job

    def __call__(self, batch: Any) -> Any:
        return self._job(batch)


def map_in_order[Batch, Output](
    executor: BatchExecutor[Batch, Output], batches: Iterable[Batch]
) -> Iterator[tuple[Batch, Output]]:
    """Yield each of `batches` with its output, in input order, reading a bounded number ahead."""
    pending_batches = deque[tuple[Batch, Future[Output]]]()

    def pop_oldest_batch() -> tuple[Batch, Output]:
        batch, future = pending_batches.popleft()
        return batch, executor.wait_for_output(future)

    for batch in batches:
        pending_batches.append((batch, executor.submit_batch(batch)))
        if len(pending_batches) > executor.worker_count * MAX_PENDING_BATCHES_PER_WORKER:
            yield pop_oldest_batch()
    while pending_batches:
        yield pop_oldest_batch()
