"""opora prune"""

from argparse import ArgumentParser, Namespace
from datetime import timedelta

from opora.flows.cli.options.numbers import at_least
from opora.flows.cli.terminal import printable, readable_size
from opora.flows.settings import Settings
from opora.flows.steps.pruning import Retention, find_outdated, prune
from opora.flows.steps.stopwatch import utc_now
from opora.layers.core.errors import OporaError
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
    now = utc_now()
    outdated = find_outdated(workspace, keep, now)
    if args.dry_run:
        _list("Would drop", outdated.described())
        return 0
    before = _size_on_disk(workspace)
    try:
        prune(workspace, outdated)
    except Exception as error:
        # Even a commit that reports a failure may have gone through, so look at what is left.
        left = find_outdated(workspace, keep, now).described()
        if not (dropped := [thing for thing in outdated.described() if thing not in left]):
            raise
        _list("Dropped", dropped)
        raise _unfinished(error, workspace) from error
    _list("Dropped", outdated.described())
    print(f"On disk: {readable_size(before)} before, {readable_size(_size_on_disk(workspace))} now")
    return 0


def _list(verb: str, things: list[str]) -> None:
    for thing in things or ["nothing"]:
        print(printable(f"{verb} {thing}"))


def _unfinished(error: Exception, workspace: Workspace) -> OporaError:
    room = readable_size(size_of(workspace.warehouse))
    cause = str(error).partition("\n")[0].strip()
    return OporaError(
        f"what is listed was dropped, but the file could not be made smaller: {cause}",
        f"That needs room on the disk for a second copy. Free up to {room}, then run this again.",
    )


def _size_on_disk(workspace: Workspace) -> int:
    return size_of(workspace.warehouse) + size_of(workspace.folder)
