"""opora run"""

import shlex
import sys
from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from opora.data import DATA
from opora.flows import jobs
from opora.flows.cli.options.engine import add_engine_arguments, on_engine
from opora.flows.cli.options.run import (
    add_run_arguments,
    add_source_arguments,
    replay_request,
    with_run_flags,
)
from opora.flows.cli.output import print_section
from opora.flows.settings import Settings
from opora.flows.steps.requests import IndexRequest
from opora.layers.core.errors import InputError
from opora.layers.core.workspace import Workspace
from opora.layers.sources.checkout import require_source
from opora.layers.warehouse.reader import open_warehouse
from opora.queries.analytics.metrics import headline_metrics

SAMPLE = DATA / "sample"
SAMPLE_WAREHOUSE = Path("opora-sample.duckdb")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("source", nargs="?", metavar="SOURCE", help="a folder or a git URL")
    parser.add_argument("log", nargs="?", metavar="LOG", help="a log of questions about it")
    add_source_arguments(parser)
    add_run_arguments(parser)
    add_engine_arguments(parser)


def run(args: Namespace, settings: Settings) -> int:
    is_sample = args.source is None
    if is_sample:
        _use_the_sample(args)
    elif args.log is None:
        raise InputError("a SOURCE needs its LOG", "To index alone, use `opora index SOURCE`.")
    require_source(args.source)
    neighbours = [IndexRequest(str(SAMPLE / "kiosk"))] if is_sample else []
    job = partial(
        jobs.index_and_replay,
        [IndexRequest(args.source, args.name, args.ref, args.coverage), *neighbours],
        replay_request(args, [args.log]),
        Workspace.at(args.db),
        with_run_flags(args, settings),
    )
    name = on_engine(args, settings, "run", job)
    if name is None:
        return 0  # it waits for a batch's replies
    with open_warehouse(args.db) as db:
        for metric in headline_metrics(db, name):
            print_section(*metric)
    if is_sample:
        where = f"--db {shlex.quote(str(args.db))}"
        print(
            f'\nNext:\n  opora ask "what happens on POST /api/orders?" {where}\n'
            f"  opora sql {where}\n  opora report --out report.html {where}",
            file=sys.stderr,
        )
    return 0


def _use_the_sample(args: Namespace) -> None:
    args.source, args.log = str(SAMPLE / "bookshop"), str(SAMPLE / "questions.jsonl")
    if not args.db_was_named:
        args.db = SAMPLE_WAREHOUSE
    if args.run is None:
        args.run, args.replace = "sample", True
