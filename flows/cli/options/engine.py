"""The flags that choose where a job runs."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from typing import TypeVar

from opora.flows.cli.options.numbers import at_least
from opora.flows.engines.local import Engine, LocalEngine
from opora.flows.scheduling.prefect_server import configured_api_url, prepare_prefect
from opora.flows.settings import Settings
from opora.layers.core.errors import InputError
from opora.layers.core.workspace import Workspace

T = TypeVar("T")


def add_engine_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--engine",
        choices=("local", "prefect"),
        help="prefect if its environment or profile names a server, else local",
    )
    parser.add_argument(
        "--workers", type=at_least(1), metavar="N", help="processes (default: one for each core)"
    )
    parser.add_argument(
        "--dask-scheduler", metavar="ADDRESS", help="run the flow's tasks on this Dask cluster"
    )


def on_engine(args: Namespace, settings: Settings, name: str, job: Callable[[Engine], T]) -> T:
    """Run a job in this process, or as the Prefect flow of that name."""
    workers = args.workers or settings.index.workers
    scheduler = args.dask_scheduler or settings.dask_scheduler
    if args.engine == "local" and args.dask_scheduler:
        raise InputError("Dask runs Prefect's tasks", "Leave out --engine local.")
    if args.engine == "local" or not (args.engine or scheduler or configured_api_url()):
        with LocalEngine(workers) as engine:
            return job(engine)

    prepare_prefect()
    from opora.flows.prefect_flows import run_as_flow

    index = settings.index.model_copy(update={"workers": workers})
    chosen = settings.model_copy(update={"index": index, "dask_scheduler": scheduler})
    return run_as_flow(name, job, Workspace.at(args.db), chosen)
