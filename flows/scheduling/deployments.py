"""The schedules of opora.toml as Prefect deployments."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from prefect import get_client, serve
from prefect.client.schemas import filters
from prefect.client.schemas.objects import StateType
from prefect.client.schemas.schedules import CronSchedule
from prefect.deployments.runner import RunnerDeployment
from prefect.schedules import Cron, Schedule
from prefect.states import Crashed
from prefect.types.entrypoint import EntrypointType

from opora.flows.prefect_flows import reindex, reroute
from opora.flows.schedules import ScheduleSettings
from opora.flows.scheduling.health import unusable_timing
from opora.flows.steps.firings import firing
from opora.layers.core.workspace import BusyError, Workspace

_PARAMETERS = {
    "reindex": {"repositories"},
    "reroute": {"log", "repo", "route_only", "as_of", "max_rejected", "max_model_failures"},
}


def serve_deployments(deployments: Sequence[RunnerDeployment], workspace: Workspace) -> None:
    for each in deployments:
        with suppress(BusyError), firing(workspace, each.name):
            _mark_abandoned_runs(each)
    serve(*deployments, print_starting_message=False)


def deployment(schedule: ScheduleSettings, workspace: Workspace, config: Path) -> RunnerDeployment:
    # Repositories go by name: Prefect stores parameters, and a source may hold credentials.
    names = _PARAMETERS[schedule.flow] | {"retries", "retry_delay_s"}
    parameters = schedule.model_dump(mode="json", include=names, exclude_none=True)
    parameters |= {"db": str(workspace.warehouse), "config": str(config)}
    if schedule.flow == "reroute":
        parameters["schedule"] = schedule.name
    return RunnerDeployment.from_flow(
        reindex if schedule.flow == "reindex" else reroute,
        name=schedule.name,
        schedule=_timing(schedule, config),
        parameters=parameters,
        # This also lifts the limit that an earlier release set. The flows keep a lock instead.
        concurrency_limit=None,
        entrypoint_type=EntrypointType.MODULE_PATH,
    )


def _mark_abandoned_runs(served: RunnerDeployment) -> None:
    """A firing that was killed would show as running for ever."""
    is_running = filters.FlowRunFilterStateType(any_=[StateType.RUNNING])
    with get_client(sync_client=True) as client:
        runs = client.read_flow_runs(
            deployment_filter=filters.DeploymentFilter(
                name=filters.DeploymentFilterName(any_=[served.name])
            ),
            flow_run_filter=filters.FlowRunFilter(
                state=filters.FlowRunFilterState(type=is_running)
            ),
        )
        for run in runs:
            if run.parameters.get("db") == served.parameters["db"]:
                client.set_flow_run_state(run.id, Crashed(message="Its process died."), force=True)


def _timing(schedule: ScheduleSettings, config: Path) -> Schedule:
    try:
        CronSchedule(cron=schedule.cron, timezone=schedule.timezone)
    except ValueError:
        raise unusable_timing(schedule, config) from None
    return Cron(schedule.cron, timezone=schedule.timezone)
