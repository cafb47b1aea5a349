"""Fit C5's weights to the tests that were seen to run each function.

    uv run python -m benchmarks.quality.fit_tests [--keep DIR] [--write]

Each project is scored with the shipped weights, and with a fit to all the others. `--write`
replaces data/weights/tests.toml with the fit to all, if no figure of any project has fallen.
"""

import argparse
import json
import re
import sys
import tempfile
import tomllib
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks.quality.score import SETS, TOP, Warehouse, means, read_rows, show
from opora.data import DATA
from opora.layers.code.c0_source_chunks import C0
from opora.layers.code.c1_symbol_catalog import C1
from opora.layers.code.c2_symbol_relations import C2
from opora.layers.code.c3_entrypoints.layer import C3
from opora.layers.code.c5_test_mappings.evidence import code_of_tests, gather_evidence
from opora.layers.code.c5_test_mappings.layer import map_tests
from opora.layers.code.c5_test_mappings.nodes import Nodes
from opora.layers.code.c5_test_mappings.reliability import RELIABLE
from opora.layers.code.c5_test_mappings.scoring import features, shipped_weights
from opora.layers.code.c5_test_mappings.wording import WORD_FEATURES, Weights, Wording
from opora.layers.core.files import FILES
from opora.layers.core.table import Tables

PROJECTS = Path(__file__).with_name("traced_projects.toml")
WEIGHTS = DATA / "weights" / "tests.toml"
# Taken off the fitted prior, since a wrong "reliable" costs more than a missed one.
CAUTION = 0.8
RIDGE = 1e-4
NEWTON_STEPS = 25

_HEADER = """\
# How C5 scores a test for a symbol: log-odds that the test runs it, for each unit of a feature.
#
# Data: a logistic fit to the functions that each test ran in {releases}.
# The prior is {caution} below the fit's, since a wrong "reliable" costs more than a missed one.
#
# Command: uv run python -m benchmarks.quality.fit_tests --write

"""

Floats = NDArray[np.float64]


class Traced(NamedTuple):
    """A project's tables, and what its tests were seen to do. Tests and symbols go by their ids."""

    name: str
    tables: Tables
    tests: set[str]  # those that were run
    runners: dict[str, set[str]]  # of some symbols


def load(folder: Path, scratch: Path) -> Traced:
    house = Warehouse(folder, scratch)
    tables = {
        table.name: table.frame(house.sql(f"SELECT {', '.join(table.schema)} FROM {table.name}"))
        for table in (FILES, C0, C1, C2, C3)
    }
    files = set(json.loads((folder / "meta.json").read_text())["test_files_run"])
    at_line, named = {}, defaultdict(set)
    columns = "symbol_id", "path", "line", "name", "is_test"
    for symbol_id, path, line, name, is_test in tables[C1.name].select(columns).iter_rows():
        at_line[path, line] = symbol_id
        if is_test and path in files:
            named[path, name].add(symbol_id)
    tests = set().union(*named.values())
    runners = {}
    for case in read_rows(folder / "tests.jsonl"):
        parts = (test.split("::") for test in case["tests"])
        runners[at_line[case["path"], case["line"]]] = {
            t for p in parts for t in named[p[0], p[-1]]
        }
    return Traced(folder.name, tables, tests, runners)


def examples(project: Traced) -> tuple[Floats, Floats]:
    """A row of features for each traced pair that C5 considers, and whether the test ran it."""
    nodes, weights = Nodes(project.tables), shipped_weights()
    evidence = gather_evidence(project.tables, nodes, weights)
    columns, code = features(evidence, nodes), code_of_tests(project.tables, nodes)
    for name in WORD_FEATURES.values():
        alone = {each: float(each == name) for each in weights}
        columns[name] = Wording(nodes, code, alone).likeness(evidence.test, evidence.node)
    ids = nodes.rows["symbol_id"]
    pairs = list(zip(ids.gather(evidence.node), ids.gather(evidence.test), strict=True))
    is_traced = np.array([s in project.runners and t in project.tests for s, t in pairs], bool)
    ran = np.array([t in project.runners.get(s, ()) for s, t in pairs], np.float64)
    return np.column_stack([columns[name] for name in weights])[is_traced], ran[is_traced]


def fit(samples: Sequence[tuple[Floats, Floats]]) -> Weights:
    """Logistic regression, in which every project weighs the same."""
    values, ran = (np.concatenate(each) for each in zip(*samples, strict=True))
    shares = np.concatenate([np.full(len(y), 1 / len(y) / len(samples)) for _, y in samples])
    fitted = np.zeros(values.shape[1])
    for _ in range(NEWTON_STEPS):
        chance = 1 / (1 + np.exp(-values @ fitted))
        slope = values.T @ (shares * (chance - ran)) + RIDGE * fitted
        curvature = (values.T * shares * chance * (1 - chance)) @ values
        fitted -= np.linalg.solve(curvature + RIDGE * np.eye(len(fitted)), slope)
    weights = dict(zip(shipped_weights(), fitted.tolist(), strict=True))
    weights["prior"] -= CAUTION
    return {name: round(weight, 2) for name, weight in weights.items()}


def figures(project: Traced, weights: Weights) -> dict[str, float]:
    """Those of `score.py tests`."""
    rows = map_tests(project.tables, weights).sort(
        "score", "path", "line", descending=[True, False, False]
    )
    ranked = defaultdict(list)
    for symbol_id, test_id, score in rows.select("symbol_id", "test_id", "score").iter_rows():
        if test_id in project.tests:
            ranked[symbol_id].append((test_id, score))
    marks = []
    for symbol_id, runners in project.runners.items():
        top = ranked[symbol_id][:TOP]
        is_reliable = bool(top) and top[0][1] >= RELIABLE
        marks += [("hit@5", any(test in runners for test, _ in top)), ("reliable", is_reliable)]
        marks += [("precision@1", top[0][0] in runners)] if is_reliable else []
    return means(((name, value, "") for name, value in marks), show_misses=False)


def write(weights: Weights, releases: Sequence[str]) -> None:
    """The comment on each feature stays."""
    table = "".join(WEIGHTS.read_text("utf-8").partition("[weights]")[1:])
    for name, weight in weights.items():
        table = re.sub(rf"(?m)^{name} = \S+", f"{name} = {weight}", table)
    WEIGHTS.write_text(
        _HEADER.format(releases=", ".join(releases), caution=CAUTION) + table, "utf-8"
    )


def _folder_of(release: str, package: str, tests: str) -> Path:
    folder, tracer = SETS / release, Path(__file__).with_name("trace_tests.py")
    if not (folder / "tests.jsonl").exists():
        sys.exit(
            f"{release} is not traced. This runs its tests, so do it in an environment of its own, "
            f"from its unpacked source, installed in editable mode:\n    python {tracer} "
            f"--requirement {'=='.join(release.rsplit('-', 1))} --package {package} "
            f"--out {folder} -- {tests}"
        )
    return folder


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="keep databases here; reused without reindexing")
    parser.add_argument("--write", action="store_true", help="replace the weights, if no worse")
    arguments = parser.parse_args()
    folders = [_folder_of(**each) for each in tomllib.loads(PROJECTS.read_text())["project"]]
    with tempfile.TemporaryDirectory() as temporary:
        scratch = arguments.keep or Path(temporary)
        scratch.mkdir(parents=True, exist_ok=True)
        projects = [load(folder, scratch) for folder in folders]
    samples = list(map(examples, projects))
    is_no_worse = True
    for place, project in enumerate(projects):
        shipped = figures(project, shipped_weights())
        unseen = figures(project, fit(samples[:place] + samples[place + 1 :]))
        is_no_worse &= all(unseen.get(name, 0) >= value for name, value in shipped.items())
        print(f"{project.name}\n  shipped:           {show(shipped)}")
        print(f"  fitted without it: {show(unseen)}")
    weights = fit(samples)
    print(f"fitted to all: {show(dict(weights))}")
    if arguments.write and is_no_worse:
        write(weights, [each.name for each in projects])
        print(f"Wrote {WEIGHTS}.")
    elif arguments.write:
        print("The shipped weights stay: on a project that it did not see, the fit is worse.")
    return int(arguments.write and not is_no_worse)


if __name__ == "__main__":
    sys.exit(main())
