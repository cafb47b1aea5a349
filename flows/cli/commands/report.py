"""opora report"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from opora.flows.cli.options.comparison import (
    add_log_comparison_arguments,
    requested_comparison,
)
from opora.flows.cli.options.numbers import at_least
from opora.flows.cli.terminal import printable
from opora.flows.settings import Settings
from opora.layers.core.workspace import Workspace, written_whole
from opora.layers.warehouse.runs import choose_run
from opora.queries.analytics.connection import open_for_analysis
from opora.queries.analytics.destinations import checked_destination
from opora.queries.analytics.report.figures import read_figures
from opora.queries.analytics.report.listing import read_questions
from opora.queries.analytics.report.page import render_page


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN", nargs="?", help="default: the latest")
    parser.add_argument(
        "run_b", metavar="RUN_B", nargs="?", help="report on this run, and what changed since RUN"
    )
    parser.add_argument("--out", type=Path, required=True, metavar="FILE.html")
    parser.add_argument(
        "--sample",
        type=at_least(0),
        default=300,
        metavar="N",
        help="the most questions to show with their answers and code (default: 300)",
    )
    add_log_comparison_arguments(parser)


def run(args: Namespace, settings: Settings) -> int:
    with open_for_analysis(args.db) as db:
        first = choose_run(db, args.run)
        target = checked_destination(db, Workspace.at(args.db), args.out)
        comparison = requested_comparison(db, args, first, args.run_b, examples=0)
        shown = comparison.run_b if comparison else first
        figures = read_figures(db, shown, comparison)
        questions = read_questions(db, figures, args.sample)
    with written_whole(target) as draft:
        draft.write_text(render_page(figures, questions), "utf-8")
    print(printable(str(args.out)))
    return 0
