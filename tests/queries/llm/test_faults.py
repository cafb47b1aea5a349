"""What happens when providers fail."""

import base64
import time
from email.utils import formatdate
from typing import get_args
from urllib.parse import quote

import pytest

from opora.layers.core.errors import InputError
from opora.queries.contracts.answers import Fault
from opora.queries.llm.faults import RETRY_SUGGESTIONS, ProviderError, RestingError
from opora.queries.llm.health import Health
from opora.queries.llm.providers.endpoint import retry_after_s
from opora.queries.llm.settings import ModelSettings
from tests.queries.answers.builders import finding
from tests.queries.llm.servers import (
    GOOD,
    HANG_UP,
    KEY,
    Response,
    chat,
    error,
    grant,
    questions,
    yandex,
)


@pytest.mark.parametrize(
    ("kind", "response", "fault", "tries"),
    [
        ("yandex", error(400), "bad_request", 1),
        ("yandex", error(401), "auth", 1),
        ("yandex", error(403), "auth", 1),
        ("yandex", error(429), "rate_limited", 3),
        ("yandex", error(503), "server_error", 3),
        ("yandex", yandex("I cannot discuss this.", "CONTENT_FILTER"), "filtered", 1),
        ("yandex", yandex("It su", "TRUNCATED_FINAL"), "truncated", 1),
        ("yandex", yandex(" \n"), "empty", 1),
        ("yandex", Response({"result": {"alternatives": []}}), "empty", 1),
        ("yandex", chat(), "malformed", 1),
        ("gigachat", error(402), "quota", 1),
        ("gigachat", error(413), "bad_request", 1),
        ("gigachat", chat("Let us change the subject.", "blacklist"), "filtered", 1),
        ("gigachat", chat("", "error"), "server_error", 3),
        ("openai", error(404), "not_found", 1),
        ("openai", Response(b"", 307, {"Location": "/elsewhere"}), "not_found", 1),
        ("openai", Response(b"\xff<html>Bad gateway", 502), "server_error", 3),
        ("openai", chat(None, "content_filter"), "filtered", 1),
        ("openai", Response({"choices": [{"message": {"refusal": "No."}}]}), "filtered", 1),
        ("openai", chat("It su", "length"), "truncated", 1),
        ("openai", chat(None), "empty", 1),
        ("openai", Response(b"<html>Sign in</html>"), "malformed", 1),
        ("openai", Response(b"[" * 100_000), "malformed", 1),
        ("openai", Response(b" " * 5_000_000), "malformed", 1),
        ("openai", Response(b"{}", headers={"Content-Encoding": "gzip"}), "malformed", 1),
        ("openai", HANG_UP, "unreachable", 3),
    ],
)
def test_fault_is_named_and_the_next_provider_answers(
    serve, reply_from, kind, response, fault, tries
):
    server = serve(response)
    settings = {"auth_url": serve(grant()).url} if kind == "gigachat" else {}
    spare = serve(chat()).as_provider(model="spare")
    reply = reply_from(server.as_provider(kind, **settings), spare)

    assert [(failure.provider, failure.fault) for failure in reply.failures] == [(kind, fault)]
    assert len(server.requests) == tries
    assert (reply.text, reply.model, reply.error) == (GOOD, "spare", None)
    assert reply.fallback and not reply.truncated


def test_second_provider_is_not_asked_while_the_first_answers(serve, reply_from):
    second = serve(chat())
    reply = reply_from(serve(error(500), yandex()).as_provider("yandex"), second.as_provider())
    assert (reply.provider, reply.fallback, second.requests) == ("yandex", False, [])


def test_when_all_fail_the_row_keeps_its_answer_and_the_batch_goes_on(serve, chain_of):
    first = serve(error(400, "prompt is too long"), yandex())
    second = serve(chat("It su", "length"))
    asked = questions(2)
    chain = chain_of(first.as_provider("yandex"), second.as_provider())
    failed, answered = chain.answer(asked[:1]) + chain.answer(asked[1:])

    assert (failed.answer, failed.reply.answer_source) == (asked[0].answer, "extractive")
    assert failed.reply.error == (
        "yandex (yandex-model): HTTP 400 prompt is too long; "
        "openai (openai-model): the reply was truncated at the token limit"
    )
    assert "Raise max_tokens" in failed.reply.retry_suggestion
    assert (failed.reply.text, failed.reply.truncated) == ("It su", True)
    assert answered.answer == GOOD


@pytest.mark.parametrize(("kind", "reply"), [("yandex", yandex()), ("openai", chat())])
def test_expired_iam_token_says_how_to_get_another(serve, chain_of, caplog, kind, reply):
    server = serve(reply, error(401, "The token has expired"))
    provider = server.as_provider(kind, auth="iam_token", folder_id="f", max_concurrency=1)
    chain = chain_of(provider)
    answered, refused, passed_over = (chain.answer([one])[0].reply for one in questions(3))

    assert (answered.shown, passed_over.failures[0].resting) == (True, True)
    for said in (refused.retry_suggestion, passed_over.retry_suggestion, caplog.text):
        assert "Put a new one (`yc iam create-token`) in MODEL_KEY" in said


def test_refused_api_key_is_not_taken_for_an_expired_token(serve, reply_from):
    reply = reply_from(serve(error(401)).as_provider("yandex"))
    assert reply.retry_suggestion == RETRY_SUGGESTIONS["auth"]


def test_every_fault_has_a_retry_suggestion():
    assert set(RETRY_SUGGESTIONS) == set(get_args(Fault))


@pytest.mark.parametrize(
    "slow", [chat(delay_s=60), chat(byte_delay_s=0.02), chat(header_byte_delay_s=0.02)]
)
def test_provider_that_hangs_is_not_waited_on_for_every_row(serve, chain_of, slow, caplog):
    hung = serve(slow)
    chain = chain_of(hung.as_provider(timeout_s=0.2), serve(yandex()).as_provider("yandex"))
    replies = [f.reply for f in chain.answer(questions(10)) + chain.answer(questions(10, 10))]

    assert len(hung.requests) <= 3
    assert {(r.provider, r.failures[0].fault) for r in replies} == {("yandex", "timeout")}
    assert replies[-1].failures[0].resting
    assert caplog.text.count("is passed over") == 1


def test_refused_prompts_do_not_rest_a_provider(serve, chain_of):
    server = serve(error(400))
    chain_of(server.as_provider()).answer(questions(6))
    assert len(server.requests) == 6


def test_rested_provider_gets_one_trial_and_longer_rests_until_it_is_back():
    now = 0.0
    health = Health(ModelSettings(rest_s=60), clock=lambda: now)

    def is_admitted():
        try:
            health.admit()
        except RestingError:
            return False
        return True

    down = ProviderError("unreachable", "refused")
    assert [health.failed(down), health.failed(down), is_admitted()] == [False, True, False]
    now = 61
    assert [is_admitted(), is_admitted(), health.failed(down)] == [True, False, True]
    now += 119
    assert not is_admitted()
    now += 2
    assert is_admitted()
    health.replied()
    assert [is_admitted(), is_admitted()] == [True, True]


def test_provider_that_comes_back_is_used_again(serve, chain_of):
    flaky = serve(error(401), yandex()).as_provider("yandex")
    chain = chain_of(flaky, serve(chat()).as_provider(), rest_s=0)
    findings = chain.answer(questions(1)) + chain.answer(questions(1, start=1))
    assert [finding.reply.provider for finding in findings] == ["openai", "yandex"]


def test_retry_after_is_kept(serve, reply_from):
    server = serve(error(429, headers={"Retry-After": "0.3"}), chat())
    assert reply_from(server.as_provider()).text == GOOD
    assert server.requests[1].at - server.requests[0].at >= 0.3


def test_long_retry_after_passes_the_provider_over(serve, chain_of):
    busy = serve(error(429, headers={"Retry-After": "3600"}))
    spare = serve(yandex()).as_provider("yandex")
    findings = chain_of(busy.as_provider(max_concurrency=1), spare, rest_s=0).answer(questions(4))
    assert len(busy.requests) == 1
    assert {finding.reply.provider for finding in findings} == {"yandex"}


def test_retry_after_may_be_a_date_or_nonsense():
    assert 3000 < retry_after_s(formatdate(time.time() + 3600, usegmt=True)) <= 3600
    assert [retry_after_s(header) for header in ("-5", "soon", "nan", "")] == [0, None, None, None]


@pytest.mark.parametrize("value", [None, " ", "two\nlines", "ключ"])
def test_missing_or_mangled_key_is_an_error_before_any_work(serve, chain_of, monkeypatch, value):
    monkeypatch.delenv("SPARE_KEY", raising=False)
    if value:
        monkeypatch.setenv("SPARE_KEY", value)
    server = serve(chat())
    chain = chain_of(server.as_provider(), server.as_provider("yandex", api_key_env="SPARE_KEY"))
    with pytest.raises(InputError, match=r"provider yandex \(yandex-model\): .*SPARE_KEY"):
        chain.answer([finding()])
    assert not server.requests


@pytest.mark.parametrize(
    "echo",
    [
        lambda r: error(401, f"bad header {r.headers['Authorization']}"),
        lambda r: error(401, f"bad key {quote(KEY, safe='')}, or {KEY[:22]}..."),
        lambda r: error(500, "x" * 290 + KEY),
        lambda r: Response(str(r.headers).encode()),
        lambda r: chat(f"{GOOD}\nYour key is {KEY}."),
    ],
)
def test_echoed_key_reaches_no_row_log_or_cache(serve, reply_from, echo, tmp_path, caplog):
    caplog.set_level("INFO")
    reply = reply_from(serve(echo).as_provider())
    cached = "".join(path.read_text() for path in tmp_path.rglob("*.json"))
    assert "[MASKED]" in reply.model_dump_json()
    assert "AQVN" not in reply.model_dump_json() + caplog.text + cached


def test_gigachat_token_and_client_secret_are_masked_too(serve, reply_from, monkeypatch):
    monkeypatch.setenv("MODEL_KEY", base64.b64encode(b"client:very-private-part").decode())
    server = serve(error(403, "access-token-one of very-private-part has no rights"))
    reply = reply_from(server.as_provider("gigachat", auth_url=serve(grant()).url))
    assert reply.failures[0].detail == "HTTP 403 [MASKED] of [MASKED] has no rights"


def test_key_that_is_a_plain_word_does_not_wreck_replies(serve, reply_from, monkeypatch):
    monkeypatch.setenv("MODEL_KEY", "test")
    reply = reply_from(serve(chat("No test was sent with Bearer test.")).as_provider())
    assert reply.text == "No test was sent with Bearer [MASKED]."
