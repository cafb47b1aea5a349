"""The frameworks that are recognised."""

from opora.layers.frameworks.declared.command_lines import ARGPARSE, CLICK, CYCLOPTS, TYPER
from opora.layers.frameworks.declared.django import DJANGO
from opora.layers.frameworks.declared.fastapi import FASTAPI
from opora.layers.frameworks.declared.flask import FLASK
from opora.layers.frameworks.declared.tasks import AIRFLOW, CELERY, PREFECT

FRAMEWORKS = (
    FLASK,
    FASTAPI,
    DJANGO,
    CLICK,
    TYPER,
    CYCLOPTS,
    ARGPARSE,
    CELERY,
    PREFECT,
    AIRFLOW,
)


def is_library_name(dotted: str) -> bool:
    return any(each.own_name(dotted) in each.library_names for each in FRAMEWORKS)
