import pytest

from opora.flows import Assistant
from opora.layers.errors import InputError
from opora.layers.sources import commits
from opora.layers.sources.git import Git
from opora.queries.company.owners import read_rules, rules_in_force
from tests.support import Opora, commit, git, write_files, write_log

FIRST = {
    "CODEOWNERS": "* @acme/all\n/cart/ @acme/cart\n",
    "cart/Dockerfile": "FROM python\n",
    "cart/totals.py": "def old_total(): ...\n",
    "cart/legacy.py": "RATE = 1\n",
    "mail/Dockerfile": "FROM python\n",
    "mail/send.py": "def send_mail(): ...\n",
    "README.md": "Call `old_total()` for the sum.\n",
}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """Indexed at v1.0 and at its head. v1.1 lies between them."""
    folder = tmp_path_factory.mktemp("history")
    root, opora = folder / "shop", Opora(folder / "opora.duckdb")
    commit(root, FIRST, "2026-01-01T12:00:00Z", tag="v1.0")
    write_files(root, {"cart/totals.py": "def new_total(): ...\n", "cart/legacy.py": None})
    git(root, "commit", "-am", "Rename the total, for ann@example.com", when="2026-03-01T12:00:00Z")
    git(root, "tag", "-a", "v1.1", "-m", "Release", when="2026-03-01T12:00:00Z")
    commit(root, {"mail/send.py": "def send_mail(to): ...\n"}, "2026-05-01T12:00:00Z")
    opora("index", root, "--ref", "v1.0")
    opora("index", root, "--ref", "main")
    return opora


@pytest.fixture(scope="module")
def ask_shop(shop):
    with Assistant(shop.db) as assistant:
        yield assistant.ask


@pytest.mark.parametrize(
    ("question", "owners"),
    [
        ("Who owns the cart service?", "@acme/cart"),
        ("who owns new_total", "@acme/cart"),
        ("who owns Dockerfile in the mail service?", "@acme/all"),
        ("кто отвечает за mail/send.py", "@acme/all"),
    ],
)
def test_owners_come_from_the_rule_in_force(ask_shop, question, owners):
    reply = ask_shop(question)
    assert (reply.verdict, [item.detail for item in reply.evidence]) == ("sufficient", [owners])
    assert owners in reply.answer


def test_nobody_owns_what_is_absent_or_left_without_an_owner(ask, ask_shop):
    assert ask_shop("who owns the rocket service?").verdict == "insufficient"
    assert "owners_not_found" in ask("who owns app/jobs.py").failure_reasons


@pytest.mark.parametrize(
    ("path", "owners"),
    [("docs/a.md", ["@docs"]), ("docs/x/a.md", ["@all"]), ("my db/a.sql", ["@dba", "@all"])],
)
def test_codeowners_has_shallow_patterns_and_sections(path, owners):
    rules = list(read_rules("* @all # usual\ndocs/* @docs\n[Data][2] @dba\nmy\\ db/\n"))
    assert [owner for rule in rules_in_force(rules, path) for owner in rule.owners] == owners


@pytest.mark.parametrize(
    ("question", "days"),
    [
        ("what changed in the cart service since v1.0?", ["2026-03-01"]),
        ("what changed since 1.1", ["2026-05-01"]),
        ("what changed in v1.1", ["2026-03-01"]),
        ("which files changed between v1.0 and v1.1", ["2026-03-01"]),
        ("what changed in the cart service since v1.1?", []),
        ("что изменилось с 2026-02-01", ["2026-03-01", "2026-05-01"]),
        ("what changed in the last 2 weeks", ["2026-05-01"]),
        ("what changed in the last three months", ["2026-03-01", "2026-05-01"]),
        ("что изменилось за последние две недели", ["2026-05-01"]),
        ("which files changed between v1.1 and v1.0", ["2026-03-01"]),
        ("что изменилось в cart/totals.py с 5 февраля 2026", ["2026-03-01"]),
        ("what changed since April?", ["2026-05-01"]),
        ("what changed in the last 24 hours", ["2026-05-01"]),
        ("what changed in totals in shop since v1.0", ["2026-03-01"]),
        ("what changed in 2026-03", ["2026-03-01"]),
        ("what changed in the cart service before 2026-02-01", ["2026-01-01"]),
        ("who last changed mail/send.py", ["2026-01-01", "2026-05-01"]),
    ],
)
def test_changes_are_the_commits_of_the_period(ask_shop, question, days):
    reply = ask_shop(question)
    listed = [
        day for day in ("2026-01-01", "2026-03-01", "2026-05-01") if f"{day}," in reply.answer
    ]
    assert (reply.sub_intent, reply.verdict, listed) == ("FIND_CHANGES", "sufficient", days)


def test_a_follow_up_has_the_changes_of_its_subject_by_name(ask_shop):
    reply = ask_shop("what changed in it since v1.0", previous=["Who owns the cart service?"])
    assert "added: `new_total`; removed: `old_total`" in reply.answer
    assert "mail/" not in reply.answer


def test_a_period_before_the_kept_commits_is_not_called_quiet(opora, tmp_path, monkeypatch):
    monkeypatch.setattr(commits, "MAX_COMMITS", 1)
    for year in (2024, 2025):
        commit(tmp_path / "app", {"app/pay/card.py": f"YEAR = {year}"}, f"{year}-06-01T12:00:00Z")
    opora("index", tmp_path / "app")
    with Assistant(opora.db) as assistant:
        reply = assistant.ask("what changed in app/pay in 2024?")
    assert (reply.verdict, reply.failure_reasons) == ("partial", ("history_not_found",))
    assert "app/pay" in reply.answer


def test_an_unknown_version_is_refused(ask_shop):
    reply = ask_shop("what changed since v7.0")
    assert (reply.verdict, reply.failure_reasons) == ("insufficient", ("history_not_found",))


@pytest.mark.parametrize("question", ["explain old_total", "open cart/legacy.py"])
def test_a_name_that_is_gone_is_reported_as_removed(ask_shop, question):
    reply = ask_shop(question)
    assert (reply.verdict, reply.failure_reasons[0]) == ("insufficient", "target_removed")
    assert "`v1.0` (2026-01-01)" in reply.answer
    assert "dependency" not in reply.answer


def test_ask_takes_a_ref(ask_shop):
    assert ask_shop("explain old_total", ref="v1.0").verdict == "sufficient"
    with pytest.raises(InputError, match=r"no snapshot was indexed at 'v1\.1'"):
        ask_shop("explain old_total", ref="v1.1")


def test_no_address_is_stored(shop):
    rows = shop.rows("FROM internal.commits")
    assert len(rows) == 3
    assert "example.com" not in repr(rows)


def test_as_of_warns_of_a_snapshot_that_the_code_had_left_behind(opora, shop, tmp_path):
    shop.copy_to(opora.db)
    for day, is_stale in (("2026-02-01", False), ("2026-04-01", True)):
        log = write_log(
            tmp_path / f"{day}.jsonl", [{"query": "explain old_total", "timestamp": day}]
        )
        assert (
            "older than a commit of 2026-03-01" in opora("replay", log, "--as-of").err
        ) == is_stale


def test_reading_commits_is_bounded(tmp_path, monkeypatch):
    monkeypatch.setattr(commits, "MAX_COMMITS", 1)
    monkeypatch.setattr(commits, "MAX_PATHS", 2)
    commit(tmp_path, {"a.py": ""})
    tip = commit(
        tmp_path, {f"src/many/{n}.py": "" for n in range(3)} | {"src/one.py": "", "b.py": ""}
    )
    (record,) = commits.read_commits(Git(tmp_path / ".git"), "src/", "shop", [tip], ())
    assert record.paths == ("many/", "one.py")
    assert commits.read_commits(Git(tmp_path / ".git"), "src/", "shop", [tip], [tip]) == []
