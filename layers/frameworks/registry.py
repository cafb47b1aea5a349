"""The frameworks that are recognised."""

from opora.layers.frameworks.declared.command_lines import ARGPARSE, CLICK, CYCLOPTS, TYPER
from opora.layers.frameworks.declared.fastapi import FASTAPI
from opora.layers.frameworks.declared.flask import FLASK

FRAMEWORKS = (FLASK, FASTAPI, CLICK, TYPER, CYCLOPTS, ARGPARSE)


def is_library_name(dotted: str) -> bool:
    return any(each.own_name(dotted) in each.library_names for each in FRAMEWORKS)
