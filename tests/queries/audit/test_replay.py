"""The audit as a replay stores and shows it."""

import pytest

from opora.layers.core.workspace import Workspace
from opora.layers.warehouse.history import read_history
from opora.queries.audit.auditor import Auditor
from opora.queries.audit.settings import AuditSettings
from tests.support import commit, write_files, write_log

CLAIMS = "SELECT text, status FROM claims WHERE run = ? ORDER BY query_id, number"


@pytest.fixture
def log(tmp_path):
    return lambda *rows: write_log(tmp_path / "log.jsonl", rows)


@pytest.fixture
def shop(opora, tmp_path):
    opora("index", write_files(tmp_path / "shop", {"cart.py": "def discount(): ...\n"}))
    return opora


def test_history_tells_outdated_from_invented(opora, log, tmp_path):
    repo = tmp_path / "shop"
    for month, name in enumerate(["old_tax", "brief_tax", "later_tax", "new_tax"], 1):
        moved = "\n" * 30 * (month == 4) + "def vat_rate(): ...\n"
        files = {"tax.py": f"def {name}(): ...\n", "vat.py": f"import tax\n{moved}"}
        commit(repo, files, f"2026-0{month}-10T00:00:00Z")
        opora("index", repo, "--ref", "main")
    answer = "Call `old_tax`, `brief_tax`, `new_tax` or `no_tax`. See `vat_rate` (vat.py:2)."
    questions = log({"query": "how is tax found?", "timestamp": "2026-01-20", "answer": answer})
    expected = [
        ("old_tax", "outdated"),
        ("brief_tax", "outdated"),
        ("no_tax", "invented"),
        ("vat.py:2", "outdated"),
    ]
    for run, flags in {"at-head": [], "then": ["--as-of"]}.items():
        opora("replay", questions, "--run", run, *flags)
        assert [claim for claim in opora.rows(CLAIMS, run) if claim[1] != "supported"] == expected
    # Only the first and the last are read for their own sake; brief_tax is found by its name.
    workspace = Workspace.at(opora.db)
    sparing = Auditor(workspace, read_history(workspace), AuditSettings(earlier_snapshots=2))
    assert [(c.text, c.status) for c in sparing.check(answer) if c.is_false] == expected


def test_an_answer_over_the_limit_is_unchecked_and_its_row_kept(shop, log, tmp_path):
    answer, settings = "See `no_such_thing`. " * 10, tmp_path / "opora.toml"
    settings.write_text("[audit]\nmax_answer_chars = 100\n")
    shop("replay", log({"query": "explain discount", "answer": answer}), "--config", settings)
    assert shop.rows("SELECT kind, status FROM claims") == [("answer", "unchecked")]
    assert shop.value("SELECT logged_answer FROM results") == answer.strip()
    assert shop.rows("SELECT answers, too_long FROM audit_summary") == [(1, 1)]


def test_a_claim_may_be_about_another_repository(shop, log, tmp_path):
    shop("index", write_files(tmp_path / "mail", {"send.py": "def send_letter(): ...\n"}))
    row = {"query": "what comes after checkout?", "answer": "`send_letter` does."}
    shop("replay", log(row, row | {"repo": "shop"}))
    assert (
        shop.rows("SELECT status, repo, path FROM claims") == [("supported", "mail", "send.py")] * 2
    )


def test_paraphrases_are_one_topic_and_the_worst_comes_first(sample, log):
    wrong = {"answer": "By `FREE_SHIPPING_THRESHOLD`.", "feedback": "down"}
    right = {"answer": "`apply_discount`.", "feedback": "up"}
    shipping = ["How is the shipping cost calculated?", "как считается стоимость доставки"]
    discounts = [
        "how are discounts applied?",
        "Where do we apply the discount",
        "как применяется скидка?",
    ]
    rows = [{"query": q, **wrong} for q in shipping] + [{"query": q, **right} for q in discounts]
    sample(
        "replay",
        log(*rows, {"query": "is there LDAP?", "answer": "No, there is none."}),
        "--run",
        "t",
    )
    assert sample.rows(
        "SELECT asked, disliked, with_false_claim, len(row_keys) FROM fix_first WHERE run = 't'"
    ) == [(2, 2, 2, 2), (3, 0, 0, 3), (1, 0, 0, 1)]
    assert "is there LDAP?" not in sample.column("SELECT query FROM answered_without_evidence")


def test_the_sample_shows_the_audit(sample_warehouse):
    rows = sample_warehouse.rows
    (summary,) = rows("SELECT answers, with_false_claim FROM audit_summary")
    assert summary == (41, 14)
    for by in ("week", "repo", "sub_intent", "model", "feedback"):
        assert rows(f"SELECT sum(answers), sum(with_false_claim) FROM false_claims_by_{by}") == [
            summary
        ]
    assert rows("SELECT thumbs FROM false_claims_by_feedback WHERE false_share = 1") == [("down",)]
    assert ("q073",) in rows("SELECT query_id FROM answered_without_evidence")


def test_routing_alone_audits_nothing(shop, log):
    shop("replay", log({"query": "explain discount", "answer": "`no_such`"}), "--route-only")
    assert shop.rows("FROM claims") == shop.rows("FROM audit_summary") == []
