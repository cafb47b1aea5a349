"""opora replay"""

from argparse import ArgumentParser, Namespace
from functools import partial

from opora.flows import jobs
from opora.flows.cli.options.engine import add_engine_arguments, on_engine
from opora.flows.cli.options.run import add_run_arguments, replay_request, with_run_flags
from opora.flows.engines.memory import keep_freed_memory
from opora.flows.settings import Settings
from opora.layers.core.workspace import Workspace


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "logs", nargs="+", metavar="LOG", help="a file, a folder, a glob, or - for standard input"
    )
    parser.add_argument(
        "--repo", help="for rows that name none (default: the one that answers each)"
    )
    parser.add_argument("--route-only", action="store_true", help="route, and retrieve nothing")
    parser.add_argument(
        "--as-of", action="store_true", help="answer from the snapshot of each question's time"
    )
    parser.add_argument(
        "--dry-run", action="store_true", help="estimate the models' tokens, and change nothing"
    )
    add_run_arguments(parser)
    add_engine_arguments(parser)


def run(args: Namespace, settings: Settings) -> int:
    keep_freed_memory()
    request = replay_request(
        args,
        args.logs,
        repo=args.repo,
        route_only=args.route_only,
        as_of=args.as_of,
        dry_run=args.dry_run,
    )
    job = partial(jobs.replay, request, Workspace.at(args.db), with_run_flags(args, settings))
    if name := on_engine(args, settings, "reroute", job):
        print(name)
    return 0
