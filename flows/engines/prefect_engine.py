"""The engine that runs each shard and layer as a Prefect task."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from functools import partial
from typing import Any

from prefect import Task
from prefect.cache_policies import NO_CACHE
from prefect.futures import PrefectFuture, as_completed
from prefect.task_runners import TaskRunner, ThreadPoolTaskRunner

from opora.flows.engines.local import LocalEngine, run_step
from opora.flows.engines.progress import progress
from opora.flows.engines.workers import Job, Result
from opora.layers.core.errors import InputError, OporaError, TransientError
from opora.layers.sources.remote import without_credentials

# On a cluster, so many repositories have their shards under way at once.
REPOSITORIES_AT_ONCE = 4
DASK_CONNECT_TIMEOUT_S = 15


class PrefectEngine:
    """Tasks hand their work to the flow's one pool of processes, or else run on Dask."""

    name = "prefect"

    def __init__(self, runner: TaskRunner[Any], pool: LocalEngine | None) -> None:
        self._runner, self._pool = runner, pool

    def map(
        self, label: str, step: Callable[[Job], Result], jobs: Sequence[Job], *, spread: bool = True
    ) -> list[Result]:
        workers = self._pool.workers_for(len(jobs), spread) if self._pool else None
        run = workers.run if workers else run_step
        task = Task(_perform, name=label, cache_policy=NO_CACHE, persist_result=False)
        with progress(label, len(jobs)) as advance:
            # As a callable, a job is opaque to Prefect, which would search each of its fields.
            futures = [self._runner.submit(task, {"work": partial(run, step, job)}) for job in jobs]
            for future in as_completed(futures):
                _result(future)
                advance()
        return [_result(future) for future in futures]

    def each(self, function: Callable[[Job], Result], items: Sequence[Job]) -> list[Result]:
        if self._pool:
            return [function(item) for item in items]
        with ThreadPoolExecutor(REPOSITORIES_AT_ONCE) as threads:
            futures = [threads.submit(copy_context().run, function, item) for item in items]
            return [future.result() for future in futures]

    def prepare(self, module: str, job_count: int) -> None:
        if self._pool:
            self._pool.prepare(module, job_count)

    def release(self) -> None:
        if self._pool:
            self._pool.release()


@contextmanager
def prefect_engine(workers: int | None, dask_scheduler: str | None) -> Iterator[PrefectEngine]:
    """For use inside a flow."""
    if dask_scheduler:
        with _dask_runner(dask_scheduler) as runner:
            yield PrefectEngine(runner, None)
        return
    pool = LocalEngine(workers)
    threads: ThreadPoolTaskRunner[Any] = ThreadPoolTaskRunner(max_workers=pool.worker_count)
    with threads, pool:
        yield PrefectEngine(threads, pool)


@contextmanager
def _dask_runner(address: str) -> Iterator[TaskRunner[Any]]:
    try:
        from prefect_dask.task_runners import DaskTaskRunner
    except ImportError:
        raise InputError("Dask is not installed", "Install Opora's `dask` extra.") from None
    options = {"timeout": DASK_CONNECT_TIMEOUT_S}
    with DaskTaskRunner(address=address, client_kwargs=options) as runner:
        try:
            runner.client.scheduler_info()
        except (OSError, ValueError):
            raise TransientError(
                "no Dask scheduler answers here",
                "Start one with `dask scheduler`, or correct the address.",
                where=without_credentials(address),
            ) from None
        yield runner


def _perform(work: Callable[[], Any]) -> Any:
    return work()


def _result(future: PrefectFuture[Any]) -> Any:
    try:
        return future.result()
    except OporaError:
        raise
    except Exception as error:
        if type(error).__module__.startswith("distributed"):
            raise TransientError(f"Dask lost a task: {error}", "Check the workers.") from None
        raise
