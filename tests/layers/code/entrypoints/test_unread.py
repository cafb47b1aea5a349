"""Imports give away the frameworks whose entrypoints are not read."""

import duckdb
import pytest

from opora.data import read_toml
from opora.layers.code.c3_entrypoints.registry import FRAMEWORKS
from opora.layers.code.c3_entrypoints.unread import known_unread, unread_frameworks
from tests.layers.semantics.repository import Repository


@pytest.mark.parametrize(
    ("path", "text", "names"),
    [
        ("app.py", "from tornado.web import Application", ["Tornado"]),
        ("app.py", "import falconry, flask, tornado.ioloop", []),
        ("app.js", "const Hapi = require('@hapi/hapi')", ["hapi"]),
        ("app.ts", "import { Elysia } from 'elysia'", ["Elysia"]),
        ("main.go", 'package main\nimport "github.com/kataras/iris/v12"', ["Iris"]),
        ("App.java", "import io.javalin.Javalin;", ["Javalin"]),
        ("App.kt", "import io.ktor.server.routing.*\n", ["Ktor"]),
        ("App.cs", "using FastEndpoints;", ["FastEndpoints"]),
        ("main.rs", "use axum::{routing::get, Router};", ["axum"]),
        ("web.php", "<?php use Illuminate\\Support\\Facades\\Route;", ["Laravel"]),
        ("app.rb", "require 'sinatra/base'", ["Sinatra"]),
    ],
)
def test_an_import_names_its_framework_in_python_and_in_sql(path, text, names):
    imported = [row.target_name for row in Repository({path: text}).relations()]
    assert [each.name for each in unread_frameworks(imported)] == names
    query = "SELECT name FROM (SELECT unnest(?) AS m), (SELECT unnest(?, recursive := true))"
    known = [each._asdict() for each in known_unread()]
    with duckdb.connect() as db:
        rows = db.execute(f"{query} WHERE regexp_matches(m, pattern)", [imported, known]).fetchall()
    assert sorted({name for (name,) in rows}) == names


def test_no_framework_is_both_read_and_listed_as_unread():
    listed = " ".join(m for kind in read_toml("unread_frameworks").values() for m in kind.values())
    assert {package for each in FRAMEWORKS for package in each.packages}.isdisjoint(listed.split())
