"""opora label"""

import logging
from argparse import ArgumentParser, Namespace
from typing import get_args

from opora.flows.cli.options.numbers import at_least
from opora.flows.cli.output import Format, print_result
from opora.flows.cli.terminal import printable
from opora.flows.settings import Settings
from opora.layers.core.errors import InputError
from opora.layers.core.workspace import Workspace
from opora.queries.analytics.compare.labelling import attach_labels, clear_labels, worth_labelling
from opora.queries.analytics.connection import open_for_analysis
from opora.queries.analytics.counts import counted

log = logging.getLogger(__name__)

SUGGESTED = 20


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("run", metavar="RUN")
    add("file", metavar="FILE", nargs="?", help="labels by row_key; without it, list what to label")
    add("--clear", action="store_true", help="drop the labels attached before; the log's own stay")
    add("--suggest", type=at_least(1), metavar="N", help=f"how many to list (default: {SUGGESTED})")
    add("--random", action="store_true", help="list a fair sample, to measure an error rate on")
    add("--format", choices=get_args(Format), default="table", help="csv and json can be filled in")


def run(args: Namespace, settings: Settings) -> int:
    if (args.file or args.clear) and (args.suggest or args.random):
        raise InputError("labels are attached or suggested, not both", "Run the two in turn.")
    if args.file:
        _attach(args)
    elif args.clear:
        cleared = clear_labels(Workspace.at(args.db), args.run)
        print(printable(f"run {args.run}: labels dropped from {counted(cleared, 'question')}"))
    else:
        _suggest(args)
    return 0


def _attach(args: Namespace) -> None:
    attached = attach_labels(Workspace.at(args.db), args.run, args.file, replace=args.clear)
    repeats = f", and {counted(attached.repeats, 'repeat')}" if attached.repeats else ""
    print(printable(f"run {args.run}: {counted(attached.labelled, 'question')} labelled{repeats}"))
    if attached.unknown_keys:
        log.warning("Left out, as not in this run: %s.", counted(attached.unknown_keys, "row key"))
    if paths := attached.unknown_paths:
        log.warning(
            "No answer can meet %s that no indexed file has, such as %s. "
            "Write each from the repository's root, and attach the file again.",
            counted(len(paths), "labelled path"),
            printable(paths[0]),
        )


def _suggest(args: Namespace) -> None:
    is_file = args.format != "table"
    with open_for_analysis(args.db) as db:
        limit = args.suggest or SUGGESTED
        found = worth_labelling(db, args.run, limit, at_random=args.random, with_blanks=is_file)
        print_result(found, args.format)
    if not is_file:
        log.info("Save the list with --format csv, fill it in, and give it back as FILE.")
