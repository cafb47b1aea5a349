"""The engine that runs each step, shard and layer as a Prefect task."""

import logging
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import copy_context
from functools import partial
from typing import Any, NamedTuple, cast
from uuid import UUID, uuid4

from prefect import Task
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import RunInput, State, TaskRun, TaskRunResult
from prefect.futures import PrefectFuture, as_completed
from prefect.task_engine import run_task_sync
from prefect.task_runners import TaskRunner, ThreadPoolTaskRunner

from opora.flows.engines.local import After, LocalEngine, run_step
from opora.flows.engines.progress import progress
from opora.flows.engines.workers import Job, Result
from opora.layers.core.errors import InputError, OporaError, TransientError
from opora.layers.sources.remote import without_credentials

log = logging.getLogger(__name__)

# On a cluster, so many repositories have their shards under way at once.
REPOSITORIES_AT_ONCE = 4
DASK_CONNECT_TIMEOUT_S = 15


class Retries(NamedTuple):
    """How often a task is tried again after a fault that may clear."""

    times: int = 0
    delay_s: float = 0


class PrefectEngine:
    """Tasks hand their work to the flow's one pool of processes, or else run on Dask."""

    name = "prefect"

    def __init__(
        self, runner: TaskRunner[Any], pool: LocalEngine | None, retries: Retries, subject: str = ""
    ) -> None:
        self._runner, self._pool, self._retries, self._subject = runner, pool, retries, subject
        self._task_runs: dict[str, list[UUID]] = {}  # of each step, in the order of their starts

    def about(self, subject: str) -> "PrefectEngine":
        return PrefectEngine(self._runner, self._pool, self._retries, subject)

    def run(self, name: str, work: Callable[[], Result], *, after: After = None) -> Result:
        task_run, inputs = uuid4(), _as_inputs(self._upstream(after))
        self._note(name, [task_run])
        # As a callable, work is opaque to Prefect, which would search each of a job's fields.
        parameters = {"work": work}
        task = _task(name, self._subject, self._retries)
        result = run_task_sync(task, task_run, parameters=parameters, dependencies=inputs)
        return cast(Result, result)

    def map(
        self,
        name: str,
        step: Callable[[Job], Result],
        jobs: Sequence[Job],
        *,
        spread: bool = True,
        after: After = None,
    ) -> list[Result]:
        workers = self._pool.workers_for(len(jobs), spread) if self._pool else None
        run = workers.run if workers else run_step
        upstream = self._upstream(after)
        with progress(name, len(jobs)) as advance:
            futures = []
            for number, job in enumerate(jobs, 1):
                place = f" {number}/{len(jobs)}" if len(jobs) > 1 else ""
                task = _task(name, self._subject + place, self._retries)
                parameters = {"work": partial(run, step, job)}
                futures.append(self._runner.submit(task, parameters, None, _as_inputs(upstream)))
            # What follows a step that had nothing to do rests on the steps before that one.
            self._note(name, [future.task_run_id for future in futures] or upstream)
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

    def _upstream(self, after: After) -> list[UUID]:
        steps = list(self._task_runs)[-1:] if after is None else after
        return [task_run for step in steps for task_run in self._task_runs.get(step, ())]

    def _note(self, name: str, task_runs: list[UUID]) -> None:
        self._task_runs.pop(name, None)
        self._task_runs[name] = task_runs


@contextmanager
def prefect_engine(
    workers: int | None, dask_scheduler: str | None, retries: Retries
) -> Iterator[PrefectEngine]:
    """For use inside a flow."""
    with ExitStack() as stack:
        if dask_scheduler:
            runner = stack.enter_context(_dask_runner(dask_scheduler))
            engine = PrefectEngine(runner, None, retries)
            engine.run("reach Dask", partial(_reach, runner, dask_scheduler))
        else:
            pool = LocalEngine(workers)
            runner = stack.enter_context(ThreadPoolTaskRunner(max_workers=pool.worker_count))
            engine = PrefectEngine(runner, stack.enter_context(pool), retries)
        yield engine


def _dask_runner(address: str) -> TaskRunner[Any]:
    try:
        from prefect_dask.task_runners import DaskTaskRunner
    except ImportError:
        raise InputError("Dask is not installed", "Install Opora's `dask` extra.") from None
    return DaskTaskRunner(address=address, client_kwargs={"timeout": DASK_CONNECT_TIMEOUT_S})


def _reach(dask_runner: Any, address: str) -> None:
    try:
        dask_runner.client.scheduler_info()
    except (OSError, ValueError):
        raise TransientError(
            "no Dask scheduler answers here",
            "Start one with `dask scheduler`, or correct the address.",
            where=without_credentials(address),
        ) from None


def _task(name: str, detail: str, retries: Retries) -> Task[Any, Any]:
    return Task(
        _perform,
        name=name,
        task_run_name=f"{name} {detail.strip()}".strip().replace("{", "{{").replace("}", "}}"),
        retries=retries.times,
        retry_delay_seconds=retries.delay_s,
        retry_condition_fn=_may_clear,
        cache_policy=NO_CACHE,
        persist_result=False,
    )


def _perform(work: Callable[[], Result]) -> Result:
    return work()


def _may_clear(task: Task[Any, Any], _run: TaskRun, failure: State[Any]) -> bool:
    if may_clear := isinstance(failure.data, TransientError):
        log.warning("%s\nTrying again in %g s.", failure.data, task.retry_delay_seconds)
    return may_clear


def _as_inputs(task_runs: list[UUID]) -> dict[str, set[RunInput]]:
    return {"work": {TaskRunResult(id=task_run) for task_run in task_runs}}


def _result(future: PrefectFuture[Any]) -> Any:
    try:
        return future.result()
    except OporaError:
        raise
    except Exception as error:
        if type(error).__module__.startswith("distributed"):
            raise TransientError(f"Dask lost a task: {error}", "Check the workers.") from None
        raise
