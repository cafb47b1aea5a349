"""Yandex Cloud's IAM tokens, bought with an OAuth token or a service account's authorized key."""

import base64
import time
from datetime import datetime
from pathlib import Path

import msgspec

from opora.layers.core.errors import InputError
from opora.queries.llm.keys import Secrets
from opora.queries.llm.providers.endpoint import Endpoint
from opora.queries.llm.providers.tokens import AccessToken, Grant, ask_for_grant
from opora.queries.llm.settings import ProviderSettings

AUTH_URL = "https://iam.api.cloud.yandex.net/iam/v1/tokens"
# A token lasts up to twelve hours, but Yandex advises a new one every hour.
RENEW_AFTER_S = 3600


class _Grant(msgspec.Struct, rename="camel"):
    iam_token: str = ""
    expires_at: datetime | None = None


class _AuthorizedKey(msgspec.Struct):
    id: str
    service_account_id: str
    private_key: str


class IamToken(AccessToken):
    def __init__(self, settings: ProviderSettings, oauth_token: str | None, secrets: Secrets):
        super().__init__(self._buy, secrets)
        self._oauth_token = oauth_token
        self._account = _ServiceAccount(settings.key_file) if settings.key_file else None
        self._auth = Endpoint(settings.auth_url or AUTH_URL, settings)

    def close(self) -> None:
        self._auth.close()

    def _buy(self) -> Grant:
        if self._account:
            self._secrets.add(jwt := self._account.signed_claim())
            proof = {"jwt": jwt}
        else:
            proof = {"yandexPassportOauthToken": self._oauth_token or ""}
        grant = ask_for_grant(self._auth, _Grant, {}, json=proof)
        renew_at = time.time() + RENEW_AFTER_S
        expires_at = grant.expires_at.timestamp() if grant.expires_at else renew_at
        return Grant(grant.iam_token, min(expires_at, renew_at))


class _ServiceAccount:
    def __init__(self, key_file: Path) -> None:
        from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
        from cryptography.hazmat.primitives.serialization import load_pem_private_key

        try:
            self._key = msgspec.json.decode(key_file.read_bytes(), type=_AuthorizedKey)
            private = load_pem_private_key(self._key.private_key.encode(), password=None)
        except (OSError, TypeError, ValueError, msgspec.DecodeError):
            private = None
        if not isinstance(private, RSAPrivateKey):
            raise InputError(
                "cannot be read as a service account's authorized key",
                "Set key_file to the JSON file that `yc iam key create` writes.",
                key_file,
            )
        self._private = private

    def signed_claim(self) -> str:
        """A JSON Web Token, signed with PS256."""
        from cryptography.hazmat.primitives.asymmetric.padding import MGF1, PSS
        from cryptography.hazmat.primitives.hashes import SHA256

        now = int(time.time())
        header = {"typ": "JWT", "alg": "PS256", "kid": self._key.id}
        claim = {"iss": self._key.service_account_id, "aud": AUTH_URL, "iat": now, "exp": now + 600}
        signed = b".".join(_base64(msgspec.json.encode(part)) for part in (header, claim))
        signature = self._private.sign(signed, PSS(MGF1(SHA256()), PSS.DIGEST_LENGTH), SHA256())
        return (signed + b"." + _base64(signature)).decode()


def _base64(data: bytes) -> bytes:
    return base64.urlsafe_b64encode(data).rstrip(b"=")
