"""A thread-safe limit on the thread pools of native BLAS and OpenMP libraries.

threadpoolctl's own context manager restores the size that it saw on entry. For a pool that the
whole process shares, that is wrong when two threads overlap: the first to leave lifts the limit
while the other still relies on it.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from threadpoolctl import LibController, OpenBLASController, get_cached_controller


class ThreadPoolLimiter:
    """Limits native thread pools to one thread while any Python thread is in `limit_pools`."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._active_context_count = 0
        # The controller and original size of each process-wide pool, by its library's path.
        self._shared_pools: dict[str, tuple[LibController, int]] = {}
        if hasattr(os, "register_at_fork"):  # A child must not inherit a lock that is held.
            os.register_at_fork(
                before=self._lock.acquire,
                after_in_parent=self._lock.release,
                after_in_child=self._lock.release,
            )

    @contextmanager
    def limit_pools(self) -> Iterator[None]:
        """Apply the limit. Contexts may be nested, and threads may leave them in any order."""
        thread_local_pools = []
        with self._lock:
            for pool in get_cached_controller().lib_controllers:
                if (original_size := pool.num_threads) is None:
                    continue
                if _is_thread_local(pool):
                    thread_local_pools.append((pool, original_size))
                else:
                    self._shared_pools.setdefault(pool.filepath, (pool, original_size))
                _resize_pool(pool, 1)
            self._active_context_count += 1
        try:
            yield
        finally:
            with self._lock:
                for pool, original_size in thread_local_pools:
                    _resize_pool(pool, original_size)
                self._active_context_count -= 1
                if self._active_context_count == 0:
                    for pool, original_size in self._shared_pools.values():
                        _resize_pool(pool, original_size)
                    self._shared_pools.clear()


def _is_thread_local(pool: LibController) -> bool:
    """Return whether resizing `pool` affects only the calling thread."""
    if pool.internal_api == "openmp":
        return bool(pool.prefix != "vcomp")  # Microsoft's runtime has one process-wide setting.
    if pool.internal_api == "openblas":
        return bool(pool.threading_layer == "openmp")
    return bool(pool.internal_api == "mkl")


def _resize_pool(pool: LibController, thread_count: int) -> None:
    pool.set_num_threads(thread_count)
    # threadpoolctl ignores other threads' OpenBLAS changes until the controlling thread is cleared.
    OpenBLASController.clear_controlling_thread()
