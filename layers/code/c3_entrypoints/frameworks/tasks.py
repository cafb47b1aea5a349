"""Celery, Prefect and Airflow."""

from collections.abc import Iterator
from dataclasses import dataclass

from opora.layers.code.c3_entrypoints.evaluation.values import Arg
from opora.layers.code.c3_entrypoints.framework import Framework, Owner
from opora.layers.code.c3_entrypoints.graph import ROOT, Finding, Handler
from opora.layers.code.c3_entrypoints.rules import Command
from opora.layers.code.c3_entrypoints.site import Site
from opora.layers.semantics.definitions import Definition

_NAME = Arg(None, "name")
_FUNCTION = Arg(0, "fn fun python_callable")


def _qualified(function: Definition) -> str:
    return function.qualified_name


def _flow_name(function: Definition) -> str:
    return function.name.replace("_", "-")


CELERY = Framework(
    name="celery",
    kind="task",
    packages=("celery",),
    owners={"Celery": Owner(is_root=True)},
    rules=(
        Command("task", _NAME, _FUNCTION, default_name=_qualified),
        Command("shared_task task", _NAME, _FUNCTION, default_name=_qualified, on_owner=False),
        Command("register_task", function=Arg(0, "task"), default_name=_qualified),
    ),
)

PREFECT = Framework(
    name="prefect",
    kind="flow",
    packages=("prefect",),
    rules=(
        Command("flow", _NAME, _FUNCTION, default_name=_flow_name, on_owner=False),
        Command("task", _NAME, _FUNCTION, on_owner=False, kind="task"),
    ),
)


@dataclass(frozen=True)
class Dag:
    """`DAG("id")`, which is served by the code that declares it."""

    verbs: str = "DAG"
    on_owner: bool = False

    def read(self, site: Site) -> Iterator[Finding]:
        site.begin_handler()
        if name := site.text(Arg(0, "dag_id")):
            yield site.registration(ROOT, name, Handler(site.scope))


AIRFLOW = Framework(
    name="airflow",
    kind="dag",
    packages=("airflow",),
    rules=(
        Dag(),
        Command("dag", Arg(0, "dag_id"), on_owner=False),
        Command(
            "task python virtualenv branch short_circuit sensor bash PythonOperator "
            "BranchPythonOperator ShortCircuitOperator PythonVirtualenvOperator PythonSensor",
            Arg(None, "task_id"),
            _FUNCTION,
            on_owner=False,
            kind="task",
        ),
    ),
)
