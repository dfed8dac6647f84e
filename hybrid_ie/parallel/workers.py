"""The user's choice of where batches run."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import chain

from hybrid_ie.errors import InputError
from hybrid_ie.parallel.executor import map_in_order
from hybrid_ie.parallel.processes import ProcessExecutor, get_cpu_count
lazy from hybrid_ie.parallel.cluster import DaskExecutor

MIN_SECONDS_BEFORE_PARALLEL = 2.0
"""With no explicit count, a job must run for this long before processes are started for it."""


@dataclass(frozen=True)
class Workers:
    """The processes that run a job: this one alone, several local ones, or a Dask cluster's.

    Attributes:
        count: The number of local processes. None means one for each available CPU, started once
            the job has run for MIN_SECONDS_BEFORE_PARALLEL.
        scheduler: The address of a Dask scheduler. If it is given, `count` is ignored.
    """

    count: int | None = 1
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if self.count is not None and not (isinstance(self.count, int) and self.count >= 1):
            raise InputError(f"The number of workers is {self.count!r}. It must be 1 or more.")

    @classmethod
    def from_option(cls, workers: Workers | int | None) -> Workers:
        """Return the value of a `workers` argument, which may be just the `count`."""
        return workers if isinstance(workers, Workers) else cls(workers)

    def map[Batch, Output](
        self, job: Callable[[Batch], Output], batches: Iterable[Batch]
    ) -> Iterator[tuple[Batch, Output]]:
        """Yield the pair (batch, job(batch)) for each of `batches`, lazily and in input order.

        `job`, the batches and the outputs must be picklable.

        Raises:
            InputError: The workers are misconfigured.
            OSError: The workers failed during the run.
        """
        start_time = time.monotonic()
        batch_iterator = iter(batches)
        for batch_index, batch in enumerate(batch_iterator):
            if executor := self._start_executor(job, batch_index, time.monotonic() - start_time):
                with closing(executor):
                    yield from map_in_order(executor, chain([batch], batch_iterator))
                return
            yield batch, job(batch)

    def _start_executor[Batch, Output](
        self, job: Callable[[Batch], Output], batch_index: int, elapsed_seconds: float
    ) -> ProcessExecutor[Batch, Output] | DaskExecutor[Batch, Output] | None:
        """Return an executor for the remaining batches, or None to run this batch in process."""
        if self.scheduler:
            return DaskExecutor(job, self.scheduler)
        # The first batch runs in process, so that any download or error happens only once.
        if batch_index == 0:
            return None
        if not self.count and elapsed_seconds <= MIN_SECONDS_BEFORE_PARALLEL:
            return None
        process_count = self.count or get_cpu_count()
        return ProcessExecutor(job, process_count) if process_count > 1 else None


SERIAL = Workers()
"""Runs every batch in the calling process. This is the library's default."""
