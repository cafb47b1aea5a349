"""Reading a repository's manifests and settings files. A malformed one is an empty one."""

import configparser
from collections.abc import Callable
from typing import Any


def parsed(parse: Callable[[str], Any], text: str) -> dict[str, Any]:
    """`parse` is `json.loads` or `tomllib.loads`."""
    try:
        return table_at(parse(text))
    except (ValueError, RecursionError):
        return {}


def parsed_ini(text: str) -> configparser.ConfigParser:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_string(text)
    except configparser.Error:
        parser.clear()
    return parser


def value_at(document: Any, dotted: str) -> Any:
    """None if there is nothing under these keys."""
    for key in filter(None, dotted.split(".")):
        document = document.get(key) if isinstance(document, dict) else None
    return document


def table_at(document: Any, dotted: str = "") -> dict[str, Any]:
    value = value_at(document, dotted)
    return value if isinstance(value, dict) else {}
