"""opora export"""

import logging
import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator
from typing import get_args

from opora.flows.cli.options.numbers import share
from opora.flows.cli.terminal import printable
from opora.flows.settings import Settings
from opora.layers.core.workspace import Workspace
from opora.queries.analytics.counts import counted
from opora.queries.analytics.export.dataset import export_dataset
from opora.queries.analytics.export.request import FOR_TUNING, Answerer, ExportRequest, Format
from opora.queries.analytics.export.selection import Selection
from opora.queries.analytics.export.tuning import YANDEX_LEAST_ROWS
from opora.queries.contracts.evidence import Verdict

log = logging.getLogger(__name__)

VERDICTS = get_args(Verdict)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("run", metavar="RUN")
    parser.add_argument("out", metavar="OUT", help="a file, or a folder if it ends with /")
    parser.add_argument("--format", choices=get_args(Format), help="default: by OUT's suffix")
    parser.add_argument(
        "--answer",
        choices=get_args(Answerer),
        help="whose answer to export: Opora's (the default), or the logged one that feedback rates",
    )
    parser.add_argument(
        "--drop-false-claims",
        action="store_true",
        help="leave out rows whose logged answer has a false claim",
    )
    parser.add_argument(
        "--verdict",
        type=_verdicts,
        action="extend",
        default=[],
        help=f"keep only these, of {','.join(VERDICTS)} (tuning data: the first two)",
    )
    parser.add_argument("--where", metavar="SQL", help="keep only the `results` that meet this")
    parser.add_argument("--dedupe", action="store_true", help="keep a repeated question once")
    parser.add_argument(
        "--test-share",
        type=share,
        metavar="SHARE",
        help="split into train and test by conversation, with this share in test, such as 0.2",
    )
    parser.add_argument(
        "--mask-contacts", action="store_true", help="mask e-mail addresses and phone numbers too"
    )
    parser.add_argument("--no-card", action="store_true", help="write no dataset card")


def _verdicts(text: str) -> list[str]:
    verdicts = [verdict.strip().lower() for verdict in text.split(",")]
    if not set(verdicts) <= set(VERDICTS):
        raise ArgumentTypeError(f"the verdicts are {', '.join(VERDICTS)}")
    return verdicts


def run(args: Namespace, settings: Settings) -> int:
    request = ExportRequest(
        run=args.run,
        out=args.out,
        format=args.format,
        verdicts=tuple(dict.fromkeys(args.verdict)),
        where=args.where,
        dedupe=args.dedupe,
        test_share=args.test_share,
        mask_contacts=args.mask_contacts,
        card=not args.no_card,
        answer=args.answer or "opora",
        drop_false_claims=args.drop_false_claims,
    )
    layout, selection = export_dataset(Workspace.at(args.db), request)
    for split, file in layout.files.items():
        print(printable(f"{file}: {counted(selection.rows_by_split[split], 'row')}"))
    if request.card:
        print(printable(f"{layout.card}: the dataset card"))
    if selection.filtered_out or selection.duplicates:
        log.info("%s", _left_out(selection))
    for warning in _warnings(args, layout.format, selection):
        log.warning("%s", warning)
    return 0


def _left_out(selection: Selection) -> str:
    counts = {
        "filtered out": selection.filtered_out - selection.unfit,
        "left out as chatter, notices or too long": selection.unfit,
        "dropped as duplicates": selection.duplicates,
    }
    told = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
    return f"Of {selection.questions:,} questions: {told}."


def _warnings(args: Namespace, form: Format, selection: Selection) -> Iterator[str]:
    may_choose_by_rating = re.search("(?i)feedback|extra", args.where or "")
    if args.answer is None and may_choose_by_rating and selection.rated:
        yield "Feedback rates the logged answers, and these are Opora's. See --answer logged."
    if args.answer == "logged" and form in FOR_TUNING and selection.with_false_claims:
        flawed = counted(selection.with_false_claims, "flawed answer")
        yield f"--drop-false-claims would drop {flawed}."
    if form == "yandex" and min(selection.rows_by_split.values()) < YANDEX_LEAST_ROWS:
        yield f"Yandex AI Studio takes no dataset of fewer than {YANDEX_LEAST_ROWS} examples."
