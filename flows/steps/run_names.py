"""Which run a replay is: a new one, or an unfinished one to resume."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from itertools import count

from opora.flows.steps.requests import ReplayRequest
from opora.layers.core.errors import InputError
from opora.layers.core.workspace import BusyError, Workspace, delete
from opora.layers.warehouse.reader import open_warehouse
from opora.layers.warehouse.runs import run_names
from opora.queries.replay.attempts import unfinished_runs


def replaying(run: str) -> str:
    """The name of the lock that a run's process holds."""
    return f"replaying run {run}"


@contextmanager
def claim_run(request: ReplayRequest, workspace: Workspace) -> Iterator[str]:
    """The run's name, which no other process can take meanwhile."""
    if request.run is not None and not request.run.strip():
        raise InputError("a run's name cannot be empty", "Give --run a value.")
    with ExitStack() as stack:
        if request.schedule:
            stack.enter_context(workspace.lock(f"running schedule {request.schedule}"))
        if request.run:
            stack.enter_context(workspace.lock(replaying(request.run), wait=False))
            if _is_finished(workspace, request.run) and not (request.replace or request.dry_run):
                raise InputError(
                    f"run {request.run!r} is already finished",
                    "Choose another --run name, or add --replace.",
                )
            yield request.run
            return
        for run in _candidates(request, workspace):
            with suppress(BusyError):
                stack.enter_context(workspace.lock(replaying(run), wait=False))
                if not _is_finished(workspace, run):
                    break
                delete(workspace.run_folder(run))  # left by a kill just after it was published
        yield run


def _candidates(request: ReplayRequest, workspace: Workspace) -> Iterator[str]:
    """Unfinished runs of the same kind over the same log, then names made from the time."""
    prefix = f"{request.schedule or 'run'}-"
    for attempt in unfinished_runs(workspace):
        is_same = (attempt.log, attempt.route_only) == (request.log_name, request.route_only)
        if is_same and attempt.run.startswith(prefix):
            yield attempt.run
    name = f"{prefix}{datetime.now(UTC):%Y%m%d-%H%M%S}"
    yield name
    yield from (f"{name}-{number}" for number in count(2))


def _is_finished(workspace: Workspace, run: str) -> bool:
    if not workspace.warehouse.exists():
        return False
    with open_warehouse(workspace.warehouse) as db:
        return run in run_names(db)
