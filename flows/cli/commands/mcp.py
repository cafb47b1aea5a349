"""opora mcp"""

import signal
from argparse import ArgumentParser, Namespace
from importlib.util import find_spec
from pathlib import Path

from opora.flows.api import Assistant
from opora.flows.settings import Settings
from opora.layers.core.errors import InputError


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--log", type=Path, metavar="FILE.jsonl", help="append each question to a log for `replay`"
    )


def run(args: Namespace, settings: Settings) -> int:
    if not find_spec("mcp"):
        raise InputError(
            "the MCP SDK is not installed",
            'Install Opora with its extra, in a clone: uv tool install ".[mcp]"',
        )
    from opora.flows.cli.mcp_server import mcp_server

    with Assistant(args.db, settings, log=args.log) as assistant:
        # As an exception, a stop would wait on the thread that reads stdin. Nothing needs saving.
        for stop in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop, signal.SIG_DFL)
        mcp_server(assistant).run("stdio")
    return 0
