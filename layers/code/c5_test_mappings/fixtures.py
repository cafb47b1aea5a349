"""The pytest fixtures that run for a test with no parameter to name them, and so no C2 row."""

import re
from collections import defaultdict
from collections.abc import Iterator

import polars as pl

from opora.layers.code.c5_test_mappings.nodes import Nodes
from opora.layers.syntax.paths import folders_above

_FIXTURE = r"(?m)^\s*@[\w.]*fixture\b"
_AUTOUSE = r"autouse\s*=\s*True"
_USES = r"usefixtures\(([^)]*)\)"

# Where a fixture is offered: in a class (its node), in a file, or below a conftest.py's folder.
Scope = int | str


def implied_fixtures(nodes: Nodes, test_code: pl.DataFrame) -> pl.DataFrame:
    """Rows of source and target: a test or suite, and a fixture by `autouse` or `usefixtures`."""
    text = pl.col("text")
    chunks = test_code.select("node", "path", text="set_up").explode("text", empty_as_null=False)
    code = chunks.filter(text.str.contains("fixture", literal=True)).with_columns(
        nodes.at("node", "name"), suite=nodes.at("node", _suite(nodes))
    )
    named: dict[tuple[Scope, str], int] = {}
    automatic: dict[Scope, list[int]] = defaultdict(list)
    fixtures = code.filter(text.str.contains(_FIXTURE)).sort("node")
    columns = "node", "name", "suite", "path", text.str.contains(_AUTOUSE)
    for node, name, suite, path, is_automatic in fixtures.select(columns).iter_rows():
        folder, _, file = path.rpartition("/")
        scope = suite or (folder if file == "conftest.py" else path)
        named[scope, name] = node
        if is_automatic:
            automatic[scope].append(node)

    pairs: list[tuple[int, int]] = []
    users = code.select("node", "suite", "path", text.str.extract(_USES)).drop_nulls("text")
    for node, suite, path, arguments in users.iter_rows():
        for name in re.findall(r"\w+", arguments):
            offers = (named.get((scope, name)) for scope in (node, *_scopes(suite, path)))
            if fixture := next(filter(None, offers), None):
                pairs.append((node, fixture))
    if automatic:
        tests = nodes.rows.with_columns(suite=_suite(nodes)).head(nodes.test_count)
        for suite, path, members in tests.group_by("suite", "path").agg("node").iter_rows():
            found = [each for scope in _scopes(suite, path) for each in automatic.get(scope, ())]
            pairs += ((test, fixture) for fixture in found for test in members)
    return pl.DataFrame(pairs, {"source": pl.UInt32, "target": pl.UInt32}, orient="row")


def _suite(nodes: Nodes) -> pl.Expr:
    return pl.when(nodes.at("parent", "kind") == "class").then("parent")


def _scopes(suite: int | None, path: str) -> Iterator[Scope]:
    """The nearest first."""
    if suite:
        yield suite
    yield path
    yield from folders_above(path)
