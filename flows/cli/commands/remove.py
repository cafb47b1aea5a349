"""opora remove"""

import sys
from argparse import ArgumentParser, Namespace

from opora.flows.settings import Settings
from opora.flows.steps.pruning import remove_repository
from opora.layers.core.workspace import Workspace


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("repo", metavar="REPO")


def run(args: Namespace, settings: Settings) -> int:
    remove_repository(Workspace.at(args.db), args.repo)
    print(f"Removed {args.repo}. Runs that cite it are kept.", file=sys.stderr)
    return 0
