"""The `opora` command."""

import argparse
import errno
import gc
import logging
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module
from io import TextIOWrapper
from pathlib import Path

from opora.layers.core.errors import OporaError

COMMANDS = {
    "run": "index, replay and print the metrics; with no arguments, on the bundled sample",
    "index": "index folders or git URLs",
    "replay": "replay a log of questions",
    "ask": "answer one question",
    "mcp": "serve the assistant to an MCP client, on stdio",
    "sql": "run a query or a named metric",
    "diff": "compare two runs",
    "label": "attach labels to a run, or list the questions most worth labelling",
    "tune": "fit the router, the ranker and the gate to labelled runs",
    "export": "write a run as a dataset",
    "report": "write a run's report as one HTML file",
    "docs": "write a Markdown reference from the code layers",
    "agents": "the roll call",
    "serve": "run the schedules in the settings",
    "status": "show freshness, skips and size",
    "prune": "drop old snapshots and runs",
    "remove": "drop a repository",
}
INTERRUPTED = 130
# Allocations between collections. The default, 700, has imports alone collect hundreds of times.
GC_THRESHOLD = 500_000


def program() -> None:
    """The console script. It tunes the process for a quick start and end, and calls `main`."""
    # Nothing here multiplies matrices or has Pydantic plug-ins, and preparing for either is slow.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    gc.set_threshold(GC_THRESHOLD)
    # A service manager's stop then cleans up as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    code = main()
    gc.freeze()  # or the interpreter's last collection would walk every object
    sys.exit(code)


def main(argv: Sequence[str] | None = None) -> int:
    _prepare_streams()
    try:
        code = _run(list(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has all that it wanted.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        print("opora: interrupted. Run the same command to go on.", file=sys.stderr)
        return INTERRUPTED
    except Exception as error:
        if os.environ.get("OPORA_DEBUG"):
            raise
        failure = _as_failure(error)
        print(f"opora: {failure}", file=sys.stderr)
        return failure.exit_code
    return code


def build_parser(chosen: Sequence[str]) -> argparse.ArgumentParser:
    """Only the chosen commands are imported and given their flags, to keep start-up short."""
    parser = argparse.ArgumentParser(
        prog="opora",
        description="Index repositories, replay question logs, and explain every answer in SQL.",
    )
    parser.add_argument("--version", action="store_true", help="print the version")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    for name, purpose in COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=purpose)
        if name in chosen:
            module = import_module(f"opora.flows.cli.commands.{name}")
            module.add_arguments(command)
            command.set_defaults(execute=module.run)
            _add_common_arguments(command)
    return parser


def _add_common_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--db",
        type=Path,
        metavar="PATH",
        help="the warehouse (default: $OPORA_DB, or opora.duckdb)",
    )
    parser.add_argument(
        "--config", type=Path, metavar="PATH", help="the settings (default: opora.toml)"
    )


def _run(argv: list[str]) -> int:
    parser = build_parser(argv[:1])
    args = parser.parse_args(argv)
    if args.version:
        from importlib.metadata import version

        print(f"opora {version('opora')}")
        return 0
    if args.command is None:
        parser.print_help(sys.stderr)
        return 2

    from opora.flows.settings import default_warehouse, load_settings

    args.db_was_named = args.db is not None
    args.db = args.db or default_warehouse()
    return int(args.execute(args, load_settings(args.config)))


def _prepare_streams() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            # Answers and paths hold any Unicode, whatever the locale says.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    log = logging.getLogger("opora")
    log.handlers, log.propagate = [logging.StreamHandler()], False
    log.setLevel(logging.INFO)


def _as_failure(error: Exception) -> OporaError:
    if isinstance(error, OporaError):
        return error
    # DuckDB and Polars report the system's errors as text.
    if any(os.strerror(code) in str(error) for code in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)):
        return OporaError(
            "the disk is full; nothing that was published is lost",
            "Free some space, then run this again.",
        )
    if isinstance(error, OSError) and error.strerror:
        return OporaError(error.strerror, "Check the path and its rights.", error.filename or "")
    return OporaError(
        f"unexpected {type(error).__name__}: {error}",
        "Run it again with OPORA_DEBUG=1 for a traceback to report.",
    )
