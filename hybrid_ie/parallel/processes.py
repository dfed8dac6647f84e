"""The executor for a pool of processes on this machine."""

import os
import pickle
import signal
import sys
import threading
from collections.abc import Buffer, Callable
from concurrent.futures import BrokenExecutor, Future
from typing import Any, cast
lazy from concurrent.futures import ProcessPoolExecutor
lazy from ctypes import c_bool
lazy from multiprocessing import get_context, get_start_method, parent_process
lazy from multiprocessing.context import BaseContext

lazy import joblib  # type: ignore[import-untyped, unused-ignore]

from hybrid_ie.errors import InputError
from hybrid_ie.parallel.executor import PickledJob

DEFAULT_START_METHOD = "fork" if sys.platform == "linux" else None
"""A forked worker shares the loaded model, and its script needs no `__main__` guard."""

MAX_WINDOWS_PROCESS_COUNT = 61
"""`ProcessPoolExecutor` refuses more, because of a limit of Windows' WaitForMultipleObjects."""

_worker_job: Callable[[Any], Any]
"""In a worker process, the job that it runs."""


def get_cpu_count() -> int:
    """Return the number of CPUs that this process may use.

    The count respects CPU affinity and a container's cgroup quota. The first call imports joblib.
    """
    return int(joblib.cpu_count())


class ProcessExecutor[Batch, Output]:
    """A `BatchExecutor` that runs `job` in `process_count` child processes.

    On Windows, `process_count` is reduced to at most MAX_WINDOWS_PROCESS_COUNT.
    """

    def __init__(self, job: Callable[[Batch], Output], process_count: int) -> None:
        if sys.platform == "win32":
            process_count = min(process_count, MAX_WINDOWS_PROCESS_COUNT)
        self.worker_count = process_count
        context = get_context(get_start_method(allow_none=True) or DEFAULT_START_METHOD)
        self._start_method = context.get_start_method()
        if self._start_method != "fork":
            job = PickledJob(_pickle_to_shared_memory(job, context))
        self._has_worker_started = context.RawValue(c_bool, False)
        self._pool = ProcessPoolExecutor(
            self.worker_count,
            context,
            initializer=_initialize_worker,
            initargs=(job, self._has_worker_started),
        )

    def submit_batch(self, batch: Batch) -> Future[Output]:
        """Queue `batch` for the next idle process."""
        try:
            return self._pool.submit(_run_worker_job, batch)
        except BrokenExecutor, EOFError, ConnectionError:  # The last two come from a fork server.
            raise self._make_worker_error() from None

    def wait_for_output(self, future: Future[Output]) -> Output:
        """Return the output of a submitted batch.

        Raises:
            InputError: No process could start, because the script lacks a `__main__` guard.
            OSError: A process was killed.
        """
        try:
            return future.result()
        except BrokenExecutor:
            raise self._make_worker_error() from None

    def close(self) -> None:
        """Cancel the queued batches, and wait for the processes to exit."""
        self._pool.shutdown(cancel_futures=True)

    def _make_worker_error(self) -> InputError | OSError:
        """Return the exception that explains why the pool lost a process.

        Unless it is forked, a worker imports the main script before its initializer runs. A script
        with no guard then tries to start workers of its own, which ends that process.
        """
        if self._start_method != "fork" and not self._has_worker_started.value:
            return InputError(
                "The worker processes exited during startup. With the start method "
                f"{self._start_method!r}, each one imports the main script, so the script must be "
                'a file that keeps its work under the guard `if __name__ == "__main__":`.'
            )
        return OSError(
            f"One of {self.worker_count} worker processes was killed, possibly for lack of "
            "memory. Use fewer workers."
        )


def _pickle_to_shared_memory(job: object, context: BaseContext) -> Buffer:
    """Return the pickled `job` in memory that spawned processes map instead of receiving.

    A large startup argument would block the parent until each child in turn had read it.
    """
    job_bytes = pickle.dumps(job)
    shared_bytes = context.RawArray("c", len(job_bytes))
    shared_bytes.raw = job_bytes
    return cast(Buffer, shared_bytes)


def _initialize_worker(job: Callable[[Any], Any], has_worker_started: c_bool) -> None:
    """Store `job`, leave Ctrl-C to the parent, and arrange to exit when the parent does."""
    global _worker_job
    _worker_job = job
    has_worker_started.value = True
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)


def _run_worker_job(batch: Any) -> Any:
    return _worker_job(batch)
