"""The flags that choose what a run is compared with."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace

from opora.layers.core.errors import InputError
from opora.layers.warehouse.connections import Connection
from opora.queries.analytics.compare.comparison import Comparison, compare_runs, compare_with_log
from opora.queries.analytics.compare.logged import ASPECTS


def add_log_comparison_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--against-log", action="store_true", help="compare one run with its log's own decisions"
    )
    parser.add_argument(
        "--logged",
        type=_aspect_and_column,
        action="append",
        default=[],
        metavar="ASPECT=COLUMN",
        help=f"where the log has a decision; implies --against-log. Aspects: {', '.join(ASPECTS)}",
    )


def _aspect_and_column(text: str) -> tuple[str, str]:
    aspect, equals, column = text.partition("=")
    if aspect not in ASPECTS or not equals:
        raise ArgumentTypeError(f"write ASPECT=COLUMN, with one of {', '.join(ASPECTS)}")
    return aspect, column


def requested_comparison(
    db: Connection, args: Namespace, first: str, second: str | None, examples: int
) -> Comparison | None:
    if not (args.against_log or args.logged):
        return None if second is None else compare_runs(db, first, second, examples)
    if second is not None:
        raise InputError("a log is compared with one run, not two", "Leave out one of them.")
    return compare_with_log(db, first, dict(args.logged), examples)
