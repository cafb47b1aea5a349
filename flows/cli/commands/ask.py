"""opora ask"""

import json
import logging
from argparse import ArgumentParser, Namespace

from opora.flows.api import Assistant, Reply
from opora.flows.cli.terminal import printable
from opora.flows.settings import Settings

log = logging.getLogger(__name__)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("question", nargs="+", metavar="QUESTION")
    parser.add_argument("--repo", help="default: found from the question")
    parser.add_argument(
        "--ref", help="answer from the snapshot that was indexed at this branch, tag or commit"
    )
    parser.add_argument(
        "--previous",
        action="append",
        default=[],
        metavar="QUESTION",
        help="an earlier turn of the conversation; repeat it, oldest first",
    )
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument("--explain", action="store_true", help="add the diagnostics")
    parser.add_argument("--current-file", metavar="PATH", help="the file that the asker has open")
    parser.add_argument("--role", help="the asker's role (default: told from the question)")


def run(args: Namespace, settings: Settings) -> int:
    with Assistant(args.db, settings) as assistant:
        reply = assistant.ask(
            " ".join(args.question),
            previous=args.previous,
            repo=args.repo,
            ref=args.ref,
            current_file=args.current_file,
            role=args.role,
        )
    _tell_why_no_model_answered(reply)
    if args.json:
        print(json.dumps(reply.as_dict(diagnostics=args.explain), ensure_ascii=False, indent=2))
        return 0
    print(printable(reply.answer))
    print(f"\n[{reply.sub_intent}, {reply.verdict}, {reply.answer_source}]")
    if args.explain:
        print(f"\n{printable(reply.explain())}")
    return 0


def _tell_why_no_model_answered(reply: Reply) -> None:
    finding = reply.outcome.finding
    attempt = finding.reply if finding else None
    if attempt and attempt.error:
        log.warning("No model answered: %s %s", printable(attempt.error), attempt.retry_suggestion)
    elif attempt and not attempt.shown:
        log.warning("The model's reply failed a check and is not shown; --json has it.")
