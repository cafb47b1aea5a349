"""opora sql"""

import re
from argparse import ArgumentParser, Namespace
from difflib import get_close_matches
from typing import get_args

import duckdb

from opora.flows.cli.output import Format, print_result
from opora.flows.settings import Settings
from opora.layers.core.errors import InputError
from opora.layers.warehouse.connections import Connection, connect
from opora.layers.warehouse.reader import open_warehouse, view_names
from opora.queries.analytics import metrics


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "query",
        nargs="?",
        metavar="QUERY_OR_NAME",
        help="SQL, or the name of a metric or a table (default: list the metrics)",
    )
    parser.add_argument("--run", help="for a name: this run, not the latest")
    parser.add_argument("--format", choices=get_args(Format), default="table")


def run(args: Namespace, settings: Settings) -> int:
    if args.query is None:
        _list_metrics(args.format)
        return 0
    with open_warehouse(args.db, views=metrics.query_views()) as db:
        try:
            print_result(_execute(db, args.query.strip(), args.run), args.format)
        except duckdb.InterruptException:
            raise KeyboardInterrupt from None
        except duckdb.Error as error:
            hint = "The warehouse is read-only here; docs/tables.md lists its tables."
            raise InputError(str(error), hint) from None
    return 0


def _list_metrics(form: Format) -> None:
    holds = {name: metrics.description(text) for name, text in metrics.metrics().items()}
    with connect() as db:
        listing = "SELECT unnest(?) AS metric, unnest(?) AS holds"
        print_result(db.execute(listing, [list(holds), list(holds.values())]), form)


def _execute(db: Connection, query: str, run: str | None) -> Connection:
    if not re.fullmatch(r"[\w-]*", query):
        if run:
            raise InputError("--run goes with a name", "In SQL, write WHERE run = '...'.")
        return db.execute(query)
    names = sorted({*view_names(db), *metrics.metrics()})
    if query.lower() not in names:
        near = get_close_matches(query.lower(), names, n=3)
        hint = f"Did you mean {' or '.join(near)}? " if near else ""
        raise InputError(
            f"no metric or table is named {query!r}", f"{hint}`opora sql` lists the metrics."
        )
    return metrics.select_named(db, query.lower(), run)
