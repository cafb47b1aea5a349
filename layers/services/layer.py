"""The endpoints of one repository: what it serves, and what it asks of other services."""

import polars as pl

from opora.layers.core.table import Tables
from opora.layers.semantics.project import Project
from opora.layers.services.endpoints import ENDPOINTS, Endpoint, Found
from opora.layers.services.layout import Layout, short_name
from opora.layers.services.packages import find_packages


def find_endpoints(project: Project, tables: Tables) -> pl.DataFrame:
    """Reads `files`, C0 to C3, D6 and the documents' mentions."""
    layout = Layout(project.repo, tables["files"]["path"])
    rows = {_row(found, layout) for found in find_packages(project, tables)}
    return ENDPOINTS.frame(rows).sort("path", "line", pl.exclude("path", "line"))


def _row(found: Found, layout: Layout) -> Endpoint:
    service, hints = layout.service_of(found.path), found.hints
    if found.role == "server" and found.kind in ("http", "grpc"):
        hints = short_name(service)
    return Endpoint(**found._asdict() | {"service": service, "hints": hints})
