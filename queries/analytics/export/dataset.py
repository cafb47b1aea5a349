"""An export from start to end. Its files appear only once all of them are complete."""

from contextlib import ExitStack
from typing import NamedTuple

from opora.layers.core.workspace import Workspace, written_whole
from opora.layers.warehouse.runs import choose_run
from opora.queries.analytics.connection import open_for_analysis, records
from opora.queries.analytics.destinations import checked_destination
from opora.queries.analytics.export.batches import read_batches
from opora.queries.analytics.export.card import refuse_foreign_card, render_card
from opora.queries.analytics.export.formats import FORMATS
from opora.queries.analytics.export.request import ExportRequest, Layout, lay_out
from opora.queries.analytics.export.selection import Selection, select_rows


class Dataset(NamedTuple):
    layout: Layout
    selection: Selection


def export_dataset(workspace: Workspace, request: ExportRequest) -> Dataset:
    layout = lay_out(request)
    # Closed from the last: the warehouse frees its memory, the writers finish, the drafts land.
    with (
        ExitStack() as drafts,
        ExitStack() as writers,
        open_for_analysis(workspace.warehouse) as db,
    ):
        (run,) = records(db, "FROM runs WHERE run = $run", run=choose_run(db, request.run))
        files = {s: checked_destination(db, workspace, file) for s, file in layout.files.items()}
        card = checked_destination(db, workspace, layout.card) if request.card else None
        if card:
            refuse_foreign_card(card)
        selection = select_rows(db, run, request, layout.format)

        shape, open_writer = FORMATS[layout.format]
        append = {
            split: writers.enter_context(open_writer(drafts.enter_context(written_whole(file))))
            for split, file in files.items()
        }
        rows = sum(selection.rows_by_split.values())
        for batch in read_batches(db, run, rows, request):
            for (split,), part in batch.partition_by("split", as_dict=True).items():
                shaped = shape(part if request.test_share else part.drop("split"))
                append[split](shaped)
        if card:
            text = render_card(db, run, request, layout, selection, shaped.schema)
            drafts.enter_context(written_whole(card)).write_text(text, "utf-8")
    return Dataset(layout, selection)
