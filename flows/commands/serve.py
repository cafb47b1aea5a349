"""opora serve"""

import logging
import os
from argparse import ArgumentParser, Namespace
from contextlib import ExitStack, suppress

from opora.flows import jobs
from opora.flows.prefect_server import (
    API_URL,
    configured_api_url,
    own_server,
    require_server,
    silence_telemetry,
)
from opora.flows.settings import DEFAULT_FILE, Settings
from opora.layers.errors import InputError
from opora.layers.warehouse.reading import refuse_foreign_file
from opora.layers.workspace import Workspace

log = logging.getLogger(__name__)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--port", type=int, default=4200, help="for the server that starts if none is configured"
    )


def run(args: Namespace, settings: Settings) -> int:
    config, workspace = (args.config or DEFAULT_FILE).resolve(), Workspace.at(args.db)
    _check(settings, config)
    refuse_foreign_file(workspace)
    silence_telemetry()
    with ExitStack() as stack, suppress(KeyboardInterrupt):
        if url := configured_api_url():
            require_server(url)
        else:
            origin = stack.enter_context(own_server(workspace.folder / "prefect", args.port))
            os.environ[API_URL] = f"{origin}/api"
            log.info("Prefect is running at %s", origin)

        # Only now, since Prefect reads its settings when it is imported.
        from opora.flows.deployments import serve_schedules

        serve_schedules(settings.schedules, workspace, config)
    return 0


def _check(settings: Settings, config: object) -> None:
    names = [schedule.name for schedule in settings.schedules]
    if not names:
        raise InputError("no [[schedules]]", "docs/operations.md has an example.", where=config)
    if len(set(names)) < len(names):
        raise InputError("two [[schedules]] have the same name", "Rename one.", where=config)
    for schedule in settings.schedules:
        schedule.check_timing(config)
        if schedule.flow == "reindex":
            jobs.configured_repositories(settings, schedule.repositories)
