"""A change, or an upgrade, makes again only what it can affect."""

from functools import partial

from opora.layers.build.registry import C3, C4, C5, D5, D6
from tests.flows.builds import latest, remade, upgraded
from tests.flows.conftest import SHOP
from tests.support import Opora, write_files

OURS = {C3, C4, C5, D5, D6, "extracted", "linked"}
WEB = """
    from flask import Flask
    from shop.cart import checkout

    app = Flask("shop")

    @app.get("/pay")
    def pay():
        return open(checkout(1))
"""


def assert_equals_a_clean_index(opora, source):
    clean = Opora(opora.db.with_name("clean.duckdb"))
    clean("index", source)
    assert opora.layers() == clean.layers()
    (index,) = clean.work.glob("search/*/*/search.index")
    assert (opora.work / index.relative_to(clean.work)).read_bytes() == index.read_bytes()


def test_an_edit_remakes_the_layers_that_read_what_it_changed(opora, shop):
    opora("index", write_files(shop, {"shop/web.py": WEB}))
    edits = [
        ("shop/tax.py", "def vat(): return 20\n", {C3, C5, D5, D6}),
        ("shop/tax.py", "def vat(): return 22  # since May\n", set()),
        ("shop/tax.py", "def vat(): return 22\ndef duty(): return vat()\n", {C4, C5}),
        ("README.md", "# Shop\n\nCall `shop.tax.vat`.\n", {D6}),
        ("shop/web.py", WEB.replace("/pay", "/buy"), {C3, C4, C5, D6}),
    ]
    for path, text, layers in edits:
        made = remade(opora, partial(opora, "index", write_files(shop, {path: text})))
        assert made & OURS == {"extracted", "linked", *layers}, text
    assert_equals_a_clean_index(opora, shop)


def test_entrypoints_are_found_again_only_for_a_scope_that_was_looked_at(opora, shop):
    web = WEB.replace('"/pay"', "Urls.pay()").replace("cart import checkout", "urls import Urls")
    urls = """
        class Urls:
            @staticmethod
            def pay(): return "/pay"
            def other(self): return 1
    """
    opora("index", write_files(shop, {"shop/web.py": web, "shop/urls.py": urls}))
    edits = [
        ("return 1", "return len([])", False),
        ("class Urls", "def added(): ...\n        class Urls", False),
        ("/pay", "/buy", True),
    ]
    for old, new, is_remade in edits:
        urls = urls.replace(old, new)
        made = remade(opora, partial(opora, "index", write_files(shop, {"shop/urls.py": urls})))
        assert (C3 in made) == is_remade, new
    assert opora.column("SELECT route FROM c3_entrypoints") == ["/buy"]


def test_an_upgrade_remakes_its_own_layer_and_parses_no_code(opora, shop):
    releases = {}

    def index():
        with upgraded(releases):
            return opora("index", shop).err

    index()
    rows = opora.layers()
    for stage in (C3, "linked", "extracted"):
        releases[stage] = 1
        assert remade(opora, index) == {stage}
    assert opora.column("SELECT parsed_files FROM snapshots ORDER BY indexed_at") == [5, 0, 0, 1]
    assert opora.layers() == rows


def test_subprojects_are_derived_apart_until_a_name_joins_them(opora, tmp_path, monkeypatch):
    monkeypatch.setattr("opora.layers.build.subprojects.LEAST_FILES", 4)
    monkeypatch.setattr("opora.layers.build.planning.SHARD_BYTES", 4_000)
    monkeypatch.setattr("opora.layers.build.search_indexes.FILES_PER_SEGMENT", 4)
    # The linker forgets all after every file, and no table stays in memory.
    monkeypatch.setattr("opora.layers.build.linking.REMEMBERED_BYTES", 0)
    monkeypatch.setattr("opora.layers.build.staged.CACHED_BYTES", 0)
    monkeypatch.setattr("opora.layers.build.staged._BATCH_BYTES", 0)
    root, project = tmp_path / "mono", SHOP | {"shop/web.py": WEB, "pyproject.toml": ""}
    for name in ("east", "west"):
        write_files(
            root / name,
            {p.replace("shop", name): t.replace("shop", name) for p, t in project.items()},
        )

    def mappings():
        return {
            each.subproject.folders: each.folder
            for each in latest(opora).derived
            if each.layer == C5 and each.subproject.is_inside
        }

    opora("index", root)
    before, segments = mappings(), set(opora.work.glob("search/*/segment-*"))
    assert opora.value("SELECT count(*) FROM c3_entrypoints") == 2
    test = "from west.prices import discount\n\ndef test_it():\n    discount(1)\n"
    opora("index", write_files(root, {"west/tests/test_cart.py": test}))
    assert [each for each in before if mappings()[each] != before[each]] == [("west/",)]
    assert len(set(opora.work.glob("search/*/segment-*")) - segments) == 1 < len(segments)

    opora("index", write_files(root, {"east/tests/test_cart.py": test}))
    assert list(mappings()) == [("east/", "west/")]
    monkeypatch.setattr("opora.layers.build.planning.SHARD_BYTES", 1_500_000)
    assert_equals_a_clean_index(opora, root)


def test_a_guess_stays_in_its_own_large_folder(opora, tmp_path, monkeypatch):
    monkeypatch.setattr("opora.layers.build.subprojects.LEAST_FILES", 2)
    till = "class Till:\n    def ring_up(self): ...\n    def cash_out(self): ...\n"
    day = "def close(thing):\n    thing.ring_up()\n    thing.cash_out()\n"
    files = {"east/till.py": till, "east/day.py": day, "west/day.py": day, "west/night.py": ""}
    root = write_files(tmp_path / "mono", files | {"east/setup.py": ""})
    guessing = "SELECT DISTINCT path FROM c2_symbol_relations WHERE resolved_by = 'shape'"

    opora("index", root)
    assert sorted(opora.column(guessing)) == ["east/day.py", "west/day.py"]
    opora("index", write_files(root, {"west/go.mod": ""}))
    assert opora.column(guessing) == ["east/day.py"]
    assert_equals_a_clean_index(opora, root)
