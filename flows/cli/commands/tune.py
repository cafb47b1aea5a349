"""opora tune"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from opora.flows.cli.options.numbers import share
from opora.flows.cli.terminal import printable
from opora.flows.settings import Settings
from opora.layers.build.search_folders import searching
from opora.layers.core.errors import InputError
from opora.layers.core.workspace import Workspace
from opora.queries.tuning.own_labels import Tuner


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("runs", metavar="RUN", nargs="+", help="runs whose questions have labels")
    add("--out", type=Path, required=True, metavar="DIR", help="the folder for the weights")
    add(
        "--max-error",
        type=share,
        default=0.05,
        metavar="SHARE",
        help="the share of confident answers that may be wrong (default: 0.05)",
    )


def run(args: Namespace, settings: Settings) -> int:
    if args.out.exists() and not args.out.is_dir():
        raise InputError("this is a file", "Give --out a folder.", args.out)
    workspace = Workspace.at(args.db)
    with searching(workspace):
        for line in Tuner(workspace, settings, args.out).tune(args.runs, args.max_error):
            print(printable(line), flush=True)
    return 0
