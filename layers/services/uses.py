"""The requests, calls and messages in a subproject's code, which take evaluation to find."""

from collections.abc import Iterable, Mapping

import polars as pl

from opora.layers.code.c3_entrypoints.evaluation.codebase import Codebase
from opora.layers.core import faults
from opora.layers.core.table import Table, Tables
from opora.layers.semantics.project import Project
from opora.layers.services.endpoints import Found
from opora.layers.services.grpc import find_stub_calls
from opora.layers.services.http import find_requests
from opora.layers.services.messages import find_messages

USES = Table("service_uses", Found)


def find_uses(project: Project, tables: Tables) -> pl.DataFrame:
    code = Codebase(project, tables, lambda _: False)
    analyses = {
        "requests": find_requests(code),
        "gRPC calls": find_stub_calls(code),
        "messages": find_messages(code),
    }
    return USES.frame(gathered(analyses)).sort("path", pl.exclude("path"))


def gathered(analyses: Mapping[str, Iterable[Found]]) -> set[Found]:
    """A fault in one analysis costs only what that one had yet to find."""
    found: set[Found] = set()
    for name, findings in analyses.items():
        with faults.confined(faults.ANY_FILE, f"{faults.NOT_DERIVED}: the services' {name}"):
            found.update(findings)
    return found
