"""opora diff"""

import json
import logging
from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from opora.flows.cli.options.comparison import (
    add_log_comparison_arguments,
    requested_comparison,
)
from opora.flows.cli.options.numbers import at_least
from opora.flows.cli.output import print_section
from opora.flows.cli.terminal import printable
from opora.flows.settings import Settings
from opora.layers.core.errors import InputError
from opora.queries.analytics.compare.comparison import MEASURE_NAMES, Comparison
from opora.queries.analytics.compare.logged import ASPECTS
from opora.queries.analytics.compare.regression import Tolerance, regressions
from opora.queries.analytics.connection import open_for_analysis

log = logging.getLogger(__name__)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("run_a", metavar="RUN_A", help="the run before the change")
    parser.add_argument("run_b", metavar="RUN_B", nargs="?", help="the run after it")
    add_log_comparison_arguments(parser)
    parser.add_argument(
        "--fail-on-regression",
        action="store_true",
        help="exit 1 on a new confident wrong answer, a lost answer or a label no longer met",
    )
    parser.add_argument(
        "--tolerance",
        default="0",
        metavar="N",
        help="the losses allowed in each measure: 3 questions, or 2%% of them (default: none)",
    )
    parser.add_argument(
        "--examples", type=at_least(0), default=3, metavar="N", help="of each change (default: 3)"
    )
    parser.add_argument("--format", choices=("table", "json"), default="table")


def run(args: Namespace, settings: Settings) -> int:
    tolerance = Tolerance.parse(args.tolerance)
    with open_for_analysis(args.db) as db:
        comparison = requested_comparison(db, args, args.run_a, args.run_b, args.examples)
    if comparison is None:
        raise InputError("there is nothing to compare with", "Name RUN_B, or add --against-log.")
    found = regressions(comparison, tolerance)
    if args.format == "json":
        losses = [loss._asdict() for loss in found]
        whole = {
            "verdict": comparison.verdict._asdict(),
            **asdict(comparison),
            "regressions": losses,
        }
        print(json.dumps(whole, ensure_ascii=False, indent=2))
    else:
        print(comparison.verdict.sentence, end="\n\n")
        _print_inputs(comparison)
        _print_answered(comparison)
        _print_measures(comparison)
        _print_changes(comparison)
    if not args.fail_on_regression:
        return 0
    if not comparison.accuracy:
        log.warning("Nothing could regress: the two sides share no verdicts and no labels.")
    for regression in found:
        log.error("Regression in %s.", regression)
    return 1 if found else 0


def _print_inputs(comparison: Comparison) -> None:
    a, b = comparison.run_a, comparison.run_b
    lines = [f"{a} → {b}: {comparison.compared:,} questions compared"]
    if comparison.only_a or comparison.only_b:
        lines += [
            f"Not compared: {comparison.only_a:,} only in {a}, {comparison.only_b:,} only in {b}"
        ]
    inputs = {kind: "differs" if d else "same" for kind, d in comparison.differs_in().items()}
    columns = {aspect: f"column {name}" for aspect, name in comparison.logged_columns.items()}
    lines += ["; ".join(f"{name}: {state}" for name, state in (inputs | columns).items())]
    print(printable("\n".join(lines)))
    causes = [list(cause.values()) for cause in comparison.causes]
    print_section("What differed", ("input", "name", "before", "after"), causes)


def _print_answered(comparison: Comparison) -> None:
    """Kept apart from the measures that labels judge, since any looser gate raises it."""
    for row in comparison.accuracy:
        if row["measure"] == "sufficient":
            shares = f"{row['before']:.1%} → {row['after']:.1%} of {row['compared']:,} questions"
            print(f"\nSufficient answers: {shares}. The share alone is neither gain nor loss.")


def _print_measures(comparison: Comparison) -> None:
    measures = [
        (
            MEASURE_NAMES[row["measure"]],
            row["compared"],
            f"{row['before']:.1%}",
            f"{row['after']:.1%}",
            row["gained"],
            row["lost"],
            f"{row['change']:+.1%}",
            f"{row['change_low']:+.1%} to {row['change_high']:+.1%}",
        )
        for row in comparison.accuracy
        if row["measure"] != "sufficient"
    ]
    columns = ("measure", "compared", "before", "after", "gained", "lost", "change", "95% interval")
    print_section("By the labels", columns, measures)
    changes = [list(row.values()) for row in comparison.changes]
    print_section("Better and worse", ("change", "reason", "questions", "example"), changes)
    for kind in ("lost", "gained"):
        for measure, name in MEASURE_NAMES.items():
            _print_examples(f"{kind.capitalize()}: {name}", comparison, kind, measure)


def _print_changes(comparison: Comparison) -> None:
    changes = [
        (row["aspect"], row["compared"], row["changed"], f"{row['share']:.1%}")
        for row in comparison.summary
    ]
    print_section("What changed", ("aspect", "compared", "changed", "share"), changes)
    for aspect in ASPECTS:
        if matrix := comparison.matrix(aspect):
            rows = [(before, *counts) for before, counts in matrix.rows.items()]
            print_section(f"Transitions: {aspect}", ("before \\ after", *matrix.columns), rows)
        _print_examples(f"Changed: {aspect}", comparison, "changed", aspect)


def _print_examples(title: str, comparison: Comparison, kind: str, subject: str) -> None:
    columns = ("query_id", "before", "after", "times", "query")
    examples = comparison.examples_of(kind, subject)
    print_section(title, columns, [[example[name] for name in columns] for example in examples])
