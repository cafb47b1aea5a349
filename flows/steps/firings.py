"""Keeping a schedule's firings from overlapping, and remembering how each job last ended.

Prefect's own concurrency limit keeps the slot in its database and the lease in memory, so a crash
of the server cancels every later firing. A file lock dies with the process that holds it.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, suppress
from datetime import datetime
from functools import wraps
from pathlib import Path
from typing import Any, Literal, NoReturn, ParamSpec, TypeVar, cast
from uuid import UUID

import msgspec

from opora.flows.settings import default_warehouse
from opora.flows.steps.stopwatch import utc_now
from opora.layers.core.ids import digest
from opora.layers.core.masking import mask_secrets
from opora.layers.core.workspace import BusyError, Workspace, written_whole

P = ParamSpec("P")
T = TypeVar("T")
Job = Literal["schedule", "repository"]


class LastEnd(msgspec.Struct):
    """The warehouse cannot tell this: a job that finds nothing new does not write to it."""

    succeeded_at: datetime | None = None
    failure: str | None = None  # of the latest attempt


def one_firing_at_a_time(flow: Callable[P, T]) -> Callable[P, T]:
    """Under a deployment, a run that finds the last one still going ends as cancelled."""

    @wraps(flow)
    def fire(*args: P.args, **kwargs: P.kwargs) -> T:
        from prefect.context import FlowRunContext
        from prefect.runtime import deployment

        context = FlowRunContext.get()
        if not (context and context.flow_run and context.flow_run.deployment_id):
            return flow(*args, **kwargs)
        name = str(deployment.name)
        workspace = Workspace.at(cast(Any, kwargs.get("db")) or default_warehouse())
        with ExitStack() as stack:
            try:
                stack.enter_context(firing(workspace, name))
            except BusyError:
                _cancel(context.flow_run.id, "The last firing is still running.")
            try:
                result = flow(*args, **kwargs)
            except Exception as error:
                note_end(workspace, "schedule", name, error)
                raise
            note_end(workspace, "schedule", name)
            return result

    return fire


def _cancel(flow_run: UUID, reason: str) -> NoReturn:
    """A flow that merely returned this state would end with a traceback."""
    from prefect import get_client, get_run_logger
    from prefect.exceptions import Abort
    from prefect.states import Cancelled

    get_run_logger().warning("Cancelled. %s", reason)
    with get_client(sync_client=True) as client:
        client.set_flow_run_state(flow_run, Cancelled(message=reason), force=True)
    raise Abort(reason)


def firing(workspace: Workspace, schedule: str) -> AbstractContextManager[None]:
    """Raises BusyError while another process is at it."""
    return workspace.lock(f"firing schedule {schedule}", wait=False)


def note_end(workspace: Workspace, job: Job, name: str, error: Exception | None = None) -> None:
    end = LastEnd(utc_now())
    if error:
        failure = mask_secrets(str(error) or type(error).__name__).partition("\n")[0]
        end = LastEnd(last_end(workspace, job, name).succeeded_at, failure)
    # On a full disk the job's own outcome matters more, and its silence will show as overdue.
    with suppress(OSError), written_whole(_file(workspace, job, name)) as draft:
        draft.write_bytes(msgspec.json.encode(end))


def last_end(workspace: Workspace, job: Job, name: str) -> LastEnd:
    try:
        return msgspec.json.decode(_file(workspace, job, name).read_bytes(), type=LastEnd)
    except (OSError, ValueError, msgspec.DecodeError):
        return LastEnd()


def _file(workspace: Workspace, job: Job, name: str) -> Path:
    return workspace.folder / "last_ends" / digest(job, name)
