"""The schedules of opora.toml as Prefect deployments."""

from collections.abc import Sequence
from pathlib import Path

from prefect import serve
from prefect.client.schemas.objects import ConcurrencyLimitConfig, ConcurrencyLimitStrategy
from prefect.client.schemas.schedules import CronSchedule
from prefect.deployments.runner import RunnerDeployment
from prefect.schedules import Cron, Schedule
from prefect.types.entrypoint import EntrypointType

from opora.flows.prefect_flows import reindex, reroute
from opora.flows.schedules import ScheduleSettings
from opora.layers.core.errors import InputError
from opora.layers.core.workspace import Workspace

# A firing that finds the last one still running is dropped: the next one does its work too.
NO_OVERLAP = ConcurrencyLimitConfig(limit=1, collision_strategy=ConcurrencyLimitStrategy.CANCEL_NEW)


def serve_deployments(deployments: Sequence[RunnerDeployment]) -> None:
    serve(*deployments, print_starting_message=False)


def deployment(schedule: ScheduleSettings, workspace: Workspace, config: Path) -> RunnerDeployment:
    # Repositories go by name: Prefect stores parameters, and a source may hold credentials.
    own = {"repositories"} if schedule.flow == "reindex" else {"log", "repo", "route_only", "as_of"}
    parameters = schedule.model_dump(mode="json", include=own | {"retries", "retry_delay_s"})
    parameters |= {"db": str(workspace.warehouse), "config": str(config)}
    if schedule.flow == "reroute":
        parameters["schedule"] = schedule.name
    return RunnerDeployment.from_flow(
        reindex if schedule.flow == "reindex" else reroute,
        name=schedule.name,
        schedule=_timing(schedule, config),
        parameters=parameters,
        concurrency_limit=NO_OVERLAP,
        entrypoint_type=EntrypointType.MODULE_PATH,
    )


def _timing(schedule: ScheduleSettings, config: Path) -> Schedule:
    try:
        CronSchedule(cron=schedule.cron, timezone=schedule.timezone)
    except ValueError:
        raise InputError(
            f"schedule {schedule.name}: cannot run at {schedule.cron!r} in {schedule.timezone!r}",
            'Write them like cron = "0 3 * * *" and timezone = "Europe/Moscow".',
            where=config,
        ) from None
    return Cron(schedule.cron, timezone=schedule.timezone)
