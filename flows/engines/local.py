"""Engines run a step over its jobs. The steps, and their order, are the same under each."""

import gc
import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from functools import partial
from typing import Protocol, Self

from opora.flows.engines.progress import progress
from opora.flows.engines.workers import Job, Result, Workers

# The names of the steps whose results a step uses. None stands for the step before it.
After = Sequence[str] | None


class Engine(Protocol):
    """Under Prefect, each `run` and each job of a `map` is a task that bears the step's name.

    A task that raises TransientError may be retried, so doing it twice must do no harm.
    """

    name: str

    def run(self, name: str, work: Callable[[], Result], *, after: After = None) -> Result:
        """A step that stays in this thread, such as one that opens the warehouse."""

    def map(
        self,
        name: str,
        step: Callable[[Job], Result],
        jobs: Sequence[Job],
        *,
        spread: bool = True,
        after: After = None,
    ) -> list[Result]:
        """Results in the order of the jobs. Work too small to `spread` need not start workers."""

    def about(self, subject: str) -> "Engine":
        """The same engine, for a line of steps of its own, such as one repository's."""

    def each(self, function: Callable[[Job], Result], items: Sequence[Job]) -> list[Result]:
        """Call a function that itself uses `map` on each item, side by side if that helps."""

    def prepare(self, module: str, job_count: int) -> None:
        """A `map` of a step from this module is coming: workers may start now."""

    def release(self) -> None:
        """Give back the workers' memory; a later `map` starts them again."""


class LocalEngine:
    """Runs steps in this process, or in worker processes that it starts on first need."""

    name = "local"

    def __init__(self, workers: int | None = None) -> None:
        self.worker_count = workers or _usable_cores()
        self._workers: Workers | None = None
        self._starting = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.release()

    def prepare(self, module: str, job_count: int) -> None:
        if workers := self.workers_for(job_count, spread=True):
            workers.load(module, job_count)

    def release(self) -> None:
        if self._workers:
            self._workers.stop()
            self._workers = None

    def about(self, subject: str) -> Self:
        return self

    def run(self, name: str, work: Callable[[], Result], *, after: After = None) -> Result:
        return work()

    def map(
        self,
        name: str,
        step: Callable[[Job], Result],
        jobs: Sequence[Job],
        *,
        spread: bool = True,
        after: After = None,
    ) -> list[Result]:
        with progress(name, len(jobs)) as advance:
            if workers := self.workers_for(len(jobs), spread):
                return workers.map(step, jobs, advance)
            if min(len(jobs), self.worker_count) < 2:
                return _gathered((run_step(step, job) for job in jobs), advance)
            # Much of a step is spent in Polars, which lets other threads run.
            with _collector_paused(), ThreadPoolExecutor(self.worker_count) as threads:
                return _gathered(threads.map(partial(run_step, step), jobs), advance)

    def each(self, function: Callable[[Job], Result], items: Sequence[Job]) -> list[Result]:
        return [function(item) for item in items]

    def workers_for(self, job_count: int, spread: bool) -> Workers | None:
        """None where the work is better done in this process."""
        with self._starting:
            if not self._workers and spread and min(job_count, self.worker_count) > 1:
                self._workers = Workers(self.worker_count)
            return self._workers


def _gathered(results: Iterable[Result], advance: Callable[[], object]) -> list[Result]:
    gathered = []
    for result in results:
        gathered.append(result)
        advance()
    return gathered


def run_step(step: Callable[[Job], Result], job: Job) -> Result:
    with _collector_paused():
        return step(job)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Steps make millions of small objects that the collector would walk again and again."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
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


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
