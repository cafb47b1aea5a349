"""The schedules of opora.toml as Prefect deployments."""

import logging
from collections.abc import Sequence
from pathlib import Path

from prefect import serve
from prefect.client.schemas.objects import ConcurrencyLimitConfig, ConcurrencyLimitStrategy
from prefect.deployments.runner import RunnerDeployment
from prefect.schedules import Cron
from prefect.types.entrypoint import EntrypointType

from opora.flows.prefect_flows import reindex, reroute
from opora.flows.schedules import ScheduleSettings
from opora.layers.workspace import Workspace

log = logging.getLogger(__name__)

# A firing that finds the last one still running is dropped: the next one does its work too.
NO_OVERLAP = ConcurrencyLimitConfig(limit=1, collision_strategy=ConcurrencyLimitStrategy.CANCEL_NEW)


def serve_schedules(schedules: Sequence[ScheduleSettings], workspace: Workspace, config: Path) -> None:
    deployments = [deployment(schedule, workspace, config) for schedule in schedules]
    for schedule in schedules:
        log.info("Serving %s/%s at %r (%s)", schedule.flow, schedule.name, schedule.cron, schedule.timezone)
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
        schedule=Cron(schedule.cron, timezone=schedule.timezone),
        parameters=parameters,
        concurrency_limit=NO_OVERLAP,
        entrypoint_type=EntrypointType.MODULE_PATH,
    )
