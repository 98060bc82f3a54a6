"""Threads for one book. They gain where ONNX Runtime or a matrix product releases the GIL."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache

MAX_THREADS = 4


def get_thread_count() -> int:
    """Return the number of threads to use. Worker processes set it through OMP_NUM_THREADS."""
    thread_limit = os.environ.get("OMP_NUM_THREADS", "")
    default_count = min(MAX_THREADS, os.process_cpu_count() or 1)
    return max(1, int(thread_limit)) if thread_limit.isdecimal() else default_count


def start_task[T](function: Callable[[], T]) -> Callable[[], T]:
    """Start `function` in a thread, and return a callable that waits for its value or error.

    If the thread count is 1, `function` runs on the first call of that callable instead.
    """
    if get_thread_count() == 1:
        return cache(function)
    executor = ThreadPoolExecutor(1)
    future = executor.submit(function)
    executor.shutdown(wait=False)
    return future.result


def map_in_threads[A, T](function: Callable[[A], T], items: Iterable[A]) -> Iterator[T]:
    """Yield the value of `function` for each of `items`, in order, computed in parallel."""
    with ThreadPoolExecutor(get_thread_count()) as pool:
        yield from pool.map(function, items)
