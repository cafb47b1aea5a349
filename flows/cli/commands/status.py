"""opora status"""

from argparse import ArgumentParser, Namespace

from opora.flows.cli.output import print_section
from opora.flows.cli.terminal import readable_size
from opora.flows.settings import Settings
from opora.flows.steps.stopwatch import utc_now
from opora.layers.core.workspace import Workspace, size_of
from opora.layers.warehouse.connections import column_names
from opora.layers.warehouse.reader import open_warehouse
from opora.queries.analytics.metrics import sql
from opora.queries.replay.attempts import unfinished_runs


def add_arguments(parser: ArgumentParser) -> None:
    """The common flags are all that it takes."""


def run(args: Namespace, settings: Settings) -> int:
    workspace = Workspace.at(args.db)
    sizes = (
        f"{args.db}: {readable_size(size_of(workspace.warehouse))}, "
        f"and {readable_size(size_of(workspace.folder))} of work files that can be rebuilt"
    )
    with open_warehouse(args.db) as db:
        print(sizes)
        db.execute("SET VARIABLE now = ?", [utc_now()])
        for title in ("repositories", "files_not_fully_indexed", "latest_runs"):
            result = db.execute(sql(f"status/{title}"))
            columns = column_names(result)
            print_section(title.replace("_", " ").capitalize(), columns, result.fetchall())
    unfinished = [
        (a.run, f"{a.started_at:%Y-%m-%d %H:%M}", a.log) for a in unfinished_runs(workspace)
    ]
    print_section(
        "Unfinished runs (replay with --run NAME to resume)", ["run", "started", "log"], unfinished
    )
    return 0
