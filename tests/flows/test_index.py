import shutil
from unittest.mock import DEFAULT, patch

import pytest

from opora.layers.sources.scan import scan
from tests.flows.conftest import FUNCTIONS
from tests.support import Opora, commit, git, write_files


def test_a_folder_is_indexed_under_its_name(indexed):
    assert indexed.column("SELECT DISTINCT repo FROM files") == ["shop"]
    assert indexed.column(FUNCTIONS) == ["checkout", "discount", "test_checkout"]


def test_an_unchanged_folder_makes_no_snapshot_and_leaves_the_file_alone(indexed, shop):
    before = indexed.db.read_bytes()
    (shop / "shop/cart.py").touch()
    assert "nothing changed" in indexed("index", shop).err
    assert indexed.db.read_bytes() == before


def test_only_changed_files_are_parsed_and_stored(indexed, shop):
    write_files(shop, {"shop/prices.py": "def discount(total):\n    return total\n"})
    indexed("index", shop)
    assert indexed.column("SELECT parsed_files FROM snapshots ORDER BY indexed_at") == [5, 1]
    stored = "SELECT count(DISTINCT part_id) FROM internal.c1_symbol_catalog WHERE path = ?"
    assert indexed.value(stored, "shop/prices.py") == 2
    assert indexed.value(stored, "shop/cart.py") == 1


def test_a_renamed_file_is_not_parsed_again(indexed, shop):
    (shop / "shop/cart.py").rename(shop / "shop/basket.py")
    assert "0 parsed" in indexed("index", shop).err


def test_going_back_to_an_earlier_state_repeats_its_id(indexed, shop):
    first = indexed.layers()
    for text in ("def extra(): ...\n", None):
        write_files(shop, {"shop/extra.py": text})
        indexed("index", shop)
    ids = indexed.rows("SELECT snapshot_id, is_head FROM snapshots ORDER BY indexed_at")
    assert [is_head for _, is_head in ids] == [False, False, True]
    assert ids[0][0] == ids[2][0] != ids[1][0]
    assert indexed.layers() == first


def test_ids_do_not_depend_on_where_the_folder_is(indexed, shop, tmp_path):
    other = Opora(tmp_path / "odd [name]'s" / "other.duckdb")
    other("index", shutil.copytree(shop, tmp_path / "elsewhere"), "--name", "shop")
    assert other.layers() == indexed.layers()
    assert other.rows("SELECT snapshot_id FROM snapshots") == indexed.rows(
        "SELECT snapshot_id FROM snapshots"
    )


def test_repositories_share_a_warehouse_until_one_is_removed(indexed, shop):
    alone = indexed.layers()
    indexed("index", shop, "--name", "o'ther/../x")
    ids = indexed.column("SELECT symbol_id FROM c1_symbol_catalog")
    assert len(ids) == len(set(ids)) == 2 * len(alone["c1_symbol_catalog"])
    indexed("remove", "o'ther/../x")
    assert indexed.layers() == alone
    assert indexed.value("SELECT count(*) FROM internal.c1_symbol_catalog") == len(ids) / 2


def test_a_file_that_does_not_parse_is_recorded_and_keeps_what_did(opora, shop):
    write_files(shop, {"shop/broken.py": "def fine():\n    pass\n\ndef broken(:\n"})
    (shop / "logo.png").write_bytes(b"\x89PNG\0\0")
    opora("index", shop)
    odd = opora.rows("SELECT path, status, reason FROM files WHERE status <> 'indexed' ORDER BY 1")
    assert [row[:2] for row in odd] == [("logo.png", "skipped"), ("shop/broken.py", "partial")]
    assert all(reason for *_, reason in odd)
    assert "fine" in opora.column(FUNCTIONS)
    assert "logo.png" in opora("status").out


@pytest.mark.parametrize("step", [" ", "\t"])
def test_a_thousand_levels_of_indentation_do_not_crash_the_parser(opora, shop, step):
    nested = "".join(f"{step * level}if x:\n" for level in range(1_200))
    (shop / "deep.py").write_text(f"def before(): ...\n{nested}{step * 1_200}text = f'{{x}}'\n")
    opora.spawn("index", shop)
    assert opora.value("SELECT status FROM files WHERE path = 'deep.py'") == "partial"
    assert "before" in opora.column(FUNCTIONS)


def test_a_fault_in_an_extractor_costs_only_that_file(opora, shop, monkeypatch):
    def failing(source, markup):
        raise ValueError("odd markup")

    monkeypatch.setattr("opora.layers.build.extraction.document_rows", failing)
    opora("index", shop)
    assert opora.rows("SELECT path, reason FROM files WHERE status = 'partial'") == [
        ("README.md", "not parsed: ValueError: odd markup")
    ]
    assert opora.value("SELECT count(*) FROM c0_source_chunks WHERE path = 'README.md'")


def test_a_fault_in_reading_costs_that_file_until_the_next_index(opora, shop, monkeypatch):
    def failing(text):
        if text.startswith("# Shop"):
            raise ValueError("odd text")
        return text

    skipped = "SELECT path, reason FROM files WHERE status = 'skipped'"
    with monkeypatch.context() as patch:
        patch.setattr("opora.layers.sources.content.mask_secrets", failing)
        opora("index", shop)
    assert opora.rows(skipped) == [("README.md", "not parsed: ValueError: odd text")]
    opora("index", shop)
    assert opora.rows(skipped) == []


def test_an_older_ref_is_a_snapshot_that_leaves_the_head_alone(opora, shop):
    old = commit(shop, {}, when="2026-01-10T00:00:00Z", tag="v1")
    new = commit(shop, {"shop/tax.py": "def vat(): ...\n"}, when="2026-02-10T00:00:00Z")
    opora("index", shop)
    for _ in range(2):
        opora("index", shop, "--ref", "v1")
    assert "vat" in opora.column(FUNCTIONS)
    assert opora.rows(
        "SELECT commit, is_head, current_from = committed_at FROM snapshots ORDER BY indexed_at"
    ) == [(new, True, False), (old, False, True)]


def test_a_ref_dates_the_heads_content_back_without_weakening_the_head(opora, shop):
    commit(shop, {}, when="2026-01-10T00:00:00Z", tag="v1")
    commit(shop, {"shop/tax.py": "def vat(): ...\n"}, when="2026-02-10T00:00:00Z", tag="v2")
    commit(shop, {"shop/tax.py": None}, when="2026-03-10T00:00:00Z", tag="v3")
    opora("index", shop)
    for ref in ("v3", "v3", "v1", "v2"):
        opora("index", shop, "--ref", ref)
    assert "vat" not in opora.column(FUNCTIONS)
    assert opora.rows("SELECT ref, is_head FROM snapshots ORDER BY current_from") == [
        ("v1", False),
        ("v2", False),
        ("v3", False),
        (None, True),
    ]


def test_a_followed_branch_moves_the_head(opora, shop):
    commit(shop, {})
    for function in ("first", "second"):
        git(shop, "checkout", "-B", "develop")
        commit(shop, {"shop/new.py": f"def {function}(): ...\n"})
        git(shop, "checkout", "main")
        opora("index", shop.as_uri(), "--ref", "develop")
        assert function in opora.column(FUNCTIONS)
        git(shop, "checkout", "develop")


def test_one_unreachable_repository_does_not_stop_the_others(opora, shop, tmp_path):
    settings = '[[repositories]]\nsource = "gone"\n[[repositories]]\nsource = "shop"\n'
    write_files(tmp_path, {"opora.toml": settings})
    assert "1 of 2 repositories failed: gone" in opora("index", exit_code=1).err
    assert opora.column("SELECT repo FROM repositories") == ["shop"]


def test_an_unforeseen_fault_in_one_repository_does_not_stop_the_others(opora, shop, tmp_path):
    odd = write_files(tmp_path / "odd", {"notes.txt": "text"})
    failing_once = [KeyError("odd"), DEFAULT]
    with patch("opora.flows.index.scan", wraps=scan, side_effect=failing_once):
        assert "odd: unexpected KeyError" in opora("index", odd, shop, exit_code=1).err
    assert opora.column("SELECT repo FROM repositories") == ["shop"]


def test_worker_processes_give_the_same_rows(sample_warehouse, opora, monkeypatch):
    monkeypatch.setattr("opora.layers.build.planning.SHARD_BYTES", 12_000)
    monkeypatch.setattr("opora.layers.build.planning.SPREAD_FROM_BYTES", 0)
    opora("index", sample_warehouse.value("SELECT source FROM repositories"), "--workers", "2")
    assert opora.layers() == sample_warehouse.layers()


def test_a_warehouse_works_without_the_folder_beside_it(indexed, shop):
    answer = indexed("ask", "who calls discount?").out
    shutil.rmtree(indexed.work)
    assert indexed("ask", "who calls discount?").out == answer
    assert "nothing changed" in indexed("index", shop).err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["index", "nowhere"], "nowhere: no such folder"),
        (["index", "shop", "nowhere"], "nowhere: no such folder"),
        (["index", "shop", "./shop"], "2 sources would be named 'shop'"),
        (["index", "shop", "--ref", "v1"], "not under git"),
        (["index", "shop", "--coverage", "none"], "none: "),
        (["index", "empty"], "no files to index"),
        (["index"], "nothing to index"),
        (["remove", "shop"], "no warehouse here"),
    ],
)
def test_wrong_input_gets_one_message_and_changes_nothing(opora, shop, arguments, message):
    shop.with_name("empty").mkdir()
    assert message in opora(*arguments, exit_code=2).err
    assert not opora.db.exists()
