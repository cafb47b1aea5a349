"""opora docs"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from opora.flows.settings import Settings
from opora.layers.warehouse.reader import open_warehouse
from opora.layers.warehouse.snapshots import stored_history
from opora.queries.analytics.reference.codebase import Codebase
from opora.queries.analytics.reference.pages import render_reference
from opora.queries.analytics.reference.writing import write_pages


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="where to write it")
    parser.add_argument("--repo", help="the repository, if the warehouse has several")


def run(args: Namespace, settings: Settings) -> int:
    with open_warehouse(args.db) as db:
        repo = stored_history(db).choose(args.repo)
        pages = render_reference(Codebase(db, repo))
    write_pages(pages, args.out)
    print(f"{repo}: {len(pages):,} pages; start at {args.out / 'index.md'}")
    return 0
