"""Keeping a schedule's firings from overlapping.

Prefect's own concurrency limit keeps the slot in its database and the lease in memory, so a crash
of the server cancels every later firing. A file lock dies with the process that holds it.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from functools import wraps
from typing import Any, NoReturn, ParamSpec, TypeVar, cast
from uuid import UUID

from opora.flows.settings import default_warehouse
from opora.flows.steps.last_ends import note_end
from opora.layers.core.workspace import BusyError, Workspace

P = ParamSpec("P")
T = TypeVar("T")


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
    """Set the state and abort: a flow that only returned it would end with a traceback."""
    from prefect import get_client, get_run_logger
    from prefect.exceptions import Abort
    from prefect.states import Cancelled

    get_run_logger().warning("Cancelled. %s", reason)
    with get_client(sync_client=True) as client:
        client.set_flow_run_state(flow_run, Cancelled(message=reason), force=True)
    raise Abort(reason)


def firing(workspace: Workspace, schedule: str) -> AbstractContextManager[None]:
    """The lock that a firing holds. Raises BusyError if another process has it."""
    return workspace.lock(f"firing schedule {schedule}", wait=False)
