"""Worker processes. Each remembers what its jobs taught it, so neighbouring jobs go to one."""

import gc
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, ProcessPoolExecutor, wait
from contextlib import contextmanager
from importlib import import_module
from itertools import pairwise
from multiprocessing import parent_process
from multiprocessing.context import SpawnContext, SpawnProcess
from queue import LifoQueue
from types import ModuleType
from typing import TypeVar

from opora.flows.engines.memory import keep_freed_memory
from opora.layers.core.errors import TransientError

Job = TypeVar("Job")
Result = TypeVar("Result")


class Workers:
    """A process starts with its first job."""

    def __init__(self, count: int) -> None:
        self._pools = [_pool_of_one() for _ in range(count)]
        self._idle: LifoQueue[int] = LifoQueue()
        for worker in reversed(range(count)):
            self._idle.put(worker)

    def load(self, module: str, count: int) -> None:
        """Have some of them start, and import a module, while the caller goes on."""
        for pool in self._pools[:count]:
            pool.submit(_import, module)

    def map(
        self, step: Callable[[Job], Result], jobs: Sequence[Job], advance: Callable[[], object]
    ) -> list[Result]:
        count = min(len(jobs), len(self._pools))
        stretches = Stretches(len(jobs), count)
        futures: dict[int, Future[Result]] = {}
        running: dict[Future[Result], int] = {}

        def occupy(worker: int) -> None:
            if (position := stretches.next_for(worker)) is not None:
                futures[position] = self._pools[worker].submit(step, jobs[position])
                running[futures[position]] = worker

        with _deaths_explained():
            for worker in range(count):
                occupy(worker)
            while running:
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    future.result()
                    occupy(running.pop(future))
                    advance()
        return [futures[position].result() for position in range(len(jobs))]

    def run(self, step: Callable[[Job], Result], job: Job) -> Result:
        """One job, on whichever worker is idle. Several threads may call this at once."""
        worker = self._idle.get()
        with _deaths_explained():
            try:
                return self._pools[worker].submit(step, job).result()
            except BrokenExecutor:
                self._pools[worker] = _pool_of_one()  # for a retry
                raise
            finally:
                self._idle.put(worker)

    def stop(self) -> None:
        # Whatever they are doing is either done or no longer wanted, and safe to cut short.
        for pool in self._pools:
            for process in list(pool._processes.values()):
                process.kill()
        for pool in self._pools:
            pool.shutdown(cancel_futures=True)


class Stretches:
    """Deals out positions, a run of them to each worker.

    One that has finished its own helps with the longest, from the end that its owner is far from.
    """

    def __init__(self, positions: int, workers: int) -> None:
        bounds = [0, *(positions * count // workers for count in range(1, workers + 1))]
        self._left = [deque(range(start, stop)) for start, stop in pairwise(bounds)]

    def next_for(self, worker: int) -> int | None:
        if own := self._left[worker]:
            return own.popleft()
        longest = max(self._left, key=len)
        return longest.pop() if longest else None


def _pool_of_one() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, _WorkerContext(), initializer=_become_worker)


@contextmanager
def _deaths_explained() -> Iterator[None]:
    try:
        yield
    except BrokenExecutor:
        raise TransientError(
            "a worker process died, perhaps for lack of memory",
            "Run this again: finished work is kept. Fewer --workers need less memory.",
        ) from None


class _Worker(SpawnProcess):
    def start(self) -> None:
        # Spawning imports the main module again: a user's unguarded script, or all of Prefect.
        with _STARTING:
            main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
            try:
                super().start()
            finally:
                sys.modules["__main__"] = main


class _WorkerContext(SpawnContext):
    Process = _Worker


_STARTING = threading.Lock()


def _become_worker() -> None:
    # Each core has its worker already, so the libraries' own threads would only contend.
    os.environ.update(POLARS_MAX_THREADS="1", OPENBLAS_NUM_THREADS="1")
    keep_freed_memory()
    # Steps keep millions of small objects, such as the linker's memo, and leave no cycles.
    gc.disable()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)


def _import(module: str) -> None:
    import_module(module)
