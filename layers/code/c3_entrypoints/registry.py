"""The frameworks that are recognised."""

from opora.layers.code.c3_entrypoints.frameworks.aiohttp import AIOHTTP
from opora.layers.code.c3_entrypoints.frameworks.aspnet import ASPNET
from opora.layers.code.c3_entrypoints.frameworks.command_lines import (
    ARGPARSE,
    CLICK,
    CYCLOPTS,
    TYPER,
)
from opora.layers.code.c3_entrypoints.frameworks.controllers import JAX_RS, NESTJS, SPRING
from opora.layers.code.c3_entrypoints.frameworks.django import DJANGO
from opora.layers.code.c3_entrypoints.frameworks.fastapi import FASTAPI
from opora.layers.code.c3_entrypoints.frameworks.file_routes import NEXTJS, NUXT, SVELTEKIT
from opora.layers.code.c3_entrypoints.frameworks.flask import FLASK
from opora.layers.code.c3_entrypoints.frameworks.go import GO_ROUTERS
from opora.layers.code.c3_entrypoints.frameworks.grpc import GRPC, NESTJS_GRPC
from opora.layers.code.c3_entrypoints.frameworks.node import EXPRESS, FASTIFY, HONO, KOA
from opora.layers.code.c3_entrypoints.frameworks.onec import ONEC
from opora.layers.code.c3_entrypoints.frameworks.rest_framework import REST_FRAMEWORK
from opora.layers.code.c3_entrypoints.frameworks.tasks import AIRFLOW, CELERY, PREFECT

FRAMEWORKS = (
    FLASK,
    FASTAPI,
    AIOHTTP,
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
    KOA,
    HONO,
    FASTIFY,
    NEXTJS,
    SVELTEKIT,
    NUXT,
    NESTJS,
    SPRING,
    JAX_RS,
    ASPNET,
    *GO_ROUTERS,
    GRPC,
    NESTJS_GRPC,
    ONEC,
)


def is_library_name(dotted: str) -> bool:
    name = dotted.rpartition(".")[2]
    imported = (each for each in FRAMEWORKS if each.packages)
    return any(name in each.library_names and each.own_name(dotted) for each in imported)
