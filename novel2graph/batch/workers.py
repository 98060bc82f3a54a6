"""Executors with one protocol: in this process, in worker processes, or on a Dask cluster."""

import gc
import os
import signal
import sys
import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any, Protocol

from novel2graph import extras
from novel2graph.errors import BookError, SetupError

if TYPE_CHECKING:
    from concurrent.futures import ProcessPoolExecutor


MAX_DEFAULT_JOBS = 8  # Each process holds its own models, about 400 MB.
PREFETCH_PER_WORKER = 4
_WORKER_DIED_MESSAGE = (
    "the process that worked on it kept dying. It may need more memory: try it with --jobs 1."
)

# A novel allocates millions of small objects and few cycles, so collect garbage rarely.
GC_THRESHOLDS = (2_000_000, 10, 10)
# An ONNX batch takes about 3 ms. By default its thread would then wait 5 ms for the GIL.
GIL_SWITCH_SECONDS = 0.0005


class Executor(Protocol):
    @property
    def prefetch_count(self) -> int:
        """The number of tasks to submit beyond the awaited one. This bounds the memory use."""

    def submit_task[A, T](self, function: Callable[[A], T], item: A) -> Callable[[], T]:
        """Submit `function(item)`, and return a callable that waits for its value or error."""

    def close(self) -> None:
        """Stop immediately, and discard unfinished tasks."""


def create_executor(
    book_count: int, jobs: int | None = None, scheduler: str | None = None
) -> Executor:
    if scheduler:
        return DaskExecutor(scheduler)
    process_count = min(book_count, jobs or min(count_usable_cores(), MAX_DEFAULT_JOBS))
    return ProcessExecutor(process_count) if process_count > 1 else InlineExecutor()


def create_auxiliary_executor(jobs: int | None, module: str) -> Executor:
    """Return an executor for a part of one book's work: a process, if `jobs` allows a second one.

    The process imports `module` at once, while this one works.
    """
    if (jobs or count_usable_cores()) < 2:
        return InlineExecutor()
    executor = ProcessExecutor(1)
    executor.submit_task(_preload_module, module)
    return executor


def _preload_module(name: str) -> None:
    import_module(name)  # A module cannot be pickled as a result.


def count_usable_cores() -> int:
    return os.process_cpu_count() or 1


def prefetch_items[T](items: Iterable[T], executor: Executor) -> Iterator[T]:
    """Yield `items` in order, consuming `executor.prefetch_count` of them in advance."""
    buffered: deque[T] = deque()
    for item in items:
        buffered.append(item)
        while len(buffered) > executor.prefetch_count:
            yield buffered.popleft()
    while buffered:
        yield buffered.popleft()


class InlineExecutor:
    prefetch_count = 0

    def submit_task[A, T](self, function: Callable[[A], T], item: A) -> Callable[[], T]:
        return partial(function, item)

    def close(self) -> None:
        pass


class ProcessExecutor:
    """Worker processes, started on demand. Each has its own pool, as a crash breaks a pool."""

    def __init__(self, process_count: int) -> None:
        from concurrent.futures import ThreadPoolExecutor

        self.prefetch_count = process_count * PREFETCH_PER_WORKER
        self._threads_per_worker = max(1, count_usable_cores() // process_count)
        self._dispatch_threads = ThreadPoolExecutor(process_count)
        self._pools: dict[int, tuple[ProcessPoolExecutor, Any]] = {}
        self._lock = threading.Lock()
        self._closed = False

    def submit_task[A, T](self, function: Callable[[A], T], item: A) -> Callable[[], T]:
        return self._dispatch_threads.submit(self._run_task, function, item).result

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for _, sender in self._pools.values():
                sender.close()
        self._dispatch_threads.shutdown(cancel_futures=True)
        for pool, _ in self._pools.values():
            pool.shutdown()

    def _run_task[A, T](self, function: Callable[[A], T], item: A) -> T:
        from concurrent.futures import BrokenExecutor

        thread_id = threading.get_ident()
        for _attempt in range(2):
            try:
                with self._lock:
                    if self._closed:
                        break
                    if thread_id not in self._pools:
                        self._pools[thread_id] = self._create_pool()
                    _block_sigint()
                    future = self._pools[thread_id][0].submit(function, item)
                return future.result()
            except BrokenExecutor:
                with self._lock:
                    del self._pools[thread_id]
        raise BookError(_WORKER_DIED_MESSAGE)

    def _create_pool(self) -> tuple[ProcessPoolExecutor, Any]:
        import multiprocessing
        from concurrent.futures import ProcessPoolExecutor

        context = multiprocessing.get_context("spawn")  # Forking is unsafe once threads run.
        receiver, sender = context.Pipe(duplex=False)
        return ProcessPoolExecutor(
            1, context, _initialise_worker, (receiver, self._threads_per_worker)
        ), sender


def _block_sigint() -> None:
    """Block SIGINT in this thread, so that a worker that is starting does not print Ctrl-C."""
    if hasattr(signal, "pthread_sigmask"):
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])


def _initialise_worker(receiver: Any, thread_count: int) -> None:
    """Limit this worker to `thread_count` threads, and exit when the pipe `receiver` closes."""

    def exit_with_parent() -> None:
        try:
            receiver.recv()
        finally:
            os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ["OMP_NUM_THREADS"] = str(thread_count)
    threading.Thread(target=exit_with_parent, daemon=True).start()
    configure_process()


@contextmanager
def reduce_gc_frequency() -> Iterator[None]:
    """Raise the garbage collector's thresholds for the block, and then restore the caller's."""
    previous_thresholds = gc.get_threshold()
    gc.set_threshold(*GC_THRESHOLDS)
    try:
        yield
    finally:
        gc.set_threshold(*previous_thresholds)


def configure_process() -> None:
    """Set process-wide options of the interpreter. Never call it in a caller's process."""
    sys.setswitchinterval(GIL_SWITCH_SECONDS)
    gc.set_threshold(*GC_THRESHOLDS)
    warnings.formatwarning = lambda message, *_, **__: f"warning: {message}\n"


class DaskExecutor:
    """A client of the user's Dask cluster, which itself reruns the tasks of a lost worker."""

    def __init__(self, address: str) -> None:
        extras.require_extra("cluster", "--scheduler")
        try:
            self._client = import_module("distributed").Client(
                address, timeout=10, set_as_default=False
            )
        except (OSError, ValueError) as error:
            raise SetupError(
                f"--scheduler {address}: no Dask scheduler answers there. "
                "Give the address that `dask scheduler` printed, such as tcp://HOST:8786."
            ) from error
        if not self._client.nthreads():
            warnings.warn(
                f"the cluster has no workers yet. Run: dask worker {address}", stacklevel=1
            )

    @property
    def prefetch_count(self) -> int:
        threads: dict[str, int] = self._client.nthreads()
        return max(1, sum(threads.values())) * PREFETCH_PER_WORKER

    def submit_task[A, T](self, function: Callable[[A], T], item: A) -> Callable[[], T]:
        # Wrapped, so that Dask does not search the item for tasks.
        return partial(
            self._wait_for_result, self._client.submit(partial(function, item), pure=False)
        )

    def close(self) -> None:
        self._client.close()

    def _wait_for_result(self, future: Any) -> Any:
        from concurrent.futures import CancelledError

        from distributed import KilledWorker

        try:
            return future.result()
        except KilledWorker as error:
            raise BookError(_WORKER_DIED_MESSAGE) from error
        except CancelledError as error:
            raise SetupError("the Dask scheduler went away. Start it, and run again.") from error
        finally:
            future.release()
