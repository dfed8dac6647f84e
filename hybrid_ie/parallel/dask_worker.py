"""The functions that run on a Dask worker: a store of jobs, and the task that runs a batch.

Dask passes its `Worker` object to any parameter named `dask_worker`. The functions that may reach
a worker without this version of hybrid-ie are nested and use no globals, so that Dask pickles
their code instead of a reference to this module.
"""

import pickle
import threading
import time
from collections.abc import Callable
from typing import Any

from hybrid_ie.parallel.executor import PickledJob

MAX_IDLE_SECONDS = 600
"""A job that is unused for this long is dropped when another arrives: its client may be dead."""

_JOB_STORE_ATTRIBUTE = "hybrid_ie_jobs"

_batch_lock = threading.Lock()
"""Runs one batch at a time. A worker may have several threads, and a job need not allow that."""


class _StoredJob:
    """A job whose batches and outputs are pickled, with the time at which it was last used."""

    def __init__(self, job_bytes: bytes) -> None:
        self._job = PickledJob(job_bytes)
        self.last_use_time = time.monotonic()

    def __call__(self, batch_bytes: bytes) -> bytes:
        with _batch_lock:
            self.last_use_time = time.monotonic()
            return pickle.dumps(self._job(pickle.loads(batch_bytes)))


def has_job(job_id: str, dask_worker: Any) -> bool:
    """Return whether the worker stores the job `job_id`."""
    return job_id in _get_job_store(dask_worker)


def store_job(job_id: str, job_bytes: bytes, dask_worker: Any) -> None:
    """Store a pickled job on the worker, and drop the jobs idle for over MAX_IDLE_SECONDS."""
    jobs_by_id = _get_job_store(dask_worker)
    for stored_id, job in list(jobs_by_id.items()):
        if time.monotonic() - job.last_use_time > MAX_IDLE_SECONDS:
            del jobs_by_id[stored_id]
    jobs_by_id[job_id] = _StoredJob(job_bytes)


def remove_job(job_id: str, dask_worker: Any) -> None:
    """Release the memory of the job `job_id`, if the worker stores it."""
    _get_job_store(dask_worker).pop(job_id, None)


def _get_job_store(dask_worker: Any) -> dict[str, _StoredJob]:
    jobs_by_id: dict[str, _StoredJob] = vars(dask_worker).setdefault(_JOB_STORE_ATTRIBUTE, {})
    return jobs_by_id


def make_batch_task(job_id: str) -> Callable[[bytes], tuple[str, bytes | None]]:
    """Return the Dask task that runs the stored job `job_id` on a pickled batch.

    The task returns the worker's address and the pickled output, which is None if that worker
    does not store the job.
    """
    job_store_attribute = _JOB_STORE_ATTRIBUTE

    def run_batch(batch_bytes: bytes) -> tuple[str, bytes | None]:
        from distributed import get_worker

        dask_worker = get_worker()
        job = getattr(dask_worker, job_store_attribute, {}).get(job_id)
        return dask_worker.address, None if job is None else job(batch_bytes)

    return run_batch


def make_version_probe() -> Callable[[], str | None]:
    """Return a function that gives a worker's hybrid-ie version, or None if it finds none."""

    def get_worker_version() -> str | None:
        try:
            from hybrid_ie.version import VERSION
        except ImportError:
            return None
        return VERSION

    return get_worker_version
