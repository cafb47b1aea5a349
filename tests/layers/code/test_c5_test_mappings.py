"""C5 on a small shop: inferred from the code, and measured by coverage.py."""

import sqlite3
from contextlib import closing
from pathlib import Path

import polars as pl
import pytest

from opora.layers.code.c3_entrypoints.layer import C3, find_entrypoints
from opora.layers.code.c5_test_mappings.coverage_contexts import measured_tests, merge_measured
from opora.layers.code.c5_test_mappings.graph import MAX_NAMESAKES
from opora.layers.code.c5_test_mappings.layer import TESTS_PER_SYMBOL, map_tests
from opora.layers.code.c5_test_mappings.reliability import RELIABLE
from opora.layers.core.errors import InputError
from opora.layers.core.table import Tables
from tests.layers.semantics.repository import Repository, read_folder

SHOP = read_folder(Path(__file__).with_name("fixtures") / "tested_shop")


def infer(texts: dict[str, str]) -> tuple[pl.DataFrame, Tables]:
    repository = Repository(texts)
    tables = dict(repository.tables())
    tables[C3.name] = find_entrypoints(repository.project, tables)
    return map_tests(tables), tables


def mapped(rows: pl.DataFrame, tables: Tables, symbol: str) -> dict[str, tuple[str, bool]]:
    """The symbol's tests, best first, each with its reason and whether it is reliable."""
    names = dict(tables["c1_symbol_catalog"].select("symbol_id", "name").iter_rows())
    return {
        names[row["test_id"]]: (row["reason"], row["score"] >= RELIABLE)
        for row in rows.sort("score", descending=True, maintain_order=True).to_dicts()
        if names[row["symbol_id"]] == symbol
    }


@pytest.fixture(scope="module")
def shop() -> tuple[pl.DataFrame, Tables]:
    return infer(SHOP)


@pytest.mark.parametrize(
    ("symbol", "test", "reason", "is_reliable"),
    [
        ("total", "test_sum", "direct", True),
        ("add_tax", "test_sum", "indirect", False),
        ("is_empty", "test_new_basket", "direct", True),
        ("show_order", "test_page", "entrypoint", True),
        ("cancel_order", "test_removal", "entrypoint", True),
        ("restock", "test_command", "entrypoint", True),
        ("visit_coupon", "test_coupon_lowers_the_price", "wording", False),
    ],
)
def test_best_test(shop, symbol, test, reason, is_reliable):
    assert next(iter(mapped(*shop, symbol).items())) == (test, (reason, is_reliable))


def test_a_request_reaches_only_the_handler_of_its_method(shop):
    assert mapped(*shop, "show_order").get("test_removal", ("", False))[1] is False


def test_a_patched_function_has_no_reliable_test(shop):
    assert not any(is_reliable for _, is_reliable in mapped(*shop, "send_receipt").values())


def test_test_code_is_not_mapped(shop):
    assert mapped(*shop, "basket") == {}


def test_every_direct_caller_is_kept_and_the_rest_are_bounded():
    tests = "".join(f"def test_{number}(): outer()\n" for number in range(40))
    found = infer(
        {
            "core.py": "def inner(): ...\ndef outer(): inner()\n",
            "tests/test_core.py": f"from core import outer\n{tests}",
        }
    )
    assert len(mapped(*found, "outer")) == 40
    assert 0 < len(mapped(*found, "inner")) <= TESTS_PER_SYMBOL


def test_of_two_callers_the_one_that_expects_no_error_comes_first():
    tests = """
from core import Refused, charge
def test_a():
    with pytest.raises(Refused): charge(-1)
def test_b(): charge(1)
"""
    found = infer({"core.py": "class Refused: ...\ndef charge(n): ...", "test_x.py": tests})
    reliable = ("direct", True)
    assert list(mapped(*found, "charge").items()) == [("test_b", reliable), ("test_a", reliable)]
    assert mapped(*found, "Refused")["test_a"] == reliable


@pytest.mark.parametrize(
    ("call", "namesakes", "expected"),
    [
        ("thing.refund()", 1, ("name", True)),
        ("thing.refund()", 3, ("name", False)),
        ("thing.refund()", MAX_NAMESAKES + 1, ("wording", False)),
        ("stripe.refund()", 1, ("wording", False)),
    ],
)
def test_a_call_on_an_untyped_value_leads_to_the_few_methods_of_its_name(call, namesakes, expected):
    core = "".join(f"class C{n}:\n    def refund(self): ...\n" for n in range(namesakes))
    found = infer({"core.py": core, "test_x.py": f"import stripe\ndef test_a(thing): {call}"})
    assert mapped(*found, "refund") == {"test_a": expected}


def test_where_types_are_declared_an_unresolved_call_is_a_librarys():
    found = infer(
        {
            "Cart.java": "class Cart { int length() { return 0; } }",
            "src/test/TextTest.java": "class TextTest { @Test void a(String s) { s.length(); } }",
        }
    )
    assert mapped(*found, "length") == {"a": ("wording", False)}


def test_one_long_file_does_not_keep_the_others_from_what_lies_deep():
    many = "from core import outer\n" + "".join(f"def test_{n}(): outer()\n" for n in range(40))
    found = infer(
        {
            "core.py": "def inner(): ...\ndef outer(): inner()\ndef shell(): outer()",
            "test_a.py": many,
            "test_b.py": "from core import shell\ndef test_far(): shell()",
        }
    )
    assert mapped(*found, "inner")["test_far"] == ("indirect", True)


LINTER = {
    "lint/base.py": "class Rule:\n    def walk(self, tree): getattr(self, tree.kind)()",
    "lint/plugins.py": """
from lint.base import Rule
class Tabs(Rule):
    def on_indent(self): ...
""",
    "lint/engine.py": """
from lint.base import Rule
def apply(rule: Rule, tree):
    if tree: rule.walk(tree)
def lint(text, rules):
    for rule in rules: apply(rule, text)
""",
}


@pytest.mark.parametrize(
    "header",
    [
        '@pytest.mark.parametrize("sample_file", found_on_disk())',
        'def pytest_generate_tests(metafunc): metafunc.parametrize("sample_file", found_on_disk())',
    ],
)
def test_a_test_over_a_corpus_reaches_plugins_past_the_tests_of_single_inputs(header):
    tests = "from lint.engine import lint\ndef check(text): lint(text, [])\n"
    tests += "def check_file(file): check(file.read())\n"
    tests += "".join(f"def test_{number}(): check('')\n" for number in range(20))
    tests += f"{header}\ndef test_all(sample_file): check_file(sample_file)\n"
    found = infer(LINTER | {"test_x.py": tests})
    assert next(iter(mapped(*found, "on_indent").items())) == ("test_all", ("indirect", False))


def test_fixtures_run_by_autouse_and_usefixtures_where_they_are_offered():
    fixtures = """
from core import connect, seed
@pytest.fixture(autouse=True)
def session(): connect()
@pytest.fixture
def rows(): seed()
"""
    asking = """
@pytest.mark.usefixtures("other", "rows")
def test_a(): ...
@pytest.mark.usefixtures("rows")
class TestSuite:
    def test_b(self): ...
def test_c(): ...
"""
    found = infer(
        {
            "core.py": "def connect(): ...\ndef seed(): ...",
            "tests/db/conftest.py": fixtures,
            "tests/db/deep/test_x.py": asking,
            "tests/test_y.py": '@pytest.mark.usefixtures("rows")\ndef test_d(): ...',
        }
    )
    weak = ("indirect", False)
    assert mapped(*found, "connect") == {"test_a": weak, "test_b": weak, "test_c": weak}
    assert mapped(*found, "seed") == {"test_a": weak, "test_b": weak}


def test_a_request_means_the_nearest_application_and_its_most_literal_route():
    app = """
from flask import Flask
app = Flask(__name__)
@app.get("/orders/<name>")
def {0}_any(name): ...
@app.get("/orders/new")
def {0}_literal(): ...
"""
    apps = {f"{name}/app.py": app.format(name) for name in ("east", "west")}
    found = infer(apps | {"west/tests/test_x.py": "def test_a(c): c.get('/orders/new')"})
    assert mapped(*found, "west_literal") == {"test_a": ("entrypoint", True)}
    assert mapped(*found, "west_any") == mapped(*found, "east_literal") == {}


@pytest.mark.parametrize(
    ("request_", "handler"),
    [
        ('get(f"{settings.API}/orders/")', "listing"),
        ('get(\n    f"{settings.API}/orders/{order.id}")', "one"),
        ('get(settings.API + "/orders/" + number)', "one"),
        ('get(f"{ORDERS_URL}/7")', "one"),
        ("get(ORDERS_URL)", "listing"),
        ('get(f"{server.base}/orders/7")', "one"),
        ('get(f"{server.base}/old/orders")', "archive"),
        ('get(f"{OTHER}/orders")', None),
        ('get("/orders")', None),
    ],
)
def test_a_url_may_start_with_a_setting(request_, handler):
    app = """
from fastapi import FastAPI
app = FastAPI()
class Settings:
    API: str = "/api/v1"
@app.get("/api/v1/orders")
def listing(): ...
@app.get("/api/v1/orders/{number}")
def one(number): ...
@app.get("/api/v1/old/orders")
def archive(): ...
"""
    test = f'OTHER = "/api/v2"\nORDERS_URL = API + "/orders"\ndef test_a(c): c.{request_}'
    found = infer({"app.py": app, "test_x.py": test})
    requested = ("entrypoint", True)
    reached = [n for n in ("listing", "one", "archive") if requested in mapped(*found, n).values()]
    assert reached == ([handler] if handler else [])


def test_the_order_of_the_input_rows_does_not_matter(shop):
    rows, tables = shop
    assert map_tests({name: table.reverse() for name, table in tables.items()}).equals(rows)


@pytest.mark.parametrize(
    "texts", [{}, {"a.py": "def f(): ..."}, {"test_a.py": "def test_a(): ..."}]
)
def test_nothing_to_map(texts):
    assert infer(texts)[0].is_empty()


def record(file: Path, context: str, source: str, line: int, branches: bool = False) -> Path:
    """Writes coverage.py's tables, as a run that executed one line would leave them."""
    with closing(sqlite3.connect(file)) as db, db:
        db.executescript(
            """CREATE TABLE file (id, path); CREATE TABLE context (id, context);
            CREATE TABLE line_bits (file_id, context_id, numbits);
            CREATE TABLE arc (file_id, context_id, fromno, tono);"""
        )
        db.execute("INSERT INTO file VALUES (1, ?)", [source])
        db.execute("INSERT INTO context VALUES (1, ?)", [context])
        if branches:
            db.execute("INSERT INTO arc VALUES (1, 1, -1, ?1), (1, 1, ?1, -1)", [line])
        else:
            db.execute(
                "INSERT INTO line_bits VALUES (1, 1, ?)", [(1 << line).to_bytes(16, "little")]
            )
    return file


def line_with(text: str) -> int:
    return next(n for n, line in enumerate(SHOP["shop/basket.py"].split("\n"), 1) if text in line)


@pytest.mark.parametrize(
    ("context", "source", "branches"),
    [
        ("tests/test_shop.py::test_sum[a|b]|run", "/ci/build/shop/basket.py", False),
        ("test_shop.test_sum", "C:\\build\\shop\\basket.py", True),
        ("linux|tests.test_shop.test_sum", "shop/basket.py", False),
    ],
)
def test_measured_rows_replace_and_weaken_inferred_ones(shop, tmp_path, context, source, branches):
    inferred, tables = shop
    file = record(tmp_path / "data #1", context, source, line_with("print(order)"), branches)
    merged = merge_measured(inferred, measured_tests(file, tables), tables)
    assert mapped(merged, tables, "send_receipt")["test_sum"] == ("measured", True)
    assert mapped(merged, tables, "total")["test_sum"] == ("direct", False)
    assert mapped(merged, tables, "is_empty")["test_new_basket"] == ("direct", True)


@pytest.mark.parametrize(
    ("lines", "is_whole"),
    [
        ({"a": [2, 3], "b": [2, 4], "c": [6]}, True),
        ({"a": [2, 3], "b": [4], "c": [6]}, False),
        ({"a": [2, 3], "c": [6]}, False),
        ({"a": [2, 3], "b": [4], "c": [6], "d": [2, 3]}, False),
    ],
    ids=["whole", "first runs", "first runs of other functions", "first runs of two processes"],
)
def test_a_record_of_first_runs_only_contradicts_nothing(tmp_path, caplog, lines, is_whole):
    """As coverage.py's `sysmon` core, the default from Python 3.14, records contexts."""
    core = "def pay(n):\n    if n:\n        return 1\n    return 2\ndef other():\n    return 3\n"
    tests = "from core import *\n" + "".join(f"def test_{n}(): pay(1); other()\n" for n in "abcd")
    inferred, tables = infer({"core.py": core, "test_x.py": tests})
    file = record(tmp_path / "data", "", "core.py", 1)
    with closing(sqlite3.connect(file)) as db, db:
        for number, (name, ran) in enumerate(lines.items(), 2):
            bits = sum(1 << line for line in ran).to_bytes(2, "little")
            db.execute("INSERT INTO context VALUES (?, ?)", [number, f"test_x.py::test_{name}|run"])
            db.execute("INSERT INTO line_bits VALUES (1, ?, ?)", [number, bits])
    found = mapped(merge_measured(inferred, measured_tests(file, tables), tables), tables, "pay")
    assert found["test_a"] == ("measured", True)
    assert found["test_c"] == ("direct", not is_whole)
    assert ("COVERAGE_CORE=ctrace" in caplog.text) != is_whole


def test_defining_a_function_is_not_running_it(shop, tmp_path):
    file = record(tmp_path / "data", "test_shop.test_sum", "shop/basket.py", line_with("def send_"))
    assert measured_tests(file, shop[1]).rows.is_empty()


def test_unusable_coverage_files_say_how_to_record_one(shop, tmp_path):
    (tmp_path / "coverage.xml").write_text("<coverage>not SQLite at all</coverage>")
    record(tmp_path / "plain", "", "shop/basket.py", 1)
    for name in ("absent", "coverage.xml", "plain"):
        with pytest.raises(InputError, match="cov-context"):
            measured_tests(tmp_path / name, shop[1])
