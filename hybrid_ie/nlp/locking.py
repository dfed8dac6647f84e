"""The process-wide lock that serializes parsing and the loading of resources."""

import os
import threading
from functools import cached_property
from typing import Any, Self, overload

# A thread takes RESOURCE_LOCK before the lock of `limit_blas_threads`, so a fork must do so too.
# Fork handlers run in reverse order of registration, so that module must register first.
import hybrid_ie.arrays  # noqa: F401

RESOURCE_LOCK = threading.RLock()
"""Held while a resource is loaded, and while the parser or the parse cache is in use.

A spaCy pipeline is not thread-safe: leaving a memory zone frees words that another thread may be
using. One lock serves all preprocessors, since they share the cache file and the BLAS thread limit.
"""

if hasattr(os, "register_at_fork"):
    # A fork waits for the lock. The child would otherwise inherit it held by a thread that no
    # longer exists, with an open memory zone or SQLite transaction.
    os.register_at_fork(
        before=RESOURCE_LOCK.acquire,
        after_in_parent=RESOURCE_LOCK.release,
        after_in_child=RESOURCE_LOCK.release,
    )


class locked_cached_property[T](cached_property[T]):
    """A `cached_property` that is computed only once, under RESOURCE_LOCK.

    Later reads find the value in the instance's `__dict__`, and do not take the lock.
    """

    @overload
    def __get__(self, instance: None, owner: type[Any] | None = None) -> Self: ...

    @overload
    def __get__(self, instance: object, owner: type[Any] | None = None) -> T: ...

    def __get__(self, instance: object, owner: type[Any] | None = None) -> T | Self:
        with RESOURCE_LOCK:
            return super().__get__(instance, owner)
