"""The `reindex` and `reroute` flows: the command line's jobs, with tasks and artifacts."""

import logging
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from prefect import Flow, get_run_logger
from prefect.artifacts import create_table_artifact
from prefect.states import Failed

from opora.flows import jobs
from opora.flows.engines.local import Engine
from opora.flows.engines.prefect_engine import Retries, prefect_engine
from opora.flows.index import IndexSummary
from opora.flows.settings import Settings, default_warehouse, load_settings
from opora.flows.steps.firings import one_firing_at_a_time
from opora.flows.steps.requests import ReplayRequest
from opora.layers.core.errors import OporaError
from opora.layers.core.workspace import Workspace
from opora.layers.sources.remote import without_credentials
from opora.layers.warehouse.reader import open_warehouse
from opora.queries.analytics.metrics import headline_metrics

P = ParamSpec("P")
T = TypeVar("T")


class _Flow(Flow[P, T]):
    def serialize_parameters(self, parameters: dict[str, Any]) -> dict[str, Any]:
        """Prefect stores what this returns, so a URL's credentials must not be in it."""
        stored = dict(parameters)
        if sources := stored.get("sources"):
            stored["sources"] = [without_credentials(str(source)) for source in _listed(sources)]
        return super().serialize_parameters(stored)


def _flow(function: Callable[P, T]) -> _Flow[P, T]:
    return _Flow(one_firing_at_a_time(function))


@_flow
def reindex(
    sources: list[str | Path] | str | Path | None = None,
    *,
    name: str | None = None,
    ref: str | None = None,
    coverage: Path | None = None,
    repositories: list[str] | None = None,
    rebuild: bool = False,
    allow_shrink: bool = False,
    db: Path | None = None,
    config: Path | None = None,
    retries: int = 0,
    retry_delay_s: float = 30,
) -> dict[str, str]:
    """Index folders or git URLs, or else the settings' repositories. Returns their snapshots.

    For each repository the tasks are `check out`, `scan`, `extract` and `link` for each shard,
    then each derived layer once its inputs are there, `search index` and `publish`. flows/index.py
    has that order. `retries` is for a task whose fault may clear, such as a remote that is down.
    """
    settings, workspace = load_settings(config), Workspace.at(db or default_warehouse())
    if sources:
        requests = jobs.named_sources([str(s) for s in _listed(sources)], name, ref, coverage)
    else:
        requests = jobs.configured_repositories(settings, repositories or ())
    if allow_shrink:
        settings = jobs.allowing_shrink(settings)
    job = partial(jobs.index_all, requests, workspace, settings, rebuild=rebuild)
    with _logging_to_prefect():
        summaries = _perform(job, workspace, settings, Retries(retries, retry_delay_s))
    return {summary.repo: summary.snapshot_id for summary in summaries}


@_flow
def reroute(
    log: list[str | Path] | str | Path,
    *,
    repo: str | None = None,
    run: str | None = None,
    route_only: bool = False,
    as_of: bool = False,
    replace: bool = False,
    schedule: str | None = None,
    max_rejected: float | None = None,
    max_model_failures: float | None = None,
    db: Path | None = None,
    config: Path | None = None,
    retries: int = 0,
    retry_delay_s: float = 30,
) -> str | None:
    """Replay a log; under a schedule's name, only its new rows. Returns the run's name, if any."""
    settings, workspace = load_settings(config), Workspace.at(db or default_warehouse())
    logs = tuple(str(path) for path in _listed(log))
    request = ReplayRequest(
        logs,
        repo,
        run,
        route_only,
        as_of,
        replace,
        schedule=schedule,
        max_rejected=max_rejected,
        max_model_failures=max_model_failures,
    )
    job = partial(jobs.replay, request, workspace, settings)
    with _logging_to_prefect():
        return _perform(job, workspace, settings, Retries(retries, retry_delay_s))


def run_as_flow(
    name: str, job: Callable[[Engine], T], workspace: Workspace, settings: Settings
) -> T:
    """Run a command's job as a flow. Its errors reach the user as they do without Prefect."""
    outcome: list[T | OporaError] = []

    def command() -> object:
        try:
            outcome.append(_perform(job, workspace, settings, Retries()))
        except OporaError as error:
            outcome.append(error)
            return Failed(message=str(error))
        return None

    state = Flow(command, name=name)(return_state=True)
    if not outcome:
        state.result()  # raises whatever ended the flow
    if isinstance(result := outcome[0], OporaError):
        raise result
    return result


def _perform(
    job: Callable[[Engine], T], workspace: Workspace, settings: Settings, retries: Retries
) -> T:
    with prefect_engine(settings.index.workers, settings.dask_scheduler, retries) as engine:
        result = job(engine)
    if isinstance(result, str):
        _publish_metrics(workspace, run=result)
    elif isinstance(result, list):
        _publish_snapshots(result)
    return result


def _publish_snapshots(summaries: list[IndexSummary]) -> None:
    rows = [_as_text(asdict(summary)) for summary in summaries]
    create_table_artifact(rows, key="opora-snapshots", description="Indexed repositories")


def _publish_metrics(workspace: Workspace, run: str) -> None:
    with open_warehouse(workspace.warehouse) as db:
        headlines = list(headline_metrics(db, run))
    for name, columns, rows in headlines:
        create_table_artifact(
            [_as_text({"run": run, **dict(zip(columns, row, strict=True))}) for row in rows],
            key=f"opora-{name.replace('_', '-')}",
            description=name,
        )


def _as_text(row: dict[str, Any]) -> dict[str, Any]:
    """Prefect's pages render cells as Markdown; a question must not become a link or an image."""
    return {
        key: re.sub(r"([\\<\[`])", r"\\\1", value) if isinstance(value, str) else value
        for key, value in row.items()
    }


@contextmanager
def _logging_to_prefect() -> Iterator[None]:
    run_log, own_log = get_run_logger(), logging.getLogger("opora")

    class Forwarder(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            run_log.log(record.levelno, "%s", record.getMessage())

    level, propagates = own_log.level, own_log.propagate
    own_log.addHandler(forwarder := Forwarder())
    own_log.setLevel(logging.INFO)
    own_log.propagate = False
    try:
        yield
    finally:
        own_log.removeHandler(forwarder)
        own_log.setLevel(level)
        own_log.propagate = propagates


def _listed(value: list[T] | T) -> list[T]:
    return value if isinstance(value, list) else [value]
