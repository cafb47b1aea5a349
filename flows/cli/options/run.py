"""The flags of an index and of a replay that `opora run`, which does both, takes too."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from opora.flows.cli.options.log import add_log_arguments, log_settings
from opora.flows.cli.options.numbers import at_least, limit
from opora.flows.settings import Settings
from opora.flows.steps.requests import ReplayRequest


def add_source_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--name", metavar="REPO", help="default: the folder's name")
    parser.add_argument("--ref", help="a branch, tag or commit")
    parser.add_argument(
        "--coverage", type=Path, metavar="FILE", help="coverage.py data with test contexts, for C5"
    )


def add_run_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--run", metavar="NAME", help="an unfinished run's name resumes it")
    parser.add_argument("--replace", action="store_true", help="replace the run of that name")
    parser.add_argument(
        "--token-budget", type=at_least(0), metavar="N", help="the most that models may spend"
    )
    parser.add_argument(
        "--batch",
        type=Path,
        metavar="DIR",
        help="write the requests to models there as OpenAI batch files, and go on from the replies",
    )
    parser.add_argument(
        "--max-rejected", type=limit, metavar="SHARE", help="fail if more of the rows are rejected"
    )
    parser.add_argument(
        "--max-model-failures",
        type=limit,
        metavar="SHARE",
        help="fail if more of the requests to models get no reply",
    )
    add_log_arguments(parser)


def replay_request(args: Namespace, logs: Sequence[str], **more: Any) -> ReplayRequest:
    return ReplayRequest(
        tuple(logs),
        run=args.run,
        replace=args.replace,
        batch=args.batch,
        max_rejected=args.max_rejected,
        max_model_failures=args.max_model_failures,
        **more,
    )


def with_run_flags(args: Namespace, settings: Settings) -> Settings:
    budget = {} if args.token_budget is None else {"token_budget": args.token_budget}
    models = settings.models.model_copy(update=budget)
    return settings.model_copy(update={"log": log_settings(args, settings.log), "models": models})
