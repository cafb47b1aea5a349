from tests.support import write_files, write_log

FILES = {
    "pay.py": "def charge_card(): ...\ndef refund_card(): ...\ndef void_card(): ...",
    "README.md": "See `charge_card` and `refund_card`.",
    "CHANGELOG.md": "Added `void_card`.",
    "tests/test_pay.py": "from pay import charge_card\ndef test_charge_card(): charge_card()",
}
GAPS = "SELECT symbol, times_asked, questions, lacks FROM asked_without_docs_or_tests"


def test_gaps_are_ranked_by_demand_and_judged_in_the_runs_snapshot(opora, tmp_path):
    root = write_files(tmp_path / "shop", FILES)
    asked = ["charge_card", "refund_card", "void_card", "void_card"]
    opora("index", root)
    opora("replay", write_log(tmp_path / "log.jsonl", [f"explain `{name}`" for name in asked]))
    gaps = [("pay.void_card", 2, 4, "docs and tests"), ("pay.refund_card", 1, 4, "tests")]
    assert opora.rows(GAPS) == gaps

    opora("index", write_files(root, {"README.md": "See `void_card`."}))
    assert opora.rows(GAPS) == gaps
