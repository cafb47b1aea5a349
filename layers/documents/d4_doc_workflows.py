"""D4: the steps of documented procedures."""

from typing import NamedTuple

from opora.layers.table import Table


class WorkflowStep(NamedTuple):
    workflow: str
    step: int
    text: str
    command: str | None
    path: str
    line: int


D4 = Table("d4_doc_workflows", WorkflowStep)
