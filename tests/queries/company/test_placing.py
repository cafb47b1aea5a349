import pytest

from opora.data import read_toml
from tests.support import write_log


@pytest.mark.parametrize(
    ("question", "repo"),
    [
        ("what does writeLedger do?", "billing"),
        ("open src/mailer.js", "web"),
        ("what is the default port in billing?", "billing"),
        ("what is the default port of the orders service?", "orders"),
        ("what is the default port of the till?", "billing"),
        ("какой порт по умолчанию у кассы?", "billing"),
    ],
)
def test_a_question_is_placed_by_what_it_names(ask, question, repo):
    reply = ask(question)
    assert (reply.repo, reply.outcome.repo_source) == (repo, "inferred")
    assert {item.repo for item in reply.evidence} == {repo}
    assert f"`{repo}`" in reply.answer


def test_repositories_that_fit_equally_are_listed(ask):
    reply = ask("what is the default port?")
    assert (reply.verdict, reply.failure_reasons[0]) == ("partial", "repository_ambiguous")
    assert {item.repo for item in reply.evidence} == {"billing", "orders"}
    assert "`billing`" in reply.answer
    assert "`orders`" in reply.answer


def test_the_open_file_and_the_conversation_settle_a_tie(ask):
    assert (
        ask("what is the default port?", current_file="/home/ann/orders/app/jobs.py").repo
        == "orders"
    )
    reply = ask("what is the default port?", previous=["what does writeLedger do?"])
    assert (reply.repo, reply.outcome.repo_source) == ("billing", "conversation")
    assert "repository_ambiguous" not in reply.failure_reasons


def test_naming_a_repository_puts_the_last_question_to_it(ask):
    reply = ask("in orders", previous=["what is the default port?"])
    assert (reply.repo, reply.evidence[0].path) == ("orders", "app/api.py")
    reply = ask("what about orders?", previous=["what is the default port?", "in billing"])
    assert (reply.repo, reply.evidence[0].path) == ("orders", "app/api.py")


def test_asking_what_a_repository_is_repeats_no_earlier_question(ask):
    alone = ask("what is billing?")
    assert ask("what is billing?", previous=["what is the default port?"]).answer == alone.answer


@pytest.mark.parametrize(
    ("question", "repo", "opening"),
    [
        ("what does launch_rocket do?", None, "Among all 6 repositories"),
        ("what does launch_rocket do in billing?", "billing", "In the repository `billing`"),
        ("thanks!", None, "There is no question"),
    ],
)
def test_a_refusal_is_charged_to_no_repository_that_was_only_a_guess(ask, question, repo, opening):
    reply = ask(question)
    assert (reply.verdict, reply.repo) == ("insufficient", repo)
    assert reply.answer.startswith(opening)


def test_a_log_needs_no_repository_column(opora, company, tmp_path):
    company.copy_to(opora.db)
    turns = ["explain create_order", "which tests cover it?", "who calls Charge?"]
    log = write_log(tmp_path / "log.jsonl", [{"query": q, "conversation_id": "c"} for q in turns])
    opora("replay", log)
    placed = "SELECT repo, repo_source FROM results WHERE query = ?"
    assert opora.rows(placed, turns[0]) == [("orders", "inferred")]
    assert opora.rows(placed, turns[1]) == [("orders", "conversation")]
    cited = "SELECT e.repo FROM evidence e JOIN results USING (run, row_key) WHERE query = ?"
    assert set(opora.column(cited, turns[2])) == {"billing", "orders", "stock", "web"}


def test_both_languages_have_the_same_sentences():
    assert read_toml("answers/company/en").keys() == read_toml("answers/company/ru").keys()
