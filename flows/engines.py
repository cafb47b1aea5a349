"""Engines run a step over its jobs. The steps, and their order, are the same under each."""

import gc
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import (
    BrokenExecutor,
    Future,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
    as_completed,
)
from contextlib import contextmanager
from contextvars import copy_context
from multiprocessing import parent_process
from multiprocessing.context import SpawnContext, SpawnProcess
from types import ModuleType
from typing import Protocol, Self, TypeVar

from opora.flows.progress import progress
from opora.layers.errors import TransientError

Job = TypeVar("Job")
Result = TypeVar("Result")


class Engine(Protocol):
    name: str

    def map(
        self, label: str, step: Callable[[Job], Result], jobs: Sequence[Job], *, spread: bool = True
    ) -> list[Result]:
        """Results in the order of the jobs. Work too small to `spread` need not start workers."""

    def each(self, function: Callable[[Job], Result], items: Sequence[Job]) -> list[Result]:
        """Call a function that itself uses `map` on each item, side by side if that helps."""

    def release(self) -> None:
        """Give back the workers' memory; a later `map` starts them again."""


class LocalEngine:
    """Runs steps in this process, or in worker processes that it starts on first need."""

    name = "local"

    def __init__(self, workers: int | None = None) -> None:
        self.workers = workers or _usable_cores()
        self._pool: ProcessPoolExecutor | None = None
        self._starting = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.release()

    def release(self) -> None:
        if self._pool:
            # Whatever they are doing is either done or no longer wanted, and safe to cut short.
            for worker in list(self._pool._processes.values()):
                worker.kill()
            self._pool.shutdown(cancel_futures=True)
            self._pool = None

    def map(
        self, label: str, step: Callable[[Job], Result], jobs: Sequence[Job], *, spread: bool = True
    ) -> list[Result]:
        with progress(label, len(jobs)) as advance:
            if not self.would_spread(len(jobs), spread):
                results = []
                for job in jobs:
                    results.append(run_step(step, job))
                    advance()
                return results
            with worker_faults():
                futures = [self.submit(step, job) for job in jobs]
                for future in as_completed(futures):
                    future.result()
                    advance()
            return [future.result() for future in futures]

    def each(self, function: Callable[[Job], Result], items: Sequence[Job]) -> list[Result]:
        return [function(item) for item in items]

    def would_spread(self, job_count: int, spread: bool) -> bool:
        return self._pool is not None or (spread and min(job_count, self.workers) > 1)

    def submit(self, step: Callable[[Job], Result], job: Job) -> Future[Result]:
        with self._starting:
            self._pool = self._pool or ProcessPoolExecutor(
                self.workers, _WorkerContext(), initializer=_become_worker
            )
            return self._pool.submit(_run_in_worker, step, job)


def run_step(step: Callable[[Job], Result], job: Job) -> Result:
    """Steps make millions of small objects that the collector would walk again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        return step(job)
    finally:
        if was_enabled:
            gc.enable()


@contextmanager
def alongside(work: Callable[[], object]) -> Iterator[None]:
    """Do some work in a thread during the block, and wait for it at the end."""
    with ThreadPoolExecutor(1) as thread:
        future = thread.submit(copy_context().run, work)
        yield
        future.result()


@contextmanager
def worker_faults() -> Iterator[None]:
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
        main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
        try:
            super().start()
        finally:
            sys.modules["__main__"] = main


class _WorkerContext(SpawnContext):
    Process = _Worker


def _run_in_worker(step: Callable[[Job], Result], job: Job) -> Result:
    # What survives a step, such as the linker's memo, lives until the worker is stopped.
    gc.disable()
    result = step(job)
    gc.collect()
    gc.freeze()
    return result


def _become_worker() -> None:
    # Each core has its worker already, so the libraries' own threads would only contend.
    os.environ.update(POLARS_MAX_THREADS="1", OPENBLAS_NUM_THREADS="1")
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
