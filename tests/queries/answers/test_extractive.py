import re
import tomllib
from dataclasses import replace
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from opora.data import DATA
from opora.queries.answers.markdown import code, fence
from opora.queries.answers.phrases import phrases_for
from opora.queries.contracts.evidence import FailureReason, Part, Target
from opora.queries.contracts.routing import SubIntent
from tests.queries.answers.builders import CHECKOUT, TOTAL, answer, found, item


def hop(caller, callee, line, kind="calls", chain=0):
    return item("hop", "app.py", line, "...", title=caller, detail=callee, kind=kind, chain=chain)


def test_explanation_tells_what_it_is_and_what_surrounds_it():
    name = TOTAL.title
    evidence = (
        TOTAL,
        CHECKOUT,
        item("callee", "shop/cart.py", 12, "", title=name, kind="calls", detail="shop.tax.add_tax"),
        item("fact", "shop/cart.py", 11, "", title=name, kind="sql_table", detail="prices (read)"),
        item("entrypoint", "shop/api.py", 5, "", title="GET /cart", kind="http", detail="api.show"),
        item("doc", "docs/cart.md", 3, "", layer="D6", title="Cart > Totals", detail="total"),
    )
    assert answer("EXPLAIN", evidence, totals={"usage": 4}).split("\n\n") == [
        "`shop.cart.Cart.total` is a method at `shop/cart.py:10-12`.",
        "> Sum the lines.",
        f"```python\n{TOTAL.text}\n```",
        "Entrypoints:\n- `GET /cart` → `api.show` (`shop/api.py:5`)",
        "Used by:\n- `shop.orders.checkout` (`shop/orders.py:42`): `amount = cart.total()`\n"
        "- … and 3 more, of 4 in all",
        "It uses:\n- `shop.tax.add_tax` (`shop/cart.py:12`)",
        "Effects:\n- `shop.cart.Cart.total` reads the table `prices` (`shop/cart.py:11`)",
        "In the documentation:\n- Cart > Totals (`docs/cart.md:3`)",
    ]


def test_long_definition_is_cited_whole_and_says_what_is_not_shown():
    text = answer("EXPLAIN", (replace(TOTAL, omitted_lines=21),), language="ru")
    assert text.startswith("`shop.cart.Cart.total` — метод, `shop/cart.py:10-33`.")
    assert text.endswith("Дальше ещё 21 строка: `shop/cart.py:13-33`.")


def test_long_docstring_gives_way_to_the_code_under_it():
    head = item("definition", "a.py", 1, 'def run():\n    """Run.' + "\n    More." * 58)
    head = replace(head, omitted_lines=5)
    body = item("match", "a.py", 61, '    """\n    serve()', omitted_lines=3)
    assert answer("EXPLAIN", (head, body)).endswith(
        '    More.\n    [… 51 lines]\n    """\n    serve()\n```\n\n'
        "Not shown: 3 lines, at `a.py:63-65`."
    )


def test_long_match_leads_with_its_best_line_and_is_shown_around_it():
    passage = item("match", "a.py", 11, "x = 1\n" * 40 + "raise Refused('No Stock')" + "\ny" * 9)
    passage.best_line = 51
    text = answer("GENERAL_QA", (passage,))
    assert text.startswith("`raise Refused('No Stock')` (`a.py:51`)")
    assert "```python\nx = 1\nx = 1\nx = 1\nraise Refused" in text
    assert text.endswith("Shown: only `a.py:48-60`.")


@pytest.mark.parametrize(
    ("first", "opening"),
    [("LOGO_MB = 5", ["`LOGO_MB = 5` (`a.py:1`)", "`FILE_MB = 50` (`b.py:1`)"]), ("limits:", [])],
)
def test_an_answer_opens_with_the_line_of_each_likely_match(first, opening):
    texts = {"a.py": (first, 1), "b.py": ("FILE_MB = 50", 0.3), "c.py": ("size = 0", 0.1)}
    matches = tuple(
        replace(item("match", path, 1, text), best_line=1, score=score)
        for path, (text, score) in texts.items()
    )
    blocks = answer("GENERAL_QA", matches).partition("The closest match")[0]
    assert blocks.split("\n\n")[:-1] == opening


def test_folder_is_answered_with_its_files():
    folder = Target(asked="shop", kind="path", status="found", matches=("shop",))
    files = (item("candidate", "shop/cart.py", 1, "", title="shop/cart.py", kind="file"),)
    gate = {"verdict": "partial", "failure_reasons": ("target_ambiguous",)}
    assert answer("OPEN_FILE", files, targets=(folder,), **gate) == (
        "`shop` is a folder. Ask again for one of its files:\n- `shop/cart.py:1`"
    )


def test_file_opens_as_one_block():
    top = item("file", "run.sh", 1, "a\n", omitted_lines=2)
    pieces = (top, item("file", "run.sh", 3, "b", omitted_lines=1))
    assert answer("OPEN_FILE", pieces) == (
        "`run.sh:1-3` (the file has 4 lines)\n\n```sh\na\n\nb\n```\n\n"
        "Not shown: 1 line, at `run.sh:4`."
    )


def test_weak_tests_are_not_counted_with_reliable_ones():
    tests = [item("test", "test_cart.py", 1, "", title=f"test_{s}", score=s) for s in (0.9, 0.2)]
    reliable, weak, _ = answer("FIND_TESTS", (*tests, TOTAL)).split("\n\n")
    assert reliable == "Found 1 test for `shop.cart.Cart.total`:\n- `test_0.9` (`test_cart.py:1`)"
    assert weak.startswith("Tests with a weaker link") and "test_0.2" in weak


def test_namesakes_are_not_counted_as_uses():
    namesake = replace(CHECKOUT, kind="unresolved", title="report")
    certain, unsure = answer("FIND_USAGES", (CHECKOUT, namesake)).split("\n\n")
    assert certain.startswith("Found 1 use of `shop.cart.Cart.total`:")
    assert unsure.startswith("Places that use the same name") and "`report`" in unsure


def test_entrypoints_are_grouped_by_kind_and_say_when_cut():
    evidence = (
        item("entrypoint", "api.py", 5, "", title="GET /cart", kind="http", detail="api.show"),
        item("entrypoint", "cli.py", 9, "", title="shop init", kind="cli", detail="cli.init"),
    )
    text = answer("FIND_ENTRYPOINTS", evidence, totals={"entrypoint": 22}, language="ru")
    assert text.startswith("Есть 22 точки входа.\n\nHTTP-маршруты:\n- `GET /cart` → `api.show`")
    assert "Команды:\n- `shop init`" in text and "Не показано ещё 20" in text


def test_flow_reads_hop_by_hop():
    assert answer("TRACE_FLOW", (hop("view", "pay", 3), hop("pay", "save", 8))).splitlines() == [
        "The path from `view`, in 2 steps:",
        "1. `view` calls `pay` (`app.py:3`)",
        "2. `pay` calls `save` (`app.py:8`)",
    ]


def test_branching_flow_reads_as_a_tree():
    hops = (hop("view", "pay", 3), hop("pay", "save", 8), hop("view", "notify", 4))
    assert answer("TRACE_FLOW", hops).splitlines()[1:] == [
        "- calls `pay` (`app.py:3`)",
        "  - calls `save` (`app.py:8`)",
        "- calls `notify` (`app.py:4`)",
    ]


def test_paths_share_their_first_hops_and_end_in_their_effects():
    hops = (
        hop("view", "pay", 3),
        hop("pay", "sql_table write: orders", 8, "effect"),
        hop("view", "pay", 3, chain=1),
        hop("pay", "raises: Declined", 7, "effect", chain=1),
    )
    assert answer("TRACE_FLOW", hops).splitlines()[1:] == [
        "- calls `pay` (`app.py:3`)",
        "  - raises `Declined` (`app.py:7`)",
        "  - writes to the table `orders` (`app.py:8`)",
    ]


def test_documentation_is_quoted_with_its_steps():
    section = item("doc", "README.md", 4, "## Install\n```\nmake\n```", layer="D0", title="Install")
    step = item("doc", "ops.md", 6, "", layer="D4", title="Deploy", detail="1. Run make")
    text = answer("FIND_DOCS", (section, step))
    assert f"Install (`README.md:4-7`):\n\n````md\n{section.text}\n````" in text
    assert "Steps of “Deploy”:\n1. Run make (`ops.md:6`)" in text


@pytest.mark.parametrize(
    ("language", "target", "expected"),
    [
        ("en", ("symbol", "absent"), "Nothing named `totl` is defined."),
        ("en", ("symbol", "misspelt", "total", "tot"), "Did you mean `total` or `tot`?"),
        ("ru", ("symbol", "misspelt", "total"), "Возможно, вы имели в виду `total`?"),
        ("ru", ("path", "absent"), "Файл или папка `totl` не найдены."),
    ],
)
def test_refusal_names_what_is_missing_and_shows_no_code(language, target, expected):
    kind, status, *matches = target
    targets = (Target(asked="totl", kind=kind, status=status, matches=matches),)
    stray = item("match", "other.py", 1, "unrelated = 1")
    text = answer("EXPLAIN", (stray,), language=language, targets=targets, verdict="insufficient")
    assert text.endswith(expected)


def test_url_is_refused_with_the_method_that_it_lacks():
    url = Target(asked="/cart", kind="url", status="misspelt", matches=("GET /cart",))
    asked = {"http_methods": ("PUT",)}
    text = answer("FIND_ENTRYPOINTS", (), targets=(url,), asked=asked, verdict="insufficient")
    assert text.endswith("No route matches `PUT /cart`. Did you mean `GET /cart`?")


def test_ambiguous_name_gets_its_candidates():
    names = ("cart.total", "order.total")
    targets = (Target(asked="total", kind="symbol", status="ambiguous", matches=names),)
    candidates = tuple(item("candidate", f"{n}.py", 2, "", title=n) for n in names)
    text = answer("EXPLAIN", candidates, targets=targets, verdict="partial")
    assert "`total` is ambiguous." in text
    assert text.endswith("- `cart.total` (`cart.total.py:2`)\n- `order.total` (`order.total.py:2`)")


def test_missing_flow_names_both_ends():
    text = answer(
        "TRACE_FLOW",
        (),
        targets=(found("view"), found("save")),
        asked={"flow_end": "save"},
        verdict="partial",
        failure_reasons=("flow_not_found",),
    )
    assert text == "Partial answer. No path of calls was found from `view` to `save`."


@pytest.mark.parametrize("language", ["en", "ru"])
def test_every_failure_reason_has_words(language):
    for reason in get_args(FailureReason):
        assert phrases_for(language).reason(reason, {}), reason


@pytest.mark.parametrize("sub_intent", get_args(SubIntent))
def test_every_item_is_cited_whatever_the_shape(sub_intent):
    evidence = tuple(item(part, f"{part}.py", 1, "x", title=part) for part in get_args(Part))
    text = answer(sub_intent, evidence, language="ru")
    assert [part for part in get_args(Part) if f"`{part}.py:1`" not in text] == []


def test_russian_plurals():
    counts = [phrases_for("ru").count(n, "test") for n in (0, 1, 2, 5, 11, 14, 21, 104, 111)]
    assert ", ".join(counts) == (
        "0 тестов, 1 тест, 2 теста, 5 тестов, 11 тестов, 14 тестов, 21 тест, 104 теста, 111 тестов"
    )


def test_languages_have_the_same_phrases_and_blanks():
    def outline(table):
        if isinstance(table, dict):
            return {key: outline(value) for key, value in table.items()}
        return set(re.findall(r"{\w+}", str(table)))

    english, russian = (
        outline(tomllib.loads((DATA / "answers" / name).read_text("utf-8")))
        for name in ("en.toml", "ru.toml")
    )
    assert english == russian


@given(st.text(alphabet="`~ \n#a", min_size=1).filter(str.strip))
def test_no_text_escapes_its_code_marks(text):
    (block,) = MarkdownIt().parse(fence(text, "notes.`md"))
    assert block.content == text + "\n"
    (inline,) = MarkdownIt().parseInline(code(text))
    assert [token.type for token in inline.children] == ["code_inline"]
