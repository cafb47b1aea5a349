"""The frameworks that are recognised."""

from opora.layers.code.c3_entrypoints.frameworks.command_lines import (
    ARGPARSE,
    CLICK,
    CYCLOPTS,
    TYPER,
)
from opora.layers.code.c3_entrypoints.frameworks.controllers import NESTJS, SPRING
from opora.layers.code.c3_entrypoints.frameworks.django import DJANGO
from opora.layers.code.c3_entrypoints.frameworks.express import EXPRESS
from opora.layers.code.c3_entrypoints.frameworks.fastapi import FASTAPI
from opora.layers.code.c3_entrypoints.frameworks.flask import FLASK
from opora.layers.code.c3_entrypoints.frameworks.go import GIN, NET_HTTP
from opora.layers.code.c3_entrypoints.frameworks.onec import ONEC
from opora.layers.code.c3_entrypoints.frameworks.rest_framework import REST_FRAMEWORK
from opora.layers.code.c3_entrypoints.frameworks.tasks import AIRFLOW, CELERY, PREFECT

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
