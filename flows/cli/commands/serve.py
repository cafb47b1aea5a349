"""opora serve"""

import logging
import os
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack, suppress
from pathlib import Path

from opora.flows import jobs
from opora.flows.cli.options.numbers import port
from opora.flows.scheduling.prefect_server import (
    API_URL,
    configured_api_url,
    own_server,
    require_server,
    silence_telemetry,
)
from opora.flows.settings import DEFAULT_FILE, Settings
from opora.layers.core.errors import InputError
from opora.layers.core.workspace import Workspace
from opora.layers.warehouse.reader import refuse_foreign_file

log = logging.getLogger(__name__)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--port", type=port, default=4200, help="for the server that starts if none is configured"
    )


def run(args: Namespace, settings: Settings) -> int:
    config, workspace = (args.config or DEFAULT_FILE).resolve(), Workspace.at(args.db)
    _check(settings, config)
    refuse_foreign_file(workspace)
    silence_telemetry()
    url, origin = configured_api_url(), f"http://127.0.0.1:{args.port}"
    if url:
        require_server(url)
    else:
        os.environ[API_URL] = f"{origin}/api"
    # Only now, since Prefect reads its settings when it is imported.
    from opora.flows.scheduling.deployments import deployment, serve_deployments

    deployments = [deployment(schedule, workspace, config) for schedule in settings.schedules]
    with ExitStack() as stack, suppress(KeyboardInterrupt):
        if not url:
            stack.enter_context(own_server(workspace.folder / "prefect", args.port))
            log.info("Prefect is running at %s", origin)
        for each in settings.schedules:
            log.info("Serving %s/%s at %r (%s)", each.flow, each.name, each.cron, each.timezone)
        serve_deployments(deployments, workspace)
    return 0


def _check(settings: Settings, config: Path) -> None:
    names = [schedule.name for schedule in settings.schedules]
    if not names:
        raise InputError("no [[schedules]]", "docs/operations.md has an example.", where=config)
    if len(set(names)) < len(names):
        raise InputError("two [[schedules]] have the same name", "Rename one.", where=config)
    for schedule in settings.schedules:
        if schedule.flow == "reindex":
            jobs.configured_repositories(settings, schedule.repositories)
