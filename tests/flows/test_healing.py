"""Nothing that befalls the work folder, the source or one file leaves a wrong row unremarked."""

import json
import random
import shutil
from datetime import UTC, datetime
from unittest.mock import patch

import duckdb
import pytest

from opora.layers.build import parsers
from tests.flows.conftest import SHOP
from tests.support import Opora, commit, git, write_files, write_log

PARTIAL = "SELECT path, reason FROM files WHERE status = 'partial' ORDER BY path"
CALLERS = "SELECT DISTINCT path FROM c2_symbol_relations WHERE target_name LIKE '%.discount'"


def clean_index(opora, source):
    clean = Opora(opora.db.with_name("clean.duckdb"))
    clean("index", source, "--rebuild")
    return clean


def damage(file, how):
    content = file.read_bytes()
    if how == "delete":
        file.unlink()
    elif how == "truncate":
        file.write_bytes(content[: len(content) // 2])
    else:
        file.write_bytes(content[: len(content) // 2].ljust(len(content), b"\0"))


def using_discount(number):
    use = f"from shop.prices import discount\n\ndef use_{number}():\n    discount(1)\n"
    return {"shop/extra.py": use}


@pytest.fixture(scope="module")
def undamaged(tmp_path_factory):
    folder = tmp_path_factory.mktemp("undamaged")
    clean = Opora(folder / "clean.duckdb")
    clean("index", write_files(folder / "shop", SHOP | using_discount(2)))
    return clean


@pytest.mark.parametrize("seed", range(3))
def test_whatever_is_damaged_in_the_work_folder_is_made_again(
    opora, shop, undamaged, monkeypatch, seed
):
    monkeypatch.setattr("opora.layers.build.planning.SHARD_BYTES", 2_000)
    chance = random.Random(seed)

    def damage_some(share):
        for file in sorted(path for path in opora.work.rglob("*") if path.is_file()):
            if chance.random() < share:
                damage(file, chance.choice(["delete", "truncate", "zero"]))

    opora("index", shop)
    for number, share in enumerate([0.02, 0.1, 0.4]):
        damage_some(share)
        opora("index", write_files(shop, using_discount(number)))
    damage_some(0.3)
    assert opora("ask", "who calls discount?").out == undamaged("ask", "who calls discount?").out
    assert "nothing changed" in opora("index", shop).err
    assert opora.layers() == undamaged.layers()


def test_lost_facts_are_parsed_again_and_not_taken_for_an_empty_file(indexed, shop, undamaged):
    shutil.rmtree(next(indexed.work.glob("builds/*/facts-*")))
    assert "building anew" in indexed("index", write_files(shop, using_discount(2))).err
    assert indexed.layers() == undamaged.layers()


def test_rebuild_replaces_the_rows_of_a_published_snapshot(indexed, shop):
    indexed("index", shop, "--name", "twin")
    before = indexed.layers()
    with duckdb.connect(indexed.db) as db:
        db.execute("UPDATE internal.c2_symbol_relations SET target_id = NULL")
        db.execute("DELETE FROM internal.files WHERE path = 'README.md'")
    assert "nothing changed" in indexed("index", shop).err
    for name in ("shop", "twin"):
        assert "5 parsed" in indexed("index", shop, "--name", name, "--rebuild").err
    assert indexed.layers() == before
    assert indexed.value("SELECT count(*) FROM snapshots") == 2


@pytest.mark.parametrize(
    ("target", "path", "loss"),
    [
        ("code.c2_symbol_relations.links.call_links", "shop/cart.py", "not linked"),
        ("code.c3_entrypoints.scanning._read", "shop/web.py", "entrypoints not read"),
        ("code.c3_entrypoints.layer.scan", "shop/__init__.py", "entrypoints not read"),
        ("services.packages._imports", "shop/__init__.py", "not derived: the services' packages"),
        ("code.c5_test_mappings.layer.score", "shop/__init__.py", "not derived: c5_test_mappings"),
    ],
)
def test_a_fault_is_recorded_and_tried_again(opora, shop, target, path, loss):
    web = "from flask import Flask\napp = Flask('shop')\n\n@app.get('/')\ndef home(): ...\n"
    write_files(shop, {"shop/web.py": web})
    with patch(f"opora.layers.{target}", side_effect=KeyError("odd")):
        assert "the next index tries again" in opora("index", shop).err
        assert (path, f"{loss}: KeyError: 'odd'") in opora.rows(PARTIAL)
        assert "nothing changed" in opora("index", shop).err
    assert "0 parsed" in opora("index", shop).err
    assert opora.layers() == clean_index(opora, shop).layers()
    assert opora.rows(PARTIAL) == []


def test_an_answer_that_rests_on_a_lost_layer_says_so(opora, shop):
    web = "from flask import Flask\napp = Flask('shop')\n\n@app.get('/')\ndef home(): ...\n"
    write_files(shop, {"shop/web.py": web})
    with patch("opora.layers.code.c5_test_mappings.layer.score", side_effect=KeyError("odd")):
        opora("index", shop)
    reply = json.loads(opora("ask", "which endpoints have no tests?", "--json").out)
    assert (reply["verdict"], reply["failure_reasons"]) == ("partial", ["files_not_analysed"])
    assert json.loads(opora("ask", "list all endpoints", "--json").out)["verdict"] == "sufficient"


@pytest.fixture
def faulty_grammar(tmp_path, monkeypatch):
    """New parsers abort at the word CRASH, and loop for ever at the word HANG."""
    start_up = """
        import os
        import opora.layers.syntax.extract as parsing

        def extract(text, *more, real=parsing.extract):
            if "CRASH" in text:
                os.abort()
            while "HANG" in text:
                pass
            return real(text, *more)

        parsing.extract = extract
    """
    site = write_files(tmp_path / "site", {"sitecustomize.py": start_up})
    parsers.stop_parsers()
    monkeypatch.setenv("PYTHONPATH", str(site))
    yield
    parsers.stop_parsers()


def test_a_grammar_that_crashes_or_hangs_costs_one_file(opora, shop, faulty_grammar, monkeypatch):
    write_files(shop, {"shop/bad.py": "CRASH = 1\n", "shop/slow.py": "HANG = 1\n"})
    write_files(shop.parent, {"opora.toml": "[index]\nparse_time_limit_s = 0.2\n"})
    opora("index", shop)
    assert opora.rows(PARTIAL) == [
        ("shop/bad.py", "not parsed: ParserError: the parser ended with SIGABRT"),
        ("shop/slow.py", "parsing took over 0.2 s"),
    ]
    assert opora.column(CALLERS) == ["shop/cart.py"]
    assert opora.value("SELECT text FROM c0_source_chunks WHERE path = 'shop/bad.py'")

    parsers.stop_parsers()
    monkeypatch.delenv("PYTHONPATH")
    assert "1 parsed" in opora("index", shop).err
    assert [path for path, _ in opora.rows(PARTIAL)] == ["shop/slow.py"]


def test_the_time_limit_holds_for_a_scanner_that_reads_ahead(opora, shop):
    write_files(shop, {"shop/notes.py": "import os\n" + f"# {'lorem ipsum ' * 6}\n" * 25_000})
    write_files(shop.parent, {"opora.toml": "[index]\nparse_time_limit_s = 0.2\n"})
    opora("index", shop)
    assert opora.rows(PARTIAL) == [("shop/notes.py", "parsing took over 0.2 s")]


@pytest.mark.parametrize("left", [{}, {".keep": ""}])
def test_an_emptied_source_is_refused_unless_allowed(indexed, shop, left):
    before = indexed.layers()
    shutil.rmtree(shop)
    shop.mkdir()
    write_files(shop, left)
    for _ in ("with the work folder", "without"):
        assert "--allow-shrink" in indexed("index", shop, exit_code=2).err
        shutil.rmtree(indexed.work)
    assert indexed.layers() == before
    indexed("index", shop, "--allow-shrink")
    assert indexed.column("SELECT path FROM files") == list(left)


def test_excluding_most_of_a_source_is_no_loss(opora, shop):
    opora("index", write_files(shop, {f"vendor/{number}.txt": "" for number in range(40)}))
    opora("index", write_files(shop, {".oporaignore": "vendor/\n"}))
    assert opora.value("SELECT count(*) FROM files") == 7


@pytest.mark.parametrize("was_indexed", [True, False])
def test_as_of_leaves_a_withdrawn_commit_when_the_branch_is_reset(opora, shop, was_indexed):
    kept = commit(shop, {}, when="2025-01-01T00:00:00Z")
    if was_indexed:
        opora("index", shop, "--ref", "main")
    withdrawn = commit(shop, {"shop/tax.py": "def vat(): ...\n"}, when="2025-02-01T00:00:00Z")
    opora("index", shop, "--ref", "main")
    git(shop, "reset", "--hard", "HEAD~1")
    for _ in range(2):
        opora("index", shop, "--ref", "main")
    times = ("2025-01-15T00:00:00Z", "2025-02-15T00:00:00Z", datetime.now(UTC).isoformat())
    log = write_log(shop.parent / "log.jsonl", [{"query": "vat", "timestamp": t} for t in times])
    opora("replay", log, "--as-of")
    answering = """
        SELECT (SELECT any_value(commit) FROM snapshots AS s WHERE s.snapshot_id = r.snapshot_id)
        FROM results AS r ORDER BY asked_at
    """
    assert opora.column(answering) == [kept, withdrawn, kept]
