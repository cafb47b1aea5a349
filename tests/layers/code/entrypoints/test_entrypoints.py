"""A marker reads `kind METHOD route -> handler.action`; `http` is left out. See marked.py."""

from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from opora.layers.code.c3_entrypoints.layer import C3, Entrypoint
from tests.layers.code.entrypoints.marked import cases, code_tables, expected_rows

CASES = cases(Path(__file__).with_name("fixtures"))


def entrypoints(texts):
    tables, names = code_tables(texts)
    return [
        (row, names.get(row.symbol_id)) for row in map(Entrypoint._make, tables[C3.name].rows())
    ]


def described(row, handler):
    words = (row.kind != "http" and row.kind, row.method, row.route, "->")
    served_by = ".".join(filter(None, (handler or "nothing", row.action)))
    return f"{row.path}:{row.line} {' '.join(filter(None, words))} {served_by}"


@pytest.mark.parametrize("texts", CASES)
def test_markers(texts):
    found = entrypoints(texts)
    assert Counter(described(*each) for each in found) == Counter(expected_rows(texts))
    assert all(row.route_complete == ("…" not in row.route) for row, _ in found)


def test_package_json():
    manifest = """{
      "name": "@books/shop",
      "bin": "./bin/shop.js",
      "scripts": {
        "start": "NODE_ENV=production node src/server.js",
        "lint": "eslint src/server.js"
      }
    }"""
    texts = {"web/package.json": manifest, "web/src/server.js": "run()", "web/bin/shop.js": "go()"}
    assert [described(*each) for each in entrypoints(texts)] == [
        "web/package.json:3 script shop -> shop",
        "web/package.json:5 script npm run start -> server",
        "web/package.json:6 script npm run lint -> nothing",
    ]


def test_an_id_outlives_edits_above_it():
    app = "import flask\napp = flask.Flask('x')\n@app.get('/')\ndef home(): ...\n"
    (before, _), (after, _) = (entrypoints({"app.py": top + app})[0] for top in ("", "\n\n"))
    assert (after.entrypoint_id, after.line) == (before.entrypoint_id, before.line + 2)


def test_routers_that_all_mount_each_other_give_a_bounded_number_of_rows():
    lines = ["from fastapi import APIRouter", *(f"r{n} = APIRouter()" for n in range(14))]
    lines += [f"r{a}.include_router(r{b}, prefix='/{b}')" for a in range(14) for b in range(14)]
    lines += ["@r0.get('/x')", "def x(): ..."]
    assert 0 < len(entrypoints({"app.py": "\n".join(lines)})) <= 64


def test_many_optional_patterns_are_all_found():
    lines = ["from django.urls import path, include", "def view(request): ...", "extra = []"]
    lines += [f"if on({n}):\n    extra += [path('{n}/', view)]" for n in range(40)]
    lines += ["urlpatterns = [path('extra/', include(extra))]"]
    found = entrypoints({"urls.py": "\n".join(lines), "settings.py": "ROOT_URLCONF = 'urls'"})
    assert [row.route for row, _ in found] == [f"/extra/{n}/" for n in range(40)]


@settings(max_examples=40)
@given(st.sampled_from(CASES), st.data())
def test_damaged_files_raise_nothing_and_the_order_of_files_does_not_matter(case, data):
    (texts,) = case.values
    path = data.draw(st.sampled_from(sorted(texts)))
    start = data.draw(st.integers(0, len(texts[path])))
    damaged = texts[path][:start] + texts[path][start + data.draw(st.integers(1, 60)) :]
    texts = texts | {path: damaged}
    assert entrypoints(texts) == entrypoints(dict(reversed(texts.items())))
