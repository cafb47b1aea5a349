"""Each provider's wire contract, against a loopback server."""

import json
import ssl
import time
import uuid

import jwt
import pytest
import trustme
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from pydantic import ValidationError

from opora.layers.core.errors import InputError
from opora.queries.llm.settings import ProviderSettings
from tests.queries.llm.servers import (
    GOOD,
    KEY,
    Response,
    chat,
    error,
    grant,
    questions,
    yandex,
)


def test_yandex_request_and_reply(serve, reply_from):
    server = serve(yandex())
    reply = reply_from(server.as_provider("yandex"), max_tokens=200, temperature=0.3)

    (request,) = server.requests
    assert request.path == "/foundationModels/v1/completion"
    assert request.headers["Authorization"] == f"Api-Key {KEY}"
    assert request.headers["x-data-logging-enabled"] == "false"
    assert request.json["modelUri"] == "gpt://b1gfolder/yandex-model"
    options = {"stream": False, "temperature": 0.3, "maxTokens": "200"}
    assert request.json["completionOptions"] == options
    assert [sorted(message) for message in request.json["messages"]] == [["role", "text"]] * 2
    assert (reply.text, reply.answer_source) == (GOOD, "yandex")
    assert (reply.prompt_tokens, reply.completion_tokens) == (310, 45)


def test_yandex_with_an_iam_token_a_whole_uri_and_logging_allowed(serve, reply_from):
    server = serve(yandex())
    model = "gpt://other/yandexgpt/rc"
    reply_from(server.as_provider("yandex", auth="iam_token", model=model, data_logging=True))

    (request,) = server.requests
    assert request.headers["Authorization"] == f"Bearer {KEY}"
    assert request.headers["x-folder-id"] == "b1gfolder"
    assert "x-data-logging-enabled" not in request.headers
    assert request.json["modelUri"] == model


def test_openai_request_and_reply(serve, reply_from):
    server = serve(chat())
    reply = reply_from(server.as_provider(base_url=f"{server.url}/v1/"), max_tokens=200)

    (request,) = server.requests
    assert request.path == "/v1/chat/completions"
    assert request.headers["Authorization"] == f"Bearer {KEY}"
    assert (request.json["model"], request.json["max_tokens"]) == ("openai-model", 200)
    assert [message["role"] for message in request.json["messages"]] == ["system", "user"]
    assert (reply.text, reply.answer_source, reply.paid_tokens) == (GOOD, "openai", 340)


def test_local_server_needs_no_key_no_usage_and_no_proxy(serve, reply_from, monkeypatch):
    proxy = serve(error(502))
    monkeypatch.setenv("http_proxy", proxy.url)
    monkeypatch.setenv("no_proxy", "")
    server = serve(Response({"choices": [{"message": {"content": GOOD}}]}))
    reply = reply_from(server.as_provider(api_key_env=None))

    assert "Authorization" not in server.requests[0].headers
    assert reply.prompt_tokens > reply.completion_tokens > 0
    assert not proxy.requests


def test_yandex_through_its_openai_api_also_opts_out_of_logging(serve, reply_from):
    server = serve(chat())
    reply_from(server.as_provider(folder_id="b1gfolder", model="yandexgpt"))

    (request,) = server.requests
    assert request.json["model"] == "gpt://b1gfolder/yandexgpt"
    assert request.headers["OpenAI-Project"] == "b1gfolder"
    assert request.headers["x-data-logging-enabled"] == "false"


@pytest.mark.parametrize(
    "content",
    [
        f"<think>See `hidden_name`.</think>\n{GOOD}",
        f"See `hidden_name`, and its `</think>` tag.\n</think>\n\n{GOOD}",
        [{"type": "text", "text": GOOD}],
    ],
)
def test_only_the_replys_own_text_is_kept(serve, reply_from, content):
    assert reply_from(serve(chat(content)).as_provider()).text == GOOD


def test_gigachat_gets_one_token_for_many_requests(serve, chain_of):
    auth, server = serve(grant()), serve(chat())
    provider = server.as_provider("gigachat", auth_url=auth.url, scope="GIGACHAT_API_CORP")
    findings = chain_of(provider).answer(questions(5))

    (request,) = auth.requests
    assert request.headers["Authorization"] == f"Basic {KEY}"
    assert uuid.UUID(request.headers["RqUID"]).version == 4
    assert request.body == "scope=GIGACHAT_API_CORP"
    sent = {(r.path, r.headers["Authorization"]) for r in server.requests}
    assert sent == {("/chat/completions", "Bearer access-token-one")}
    assert {finding.reply.answer_source for finding in findings} == {"gigachat"}


@pytest.mark.parametrize(
    ("first_grant", "grants"),
    [
        (lambda _: grant(lasts_s=30), 2),
        (lambda _: Response({"tok": "older-style", "exp": time.time() + 30}), 2),
        (lambda _: Response({"tok": "older-style", "exp": time.time() + 1800}), 1),
    ],
)
def test_gigachat_renews_a_token_before_it_expires(serve, chain_of, first_grant, grants):
    auth = serve(first_grant, grant("access-token-two"))
    chain_of(serve(chat()).as_provider("gigachat", auth_url=auth.url)).answer(questions(3))
    assert len(auth.requests) == grants


def test_gigachat_renews_a_refused_token_once(serve, chain_of):
    auth = serve(grant(), grant("access-token-two"))
    server = serve(error(401), chat(), error(401))
    chain = chain_of(server.as_provider("gigachat", auth_url=auth.url))
    first, second = chain.answer(questions(1)) + chain.answer(questions(1, start=1))

    assert server.requests[1].headers["Authorization"] == "Bearer access-token-two"
    assert first.reply.error is None
    assert second.reply.failures[0].fault == "auth"
    assert len(server.requests) == 4


@pytest.mark.parametrize(
    ("response", "fault"),
    [
        (Response({"code": 7, "message": "scope from db not fully includes"}, 400), "auth"),
        (Response({"access_token": "leaked-token-value", "expires_at": "soon"}), "malformed"),
        (Response({}), "malformed"),
    ],
)
def test_gigachat_without_a_token_sends_no_prompt(serve, reply_from, response, fault):
    server = serve(chat())
    reply = reply_from(server.as_provider("gigachat", auth_url=serve(response).url))
    assert reply.failures[0].fault == fault
    assert "auth_url" in reply.error and "leaked" not in reply.error
    assert not server.requests


@pytest.mark.parametrize("encode", [str.encode, ssl.PEM_cert_to_DER_cert])
def test_private_authority_is_trusted_only_with_its_ca_file(serve, reply_from, tmp_path, encode):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    ca_file = tmp_path / "root.cer"
    ca_file.write_bytes(encode(authority.cert_pem.bytes().decode()))
    auth, server = serve(grant(), tls=tls), serve(chat(), tls=tls)

    refused = reply_from(server.as_provider("gigachat", auth_url=auth.url))
    assert refused.failures[0].fault == "tls"
    assert "ca_file" in refused.retry_suggestion
    assert not auth.requests
    trusted = server.as_provider("gigachat", auth_url=auth.url, ca_file=ca_file)
    assert reply_from(trusted).text == GOOD


@pytest.mark.parametrize("content", [None, b"", b"not a certificate"])
def test_bad_ca_file_is_an_error_before_any_work(serve, chain_of, tmp_path, content):
    if content is not None:
        (tmp_path / "root.pem").write_bytes(content)
    with pytest.raises(InputError, match=r"root\.pem: cannot be read as a certificate"):
        chain_of(serve(chat()).as_provider(ca_file=tmp_path / "root.pem")).check()


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"kind": "openai"}, "needs base_url"),
        ({"kind": "yandex"}, "needs api_key_env and folder_id"),
        ({"kind": "openai", "base_url": "127.0.0.1:8080"}, "http://"),
        ({"kind": "openai", "base_url": "http://me:hunter2@127.0.0.1"}, "no credentials"),
        ({"kind": "gigachat", "api_key_env": "sk-hunter2"}, "not the key itself"),
        ({"kind": "gigachat", "api_key_env": "KEY", "api_key": "hunter2"}, "api_key"),
    ],
)
def test_wrong_settings_are_refused_without_repeating_them(settings, complaint):
    with pytest.raises(ValidationError, match=complaint) as refusal:
        ProviderSettings(model="m", **settings)
    assert "hunter2" not in str(refusal.value)


def test_unusable_certificate_variable_is_a_clear_error(serve, chain_of, monkeypatch, tmp_path):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "absent.pem"))
    with pytest.raises(InputError, match="SSL_CERT_FILE"):
        chain_of(serve(chat()).as_provider(ca_file=tmp_path / "root.pem")).check()


def test_a_server_that_wants_max_completion_tokens_is_obeyed_from_then_on(serve, chain_of):
    refusal = error(
        400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."
    )
    server = serve(lambda request: refusal if "max_tokens" in request.json else chat())
    answered = chain_of(server.as_provider(max_concurrency=1), max_tokens=77).answer(questions(2))
    assert [finding.reply.text for finding in answered] == [GOOD, GOOD]
    assert [r.json.get("max_completion_tokens") for r in server.requests] == [None, 77, 77]
    assert "temperature" not in server.requests[-1].json


def test_two_servers_with_one_model_name_share_no_replies(serve, reply_from):
    first, second = serve(chat("One.")).as_provider(), serve(chat("Two.")).as_provider()
    assert [reply_from(each).text for each in (first, second, first)] == ["One.", "Two.", "One."]


def iam_grant(token, expires_at="2999-01-01T00:00:00.123456789Z"):
    return Response({"iamToken": token, "expiresAt": expires_at})


@pytest.mark.parametrize(("kind", "reply"), [("yandex", yandex()), ("openai", chat())])
def test_an_iam_token_is_renewed_once_expired_or_withdrawn(serve, chain_of, kind, reply):
    iam = serve(iam_grant("t1.old", "2020-01-01T00:00:00Z"), iam_grant("t1.b"), iam_grant("t1.c"))
    server = serve(reply, error(401), reply)
    provider = server.as_provider(kind, auth="oauth_token", auth_url=iam.url, max_concurrency=1)
    assert all(finding.reply.shown for finding in chain_of(provider).answer(questions(3)))
    assert iam.requests[0].json == {"yandexPassportOauthToken": KEY}
    sent = [request.headers["Authorization"] for request in server.requests]
    assert sent == ["Bearer t1.old", "Bearer t1.b", "Bearer t1.c", "Bearer t1.c"]


def test_a_service_account_signs_for_its_iam_token(serve, reply_from, tmp_path):
    private = rsa.generate_private_key(65537, 2048)
    pem = private.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()).decode()
    key = {
        "id": "k1",
        "service_account_id": "robot",
        "private_key": f"PLEASE KEEP THIS LINE\n{pem}",
    }
    iam, key_file = serve(iam_grant("t1.a")), tmp_path / "key.json"
    account = {"auth": "service_account", "key_file": key_file, "api_key_env": None}
    provider = serve(yandex()).as_provider("yandex", auth_url=iam.url, **account)
    with pytest.raises(InputError, match="authorized key"):
        reply_from(provider)
    key_file.write_text(json.dumps(key))
    assert reply_from(provider).shown
    claim = jwt.decode(
        iam.requests[0].json["jwt"], private.public_key(), ["PS256"], options={"verify_aud": False}
    )
    assert claim["iss"] == "robot"
