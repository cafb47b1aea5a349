"""Imports go down the tree."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent

# From the top down: each may import only those after it. docs/architecture.md draws it.
ORDER = {
    "": "flows queries layers data",
    "flows": """cli api scheduling prefect_flows jobs index replay steps engines
        settings schedules""",
    "queries": """analytics tuning replay pipeline company diagnostics assisted investigation
        settings llm audit team answers gate retrieval routing logs text weights lockstep
        contracts""",
    "queries/retrieval": """retriever intents cite resolve search repository rank models question
        lookup settings""",
    "layers": "errors build warehouse services search documents code semantics sources syntax core",
}


def imported_names(file):
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


@pytest.mark.parametrize("folder", ORDER)
def test_imports_go_down_the_tree(folder):
    order = ORDER[folder].split()
    package = ".".join(["opora", *Path(folder).parts, ""])
    upward = [
        f"{file.relative_to(ROOT)} imports {name}"
        for at, part in enumerate(order)
        for file in [*(ROOT / folder).glob(f"{part}.py"), *(ROOT / folder / part).rglob("*.py")]
        for name in imported_names(file)
        if name.startswith(package) and name.removeprefix(package).split(".")[0] in order[:at]
    ]
    assert upward == []


@pytest.mark.parametrize("folder", [folder for folder in ORDER if folder])
def test_every_part_has_a_place_in_the_order(folder):
    parts = {path.stem for path in (ROOT / folder).iterdir() if not path.name.startswith("_")}
    assert parts == set(ORDER[folder].split())
