"""What is sent, how much at once, and what it costs."""

import os
import signal

import pytest

from tests.queries.answers.builders import finding
from tests.queries.llm.servers import GOOD, chat, error, grant, questions, yandex


def test_no_insufficient_question_reaches_a_model(serve, chain_of):
    server = serve(chat())
    refused = finding(verdict="insufficient")
    roll_call = finding().model_copy(update={"synthesis": None})
    findings = chain_of(server.as_provider()).answer([refused, finding(), roll_call])

    assert [findings[0], findings[1].answer, findings[2]] == [refused, GOOD, roll_call]
    assert len(server.requests) == 1


def test_without_providers_findings_pass_through(chain_of):
    assert chain_of().answer([finding()]) == [finding()]


def test_replies_return_to_their_own_questions(serve, chain_of):
    def echo(request):
        number = int(request.json["messages"][1]["content"].rpartition("#")[2])
        return chat(f"Reply {number}", delay_s=0.02 * (number % 2))

    findings = chain_of(serve(echo).as_provider(max_concurrency=4)).answer(questions(8))
    assert [finding.reply.text for finding in findings] == [f"Reply {n}" for n in range(8)]


def test_each_provider_keeps_its_own_concurrency_limit(serve, chain_of):
    first, second = serve(error(400, delay_s=0.03)), serve(chat(delay_s=0.03))
    gigachat = second.as_provider("gigachat", auth_url=serve(grant()).url)
    chain_of(first.as_provider("yandex"), gigachat).answer(questions(12))
    assert (first.most_busy, second.most_busy) == (2, 1)


def test_repeated_and_interrupted_replays_pay_once(serve, chain_of):
    server = serve(chat())
    begun = chain_of(server.as_provider()).answer(questions(3) * 2)
    whole = chain_of(server.as_provider()).answer(questions(5))

    assert len(server.requests) == 5
    assert [f.reply.paid_tokens for f in whole] == [0, 0, 0, 340, 340]
    assert [f.answer for f in whole[:3]] == [f.answer for f in begun[:3]]


def test_reply_is_on_disk_before_the_batch_ends(serve, chain_of, tmp_path):
    server = serve(lambda _: chat(f"{len(list(tmp_path.rglob('*.json')))} cached"))
    findings = chain_of(server.as_provider(max_concurrency=1)).answer(questions(3))
    assert [finding.reply.text for finding in findings] == ["0 cached", "1 cached", "2 cached"]


def test_interrupt_sends_no_more_but_keeps_the_reply_under_way(serve, chain_of, cleanup):
    # A test run in the background starts with the signal ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    cleanup.callback(signal.signal, signal.SIGINT, before)

    def interrupt(_):
        os.kill(os.getpid(), signal.SIGINT)
        return chat(delay_s=0.5)

    server = serve(interrupt, chat())
    provider = server.as_provider(max_concurrency=1)
    with pytest.raises(KeyboardInterrupt):
        chain_of(provider).answer(questions(30))
    assert chain_of(provider).estimate(questions(30)).cached == len(server.requests) < 30


def test_cached_fallback_is_not_bought_again_from_the_first_provider(serve, reply_from):
    first = serve(error(401), yandex())
    providers = first.as_provider("yandex"), serve(chat()).as_provider()
    reply_from(*providers)
    again = reply_from(*providers)
    assert (again.provider, again.cached, again.fallback) == ("openai", True, True)
    assert len(first.requests) == 1


def test_another_model_or_no_cache_asks_again(serve, reply_from):
    server = serve(chat())
    reply_from(server.as_provider())
    reply_from(server.as_provider(model="larger"))
    reply_from(server.as_provider(), cache=False)
    assert len(server.requests) == 3


def test_truncated_reply_is_bought_again_only_with_more_room(serve, reply_from):
    server = serve(chat("It su", "length"), chat())
    texts = [reply_from(server.as_provider(), max_tokens=n).text for n in (5, 5, 500, 900)]
    assert texts == ["It su", "It su", GOOD, GOOD]
    assert len(server.requests) == 2


@pytest.mark.parametrize("fault", [error(500), chat("")])
def test_failure_is_not_cached(serve, reply_from, fault):
    provider = serve(fault, chat()).as_provider()
    assert [reply_from(provider, retries=0).text for _ in range(2)] == [None, GOOD]


def test_damaged_or_unwritable_cache_costs_only_tokens(serve, reply_from, tmp_path, caplog):
    provider = serve(chat()).as_provider()
    reply_from(provider)
    (entry,) = tmp_path.rglob("*.json")
    entry.write_text('{"completion": ')
    assert reply_from(provider).paid_tokens == 340
    entry.unlink()
    entry.mkdir()
    assert reply_from(provider).text == GOOD
    assert "not being cached" in caplog.text


@pytest.mark.parametrize("concurrency", [1, 8])
def test_budget_answers_the_first_questions_and_is_never_passed(serve, chain_of, concurrency):
    server = serve(chat())
    provider = server.as_provider(max_concurrency=concurrency)
    one = chain_of(provider, max_tokens=100).estimate(questions(1)).max_tokens
    chain = chain_of(provider, max_tokens=100, token_budget=one + 3 * 340)
    replies = [f.reply for f in chain.answer(questions(2)) + chain.answer(questions(6, start=2))]

    assert [reply.shown for reply in replies] == [True] * 4 + [False] * 4
    assert len(server.requests) == 4
    assert replies[-1].failures[0].fault == "over_budget"
    assert "Raise the token budget" in replies[-1].retry_suggestion


def test_attempts_with_one_ledger_share_one_budget(serve, chain_of, tmp_path):
    server = serve(chat())
    provider, ledger = server.as_provider(), tmp_path / "tokens"
    one = chain_of(provider, max_tokens=100).estimate(questions(1)).max_tokens

    def shown_after_attempt(count, token_budget):
        chain = chain_of(provider, max_tokens=100, token_budget=token_budget)
        chain.keep_ledger(ledger)
        return sum(finding.reply.shown for finding in chain.answer(questions(count)))

    assert shown_after_attempt(2, token_budget=None) == 2
    ledger.write_bytes(ledger.read_bytes() + b"\n\0\0")  # as a power cut may leave it
    assert shown_after_attempt(8, token_budget=one + 2 * 340) == 3
    assert shown_after_attempt(8, token_budget=one + 2 * 340) == 3
    assert shown_after_attempt(8, token_budget=one + 4 * 340) == len(server.requests) == 5


def test_unusable_reply_counts_against_the_budget(serve, chain_of, reply_from):
    spare = serve(chat())
    providers = serve(yandex("", "CONTENT_FILTER")).as_provider("yandex"), spare.as_provider()
    one = chain_of(*providers).estimate([finding()]).max_tokens
    reply = reply_from(*providers, token_budget=one)
    assert [failure.fault for failure in reply.failures] == ["filtered", "over_budget"]
    assert not spare.requests


def test_cached_replies_need_no_budget(serve, reply_from):
    provider = serve(chat()).as_provider()
    reply_from(provider)
    assert reply_from(provider, token_budget=0).shown


def test_dry_run_counts_what_is_left_to_pay_and_needs_no_key(serve, chain_of, monkeypatch):
    server = serve(chat())
    chain_of(server.as_provider()).answer(questions(1))
    monkeypatch.delenv("MODEL_KEY")
    chain = chain_of(server.as_provider(), max_tokens=100)
    batch = [*questions(3), finding(verdict="insufficient")]
    estimate = chain.estimate(batch) + chain.estimate(batch)

    assert (estimate.requests, estimate.cached) == (2, 1)
    assert estimate.max_tokens == estimate.prompt_tokens + 200
    assert "2 to send, 1 cached" in str(estimate)
    assert len(server.requests) == 1
