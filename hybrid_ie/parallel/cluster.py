"""The executor for a Dask cluster.

A job holds a model, so it is sent to each worker once, outside the task graph, and tasks refer to
it by id. A worker that joins or restarts later reports that it lacks the job; it is then sent the
job, and the batch is submitted again. The scheduler stores no job, and needs no hybrid-ie.
"""

import asyncio
import logging
import pickle
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Coroutine
from concurrent.futures import CancelledError, Future, wait
from contextlib import suppress
from typing import Any
from uuid import uuid4

from hybrid_ie.errors import InputError, import_optional_dependency
from hybrid_ie.parallel import dask_worker
from hybrid_ie.version import VERSION

logger = logging.getLogger(__name__)

CONNECT_TIMEOUT_SECONDS = 15
CLOSE_TIMEOUT_SECONDS = 5

RESPONSE_TIMEOUT_SECONDS = 60
"""A scheduler that does not answer a request for this long is considered lost."""

NO_WORKER_TIMEOUT_SECONDS = 60
"""A run fails once the cluster has had no worker for this long."""

POLL_INTERVAL_SECONDS = 1.0
"""The time between checks of the scheduler and its workers, while waiting for an output."""

MAX_DELIVERY_FAILURES = 3
"""A run fails once a connected worker has failed this many times to receive the job."""

MIN_ASSUMED_WORKER_COUNT = 2
"""Batches are queued for at least this many workers, since more may join."""

CLIENT_LOGGERS = [logging.getLogger(name) for name in ("distributed.client", "distributed.batched")]
"""The loggers on which a Dask client reports the loss of its scheduler."""


class DaskExecutor[Batch, Output]:
    """A `BatchExecutor` that runs `job` on the workers of the scheduler at `scheduler_address`.

    Its coroutines run in the Dask client's event loop, which has a thread of its own.

    Raises:
        InputError: Dask is not installed, or no scheduler answers.
    """

    def __init__(self, job: Callable[[Batch], Output], scheduler_address: str) -> None:
        self._distributed = import_optional_dependency(
            "distributed", extra="dask", purpose="A Dask scheduler"
        )
        self.worker_count = MIN_ASSUMED_WORKER_COUNT
        self._scheduler_address = scheduler_address
        self._job_id, self._job_bytes = uuid4().hex, pickle.dumps(job)
        self._batch_task = dask_worker.make_batch_task(self._job_id)
        self._delivery_locks = defaultdict[str, asyncio.Lock](asyncio.Lock)
        self._delivery_failure_counts = Counter[str]()
        self._unfinished_futures: set[Future[Any]] = set()
        self._no_worker_deadline: float | None = None
        try:
            self._client = self._distributed.Client(
                scheduler_address, timeout=CONNECT_TIMEOUT_SECONDS, set_as_default=False
            )
        except OSError, ValueError:
            raise InputError(
                f"No Dask scheduler answers at {scheduler_address}. Start one, or omit --scheduler."
            ) from None
        for client_logger in CLIENT_LOGGERS:
            client_logger.addFilter(self._is_reportable)
        self._initial_delivery = self._start_coroutine(self._deliver_job_to_all_workers())

    def submit_batch(self, batch: Batch) -> Future[Output]:
        """Queue `batch` on the scheduler."""
        return self._start_coroutine(self._run_batch(pickle.dumps(batch)))

    def wait_for_output(self, future: Future[Output]) -> Output:
        """Return the output of a submitted batch.

        Raises:
            InputError: A worker has another version of hybrid-ie, or none.
            OSError: The scheduler was lost, it had no worker for NO_WORKER_TIMEOUT_SECONDS, or
                the batch killed every worker that ran it.
        """
        while not wait([future], POLL_INTERVAL_SECONDS).done:
            self._check_for_workers()
        try:
            return future.result()
        except self._distributed.KilledWorker:
            raise OSError(
                "Several Dask workers died while running the same batch, possibly for lack of "
                "memory. Raise their --memory-limit."
            ) from None
        except CancelledError:
            raise self._make_connection_error() from None
        except Exception:
            self._count_workers()  # Raises instead if the cause is the loss of the scheduler.
            raise

    def close(self) -> None:
        """Cancel the unfinished batches, remove the job from the workers, and disconnect."""
        for future in self._unfinished_futures.copy():
            future.cancel()
        # The run's own result or exception matters more than a failure to clean up.
        if self._is_connected():
            with suppress(OSError):
                self._client.run(
                    dask_worker.remove_job,
                    self._job_id,
                    on_error="ignore",
                    callback_timeout=CLOSE_TIMEOUT_SECONDS,
                )
        with suppress(OSError):
            self._client.close(timeout=CLOSE_TIMEOUT_SECONDS)
        for client_logger in CLIENT_LOGGERS:
            client_logger.removeFilter(self._is_reportable)

    def _is_reportable(self, record: logging.LogRecord) -> bool:
        """Return False for Dask's traceback of a lost connection, which is raised as an error."""
        connection_errors = (asyncio.CancelledError, self._distributed.comm.CommClosedError)
        return not (record.exc_info and isinstance(record.exc_info[1], connection_errors))

    def _start_coroutine[T](self, coroutine: Coroutine[Any, Any, T]) -> Future[T]:
        if not self._is_connected():
            coroutine.close()
            raise self._make_connection_error()
        future = asyncio.run_coroutine_threadsafe(coroutine, self._client.loop.asyncio_loop)
        self._unfinished_futures.add(future)
        future.add_done_callback(self._unfinished_futures.discard)
        return future

    async def _run_batch(self, batch_bytes: bytes) -> Output:
        """Submit a batch until it reaches a worker that has the job, and return its output."""
        await asyncio.shield(asyncio.wrap_future(self._initial_delivery))
        while True:
            worker_address, output_bytes = await self._client.submit(
                self._batch_task, batch_bytes, pure=False
            )
            if output_bytes is not None:
                output: Output = pickle.loads(output_bytes)
                return output
            await self._deliver_job(worker_address)

    async def _deliver_job_to_all_workers(self) -> None:
        await asyncio.gather(*map(self._deliver_job, await self._list_workers()))

    async def _deliver_job(self, worker_address: str) -> None:
        """Send the job to a worker, unless it has the job already or has left the cluster."""

        async def call_on_worker(function: Callable[..., Any], *arguments: object) -> Any:
            replies = await self._client.run(function, *arguments, workers=[worker_address])
            return replies[worker_address]

        async with self._delivery_locks[worker_address]:
            if worker_address not in await self._list_workers():
                return
            try:
                worker_version = await call_on_worker(dask_worker.make_version_probe())
                _check_worker_version(worker_address, worker_version)
                if not await call_on_worker(dask_worker.has_job, self._job_id):
                    await call_on_worker(dask_worker.store_job, self._job_id, self._job_bytes)
            except OSError as error:  # Usually the worker has just died, and others take over.
                self._delivery_failure_counts[worker_address] += 1
                if self._delivery_failure_counts[worker_address] >= MAX_DELIVERY_FAILURES:
                    raise ConnectionError(
                        f"The Dask scheduler cannot reach its worker at {worker_address} "
                        f"({error}). Check the network, or stop that worker."
                    ) from None

    async def _list_workers(self) -> list[str]:
        """Return the addresses of the cluster's workers, and update `worker_count`."""
        worker_addresses = list(await self._client.nthreads())
        self.worker_count = max(len(worker_addresses), MIN_ASSUMED_WORKER_COUNT)
        return worker_addresses

    def _count_workers(self) -> int:
        """Ask the scheduler for its number of workers, and raise ConnectionError if it is lost."""
        try:
            reply = self._start_coroutine(self._list_workers())
            return len(reply.result(RESPONSE_TIMEOUT_SECONDS))
        except OSError, CancelledError:
            raise self._make_connection_error() from None

    def _check_for_workers(self) -> None:
        """Warn when the cluster has no worker, and raise TimeoutError if that persists."""
        if self._count_workers() > 0:
            self._no_worker_deadline = None
        elif self._no_worker_deadline is None:
            self._no_worker_deadline = time.monotonic() + NO_WORKER_TIMEOUT_SECONDS
            logger.warning(
                "The Dask scheduler at %s has no workers. Waiting up to %s seconds for one.",
                self._scheduler_address,
                NO_WORKER_TIMEOUT_SECONDS,
            )
        elif time.monotonic() > self._no_worker_deadline:
            raise TimeoutError(
                f"The Dask scheduler at {self._scheduler_address} had no workers for "
                f"{NO_WORKER_TIMEOUT_SECONDS} seconds. Start one with: "
                f"dask worker {self._scheduler_address} --nthreads 1"
            )

    def _is_connected(self) -> bool:
        return bool(self._client.status == "running")

    def _make_connection_error(self) -> ConnectionError:
        return ConnectionError(
            f"Lost the connection to the Dask scheduler at {self._scheduler_address}. Restart it, "
            "and run the same command again: extract with -o resumes where it stopped."
        )


def _check_worker_version(worker_address: str, worker_version: str | None) -> None:
    """Raise InputError unless the worker's hybrid-ie is this version, which results record."""
    if worker_version == VERSION:
        return
    installation = (
        f"hybrid-ie {worker_version}" if worker_version else "no hybrid-ie, or an old one"
    )
    raise InputError(
        f"The Dask worker at {worker_address} has {installation}; expected version {VERSION}. "
        "Install that version on every worker, and restart them."
    )
