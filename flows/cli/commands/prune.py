"""opora prune"""

from argparse import ArgumentParser, Namespace
from datetime import timedelta

from opora.flows.cli.options.numbers import at_least
from opora.flows.cli.terminal import printable, readable_size
from opora.flows.settings import Settings
from opora.flows.steps.pruning import Retention, find_outdated, prune
from opora.flows.steps.stopwatch import utc_now
from opora.layers.core.workspace import Workspace, size_of

DEFAULT_AGE = timedelta(days=90)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--older-than",
        type=at_least(0),
        metavar="DAYS",
        help=f"drop what is older (with no limit given: {DEFAULT_AGE.days})",
    )
    parser.add_argument(
        "--keep-snapshots", type=at_least(1), metavar="N", help="for each repository, with its head"
    )
    parser.add_argument("--keep-runs", type=at_least(0), metavar="N", help="the latest ones")
    parser.add_argument("--dry-run", action="store_true", help="list what would go")


def run(args: Namespace, settings: Settings) -> int:
    age = None if args.older_than is None else timedelta(min(args.older_than, timedelta.max.days))
    keep = Retention(args.keep_snapshots, args.keep_runs, age)
    if keep == Retention():
        keep = Retention(age=DEFAULT_AGE)
    workspace = Workspace.at(args.db)
    outdated = find_outdated(workspace, keep, utc_now())
    before = _size_on_disk(workspace)
    if not args.dry_run:
        prune(workspace, outdated)
    dropped = [
        *(
            f"snapshot {s.snapshot_id} of {s.repo}, {s.current_from:%Y-%m-%d}"
            for s in outdated.snapshots
        ),
        *(f"run {run}" for run in outdated.runs),
        *(f"unfinished run {run}" for run in outdated.unfinished_runs),
    ]
    for thing in dropped or ["nothing"]:
        print(printable(f"{'Would drop' if args.dry_run else 'Dropped'} {thing}"))
    if not args.dry_run:
        after = _size_on_disk(workspace)
        print(f"On disk: {readable_size(before)} before, {readable_size(after)} now")
    return 0


def _size_on_disk(workspace: Workspace) -> int:
    return size_of(workspace.warehouse) + size_of(workspace.folder)
