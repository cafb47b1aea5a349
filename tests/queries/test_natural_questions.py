"""Whole answers to messages as people type them: soft routes, orders, negation, blind spots."""

import json

import pytest

from tests.support import Opora, write_files

REPORT = """Totals are wrong with a promo code

I call `my_checkout()` from MyStoreFront in /home/me/shop/run_tests.py, as the docs say:

```python
class MyStoreFront:
    def my_checkout(self):
        return apply_discount(1000, 5, "STUDENT")
```

I expected the bulk discount and the promo code to add up, but only the larger one is taken off.
"""
UNREAD = {
    "app/stock.py": "def restock(shelf):\n    return shelf\n\n\ndef nightly():\n    restock(1)\n",
    "app/web.py": "import tornado.web\n\nAPP = tornado.web.Application([('/stock', object)])\n",
    "ci/jobs.yml": "steps:\n  - run: python -c 'from app.stock import restock; restock(2)'\n",
    "db/V1__shelves.sql": "CREATE TABLE shelf_moves (id int);\n",
    "app/moves.py": "def log(db):\n    db.execute('INSERT INTO shelf_moves VALUES (1)')\n",
    "limits.py": "def quota_guard(n):\n    return n < 5\n",
}


def ask(opora, question):
    return json.loads(opora("ask", question, "--json").out)


def paths(reply):
    return [item["path"] for item in reply["evidence"]]


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("store")
    write_files(folder / "store", UNREAD)
    opora = Opora(folder / "opora.duckdb")
    opora("index", folder / "store")
    return opora


def test_a_value_leads_its_answer(sample_warehouse):
    reply = ask(sample_warehouse, "what port does the dev server listen on by default")
    assert reply["verdict"] == "sufficient"
    assert reply["answer"].startswith('`@click.option("--port", default=8000')
    assert reply["p_right"] > 0.78


def test_a_general_search_wins_over_a_stray_word(sample_warehouse):
    reply = ask(sample_warehouse, "what columns does the orders table have")
    assert reply["sub_intent"] != "GENERAL_QA"
    assert paths(reply)[0] == "bookshop/repository.py"


def test_a_reports_own_names_need_not_exist(sample_warehouse):
    reply = ask(sample_warehouse, REPORT)
    assert paths(reply)[0] == "bookshop/services/pricing.py"
    assert "target_symbol_not_found" not in reply["failure_reasons"]


def test_a_file_is_opened_by_its_subject(sample_warehouse):
    reply = ask(sample_warehouse, "открой файл с оплатой")
    assert (reply["sub_intent"], reply["verdict"]) == ("OPEN_FILE", "sufficient")
    assert set(paths(reply)) == {"bookshop/payments.py"}


def test_a_document_that_is_plainly_asked_for_must_cover_its_subject(sample_warehouse):
    out = sample_warehouse("ask", "what do the docs say about refunds?", "--explain").out
    assert "pass  terms_covered" in out
    out = sample_warehouse("ask", "how long do we wait for the bank?", "--explain").out
    assert "terms_covered" not in out


@pytest.mark.parametrize(
    ("quoted", "is_missed"), [("«применить скидку»", False), ('"apply my discount"', True)]
)
def test_a_quotation_in_translation_is_not_missed(sample_warehouse, quoted, is_missed):
    reply = ask(sample_warehouse, f"как работает {quoted}")
    assert ("phrase_not_found" in reply["failure_reasons"]) == is_missed


@pytest.mark.parametrize(
    ("question", "is_missed"),
    [
        ("как считается скидка по промокоду в тележечке", False),
        ("как считается скидка по промокоду в Тарантуле", True),
        ("как считается скидка по промокоду на гречку в тележечке", True),
        ("скидка на гречку", True),
    ],
)
def test_one_untranslated_word_among_known_ones_passes(sample_warehouse, question, is_missed):
    out = sample_warehouse("ask", question, "--explain").out
    assert ("pass  terms_known" not in out) == is_missed


def test_thanks_are_not_answered(sample_warehouse):
    reply = ask(sample_warehouse, "thanks, that worked!")
    assert (reply["sub_intent"], reply["verdict"], paths(reply)) == ("CHATTER", "insufficient", [])


def test_an_order_gets_the_code_and_its_tests_but_is_not_answered(sample_warehouse):
    reply = ask(sample_warehouse, "исправь код place_order")
    assert (reply["sub_intent"], reply["verdict"]) == ("CHANGE_CODE", "partial")
    assert {"definition", "usage", "test"} <= {item["part"] for item in reply["evidence"]}


@pytest.mark.parametrize("question", ["какие эндпоинты не покрыты тестами", "list untested routes"])
def test_negation_lists_what_has_no_test(sample_warehouse, question):
    untested = sample_warehouse.column("""
        SELECT method || ' ' || route FROM c3_entrypoints
        ANTI JOIN (FROM c5_test_mappings WHERE score >= 0.5) USING (symbol_id)
        WHERE kind = 'http'
    """)
    listed = [item["title"] for item in ask(sample_warehouse, question)["evidence"]]
    assert sorted(listed) == sorted(untested) != []


@pytest.mark.parametrize(
    ("question", "path"),
    [
        ("who calls restock?", "ci/jobs.yml"),
        ("where is the shelf_moves table created?", "db/V1__shelves.sql"),
        ("quota_guard函数是做什么的？", "limits.py"),
    ],
)
def test_a_name_is_shown_wherever_it_is_written(store, question, path):
    assert path in ask(store, question)["answer"]


def test_a_router_that_cannot_be_read_is_named(store):
    reply = ask(store, "what handles GET /stock")
    assert "router_not_read" in reply["failure_reasons"]
    assert "Tornado" in reply["answer"]
