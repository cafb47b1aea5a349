"""The frameworks that are recognised."""

from opora.layers.frameworks.declared.command_lines import ARGPARSE, CLICK, CYCLOPTS, TYPER
from opora.layers.frameworks.declared.controllers import NESTJS, SPRING
from opora.layers.frameworks.declared.django import DJANGO
from opora.layers.frameworks.declared.express import EXPRESS
from opora.layers.frameworks.declared.fastapi import FASTAPI
from opora.layers.frameworks.declared.flask import FLASK
from opora.layers.frameworks.declared.go import GIN, NET_HTTP
from opora.layers.frameworks.declared.onec import ONEC
from opora.layers.frameworks.declared.rest_framework import REST_FRAMEWORK
from opora.layers.frameworks.declared.tasks import AIRFLOW, CELERY, PREFECT

FRAMEWORKS = (
    FLASK,
    FASTAPI,
    DJANGO,
    REST_FRAMEWORK,
    CLICK,
    TYPER,
    CYCLOPTS,
    ARGPARSE,
    CELERY,
    PREFECT,
    AIRFLOW,
    EXPRESS,
    NESTJS,
    SPRING,
    NET_HTTP,
    GIN,
    ONEC,
)


def is_library_name(dotted: str) -> bool:
    name = dotted.rpartition(".")[2]
    return any(name in each.library_names and each.own_name(dotted) for each in FRAMEWORKS)
