"""The flags that settle how a log is read, shared by the commands that take one."""

from argparse import ArgumentParser, Namespace
from typing import get_args

from pydantic import ValidationError

from opora.layers.core.errors import InputError
from opora.queries.logs.settings import FIELDS, DateOrder, LogFormat, LogSettings


def add_log_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument_group(
        "reading the log (needed only where it is ambiguous)"
    ).add_argument
    add("--question-field", metavar="NAME", help="the column or key that holds the question")
    add(
        "--column",
        action="append",
        default=[],
        metavar="FIELD=NAME",
        help=f"the log's name for a field, or no name to leave it unread: {', '.join(FIELDS)}",
    )
    add("--log-format", choices=get_args(LogFormat), help="'lines' is one question a line")
    add("--encoding", metavar="NAME", help="such as cp1252")
    add("--delimiter", metavar="CHAR", help="what separates cells, such as ';' or tab")
    add("--sheet", metavar="NAME", help="the one sheet of a workbook to read")
    add("--date-order", choices=get_args(DateOrder), help="how to read 01/02/2025")
    add("--timezone", metavar="ZONE", help="of times written without an offset (default: UTC)")
    add("--feedback-scale", metavar="WORST..BEST", help="of ratings in numbers, such as 1..5")
    add(
        "--skip-user",
        action="append",
        default=[],
        metavar="USER",
        help="a user, such as a bot, whose messages are not questions",
    )


def log_settings(args: Namespace, configured: LogSettings) -> LogSettings:
    """The `[log]` settings, with the command line's flags over them."""
    columns = configured.model_dump()["columns"] | dict(map(_field_and_name, args.column))
    if args.question_field:
        columns["query"] = args.question_field
    flags = {
        "columns": columns,
        "format": args.log_format,
        "encoding": args.encoding,
        "delimiter": args.delimiter,
        "sheet": args.sheet,
        "date_order": args.date_order,
        "timezone": args.timezone,
        "feedback_scale": args.feedback_scale,
        "skip_users": (*configured.skip_users, *args.skip_user),
    }
    given = {name: value for name, value in flags.items() if value is not None}
    try:
        return LogSettings.model_validate(configured.model_dump() | given)
    except ValidationError as error:
        problem = error.errors()[0]
        what = problem["msg"].removeprefix("Value error, ")
        raise InputError(what, where=f"--{problem['loc'][0]}".replace("_", "-")) from None


def _field_and_name(flag: str) -> tuple[str, str]:
    field, equals, name = flag.partition("=")
    if not equals or field not in FIELDS:
        raise InputError(
            "expected FIELD=NAME, as in --column timestamp=Created",
            f"The fields are: {', '.join(FIELDS)}.",
            f"--column {flag}",
        )
    return field, name
