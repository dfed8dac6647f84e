"""The limit on native thread pools, under concurrent use."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
import sklearn.ensemble  # noqa: F401 (loads OpenMP, whose limit is per thread)
from threadpoolctl import threadpool_info, threadpool_limits

from hybrid_ie.arrays import limit_blas_threads

ORIGINAL_POOL_SIZE = 2


def get_pool_sizes():
    return {pool["num_threads"] for pool in threadpool_info()}


def set_pool_sizes(thread_count):
    # The empty context releases this thread's exclusive control of OpenBLAS.
    threadpool_limits(thread_count)
    with threadpool_limits():
        pass


def run_in_thread(thread, function, *arguments):
    return thread.submit(function, *arguments).result()


@pytest.fixture
def threads():
    """Two single-thread executors, in which every pool has ORIGINAL_POOL_SIZE threads."""
    with ThreadPoolExecutor(1) as first_thread, ThreadPoolExecutor(1) as second_thread:
        original_limits = threadpool_limits()
        for thread in (first_thread, second_thread):
            run_in_thread(thread, set_pool_sizes, ORIGINAL_POOL_SIZE)
        yield first_thread, second_thread
        with original_limits:  # Restores the sizes on exit.
            pass


@pytest.mark.parametrize("exit_order", [(0, 1), (1, 0)])
def test_limit_holds_until_the_last_thread_leaves_and_is_then_restored(threads, exit_order):
    contexts = [ExitStack(), ExitStack()]
    for thread, context in zip(threads, contexts, strict=True):
        run_in_thread(thread, lambda stack: stack.enter_context(limit_blas_threads()), context)
    for index in exit_order:
        assert run_in_thread(threads[index], get_pool_sizes) == {1}
        run_in_thread(threads[index], contexts[index].close)
    for thread in threads:
        assert run_in_thread(thread, get_pool_sizes) == {ORIGINAL_POOL_SIZE}


def test_leaving_a_nested_context_keeps_the_outer_limit():
    original_sizes = get_pool_sizes()
    with limit_blas_threads():
        with pytest.raises(ZeroDivisionError), limit_blas_threads():
            raise ZeroDivisionError
        assert get_pool_sizes() == {1}
    assert get_pool_sizes() == original_sizes
