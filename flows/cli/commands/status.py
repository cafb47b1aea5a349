"""opora status"""

import sys
from argparse import ArgumentParser, Namespace
from datetime import datetime, timedelta

from opora.flows.cli.options.numbers import at_least
from opora.flows.cli.output import print_section
from opora.flows.cli.terminal import printable, readable_size
from opora.flows.scheduling.health import check_health
from opora.flows.settings import DEFAULT_FILE, Settings
from opora.flows.steps.stopwatch import utc_now
from opora.layers.code.c3_entrypoints.unread import known_unread
from opora.layers.core.workspace import Workspace, size_of
from opora.layers.sources.file_kinds import OFFICE_SUFFIXES, PROGRAM_SUFFIXES
from opora.layers.warehouse.connections import Connection, column_names
from opora.layers.warehouse.reader import open_warehouse
from opora.queries.analytics.metrics import sql
from opora.queries.replay.attempts import unfinished_runs

MAX_HOURS = 1_000_000


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--check",
        action="store_true",
        help="print only the health, and exit 1 if a schedule or repository is overdue or failed",
    )
    parser.add_argument(
        "--max-age",
        type=at_least(0),
        metavar="HOURS",
        help="a repository that was not indexed for so long is overdue (implies --check)",
    )


def run(args: Namespace, settings: Settings) -> int:
    workspace, now = Workspace.at(args.db), utc_now()
    max_age = None if args.max_age is None else timedelta(hours=min(args.max_age, MAX_HOURS))
    is_check = args.check or max_age is not None
    with open_warehouse(args.db) as db:
        rows = db.execute(sql("status/published")).fetchall()
        if not is_check:
            _print_contents(db, workspace, args, now)
    published = {(job, name): published_at for job, name, published_at in rows}
    config = args.config or DEFAULT_FILE
    checks = list(check_health(workspace, settings, config, published, max_age, now))
    print_section(
        "Health",
        ["job", "name", "state", "succeeded (UTC)", "due by (UTC)", "failure"],
        [(*c[:3], _minute(c.succeeded_at), _minute(c.due_by), c.failure) for c in checks],
    )
    troubles = [f"{c.job} {c.name} ({c.state})" for c in checks if c.state != "ok"]
    if is_check and troubles:
        print(printable(f"opora: not healthy: {', '.join(troubles)}"), file=sys.stderr)
        return 1
    if is_check and not checks:
        print("Nothing is due: there are no [[schedules]], and no --max-age.", file=sys.stderr)
    return 0


def _print_contents(db: Connection, workspace: Workspace, args: Namespace, now: datetime) -> None:
    print(
        f"{args.db}: {readable_size(size_of(workspace.warehouse))}, "
        f"and {readable_size(size_of(workspace.folder))} of work files that can be rebuilt"
    )
    frameworks = known_unread()
    sections: dict[str, dict[str, object]] = {
        "repositories": {"now": now},
        "files_not_fully_indexed": {},
        "blind_spots": {
            "names": [framework.name for framework in frameworks],
            "kinds": [framework.kind for framework in frameworks],
            "patterns": [framework.pattern for framework in frameworks],
            "code_suffixes": sorted(PROGRAM_SUFFIXES),
            "office_suffixes": [*sorted(OFFICE_SUFFIXES), "docx"],
        },
        "latest_runs": {},
    }
    for title, parameters in sections.items():
        result = db.execute(sql(f"status/{title}"), parameters)
        print_section(title.replace("_", " ").capitalize(), column_names(result), result.fetchall())
    print_section(
        "Unfinished runs (replay with --run NAME to resume)",
        ["run", "started", "log"],
        [(a.run, _minute(a.started_at), a.log) for a in unfinished_runs(workspace)],
    )


def _minute(moment: datetime | None) -> str | None:
    return f"{moment:%Y-%m-%d %H:%M}" if moment else None
