"""opora index"""

from argparse import ArgumentParser, Namespace
from functools import partial

from opora.flows import jobs
from opora.flows.cli.options.engine import add_engine_arguments, on_engine
from opora.flows.cli.options.run import add_source_arguments
from opora.flows.engines.memory import keep_freed_memory
from opora.flows.settings import Settings
from opora.flows.steps.requests import IndexRequest
from opora.layers.core.errors import InputError
from opora.layers.core.workspace import Workspace


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "sources",
        nargs="*",
        metavar="SOURCE",
        help="a folder or a git URL (default: the [[repositories]] of the settings)",
    )
    add_source_arguments(parser)
    parser.add_argument(
        "--rebuild", action="store_true", help="reuse nothing, and replace the published rows"
    )
    parser.add_argument(
        "--allow-shrink", action="store_true", help="accept a source that lost nearly all its files"
    )
    add_engine_arguments(parser)


def run(args: Namespace, settings: Settings) -> int:
    keep_freed_memory()
    if args.allow_shrink:
        settings = jobs.allowing_shrink(settings)
    requests, workspace = _requests(args, settings), Workspace.at(args.db)
    job = partial(jobs.index_all, requests, workspace, settings, rebuild=args.rebuild)
    on_engine(args, settings, "reindex", job)
    return 0


def _requests(args: Namespace, settings: Settings) -> list[IndexRequest]:
    if args.sources:
        return jobs.named_sources(args.sources, args.name, args.ref, args.coverage)
    if args.ref or args.coverage:
        raise InputError("--ref and --coverage need a SOURCE", "Name a folder or a git URL.")
    return jobs.configured_repositories(settings, [args.name] if args.name else ())
