"""JSON over HTTP, with every way of failing turned into a ProviderError."""

import ipaddress
import math
import ssl
import time
from email.utils import parsedate_to_datetime
from functools import cache
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

import httpx
import msgspec

from opora.layers.core.errors import InputError
from opora.queries.contracts.answers import Fault
from opora.queries.llm.faults import ProviderError
from opora.queries.llm.settings import ProviderSettings

Shape = TypeVar("Shape")

MAX_CONNECT_S = 10
MAX_BODY_BYTES = 4_000_000
MAX_ERROR_CHARS = 2_000

_STATUS_FAULTS: dict[int, Fault] = {
    401: "auth",
    402: "quota",
    403: "auth",
    404: "not_found",
    405: "not_found",
    407: "auth",
    408: "server_error",
    429: "rate_limited",
}


class Endpoint:
    def __init__(self, url: str, settings: ProviderSettings) -> None:
        self._url, self._timeout_s = url, settings.timeout_s
        try:
            self._client = httpx.Client(
                verify=_trusted_authorities(settings.ca_file),
                timeout=httpx.Timeout(self._timeout_s, connect=min(self._timeout_s, MAX_CONNECT_S)),
                limits=httpx.Limits(max_connections=None),
                # A company's proxy cannot reach a server on this machine.
                trust_env=not _is_local(url),
            )
        except (ValueError, ImportError, OSError, httpx.InvalidURL):
            # The cause is left out: a proxy's address may hold a password.
            raise InputError(
                "the proxy or the certificates that the environment names cannot be used",
                "Check HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE; SOCKS needs the socksio package.",
                f"provider {settings.label}",
            ) from None

    def post(self, shape: type[Shape], headers: dict[str, str], **content: Any) -> Shape:
        try:
            with self._client.stream("POST", self._url, headers=headers, **content) as response:
                body = self._read(response)
        except httpx.TimeoutException:
            raise self._too_slow() from None
        except httpx.DecodingError as error:
            raise ProviderError("malformed", str(error)) from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            fault: Fault = "tls" if "CERTIFICATE_VERIFY_FAILED" in str(error) else "unreachable"
            raise ProviderError(fault, str(error) or type(error).__name__) from None
        if not response.is_success:
            raise _refusal(response, body)
        try:
            # Not strict: Yandex sends its numbers as strings.
            return msgspec.json.decode(body, type=shape, strict=False)
        except (ValueError, msgspec.DecodeError, RecursionError) as error:
            raise ProviderError("malformed", f"{error}: {_message(body)}") from None

    def close(self) -> None:
        self._client.close()

    def _read(self, response: httpx.Response) -> bytes:
        # httpx times each read alone, so a server that trickles bytes would never time out.
        deadline = time.monotonic() + self._timeout_s
        body = bytearray()
        for piece in response.iter_bytes():
            body += piece
            if time.monotonic() > deadline:
                raise self._too_slow()
            if len(body) > MAX_BODY_BYTES:
                raise ProviderError("malformed", f"the reply is over {MAX_BODY_BYTES:,} bytes")
        return bytes(body)

    def _too_slow(self) -> ProviderError:
        return ProviderError("timeout", f"no reply within {self._timeout_s:g} s")


def retry_after_s(header: str | None) -> float | None:
    """The pause that a Retry-After header asks for, given as seconds or as a date."""
    if not header:
        return None
    try:
        seconds = float(header)
    except ValueError:
        try:
            seconds = parsedate_to_datetime(header).timestamp() - time.time()
        except (ValueError, OverflowError):
            return None
    return max(seconds, 0) if math.isfinite(seconds) else None


def _refusal(response: httpx.Response, body: bytes) -> ProviderError:
    status = response.status_code
    # A redirect is not followed: it would carry the prompt to an address that nobody chose.
    by_class: Fault = (
        "server_error" if status >= 500 else "bad_request" if status >= 400 else "not_found"
    )
    return ProviderError(
        _STATUS_FAULTS.get(status, by_class),
        f"HTTP {status} {_message(body)}".rstrip(),
        retry_after_s(response.headers.get("retry-after")),
    )


def _message(body: bytes) -> str:
    """What an error's body says. Providers put it in `error.message`, `error` or `message`."""
    try:
        said = msgspec.json.decode(body)
    except (ValueError, msgspec.DecodeError, RecursionError):
        said = body.decode(errors="replace")
    for key in ("error", "message"):
        if isinstance(said, dict):
            said = said.get(key, said)
    return str(said)[:MAX_ERROR_CHARS]


@cache
def _trusted_authorities(ca_file: Path | None) -> ssl.SSLContext:
    context = httpx.create_ssl_context()
    if ca_file is not None:
        try:
            certificate = ca_file.read_bytes()
            if b"-----BEGIN" in certificate:
                context.load_verify_locations(cafile=ca_file)
            else:  # a .cer file, in binary form
                context.load_verify_locations(cadata=certificate)
        except (OSError, ValueError) as error:
            raise InputError(
                f"cannot be read as a certificate ({error})",
                "Set ca_file to a PEM or DER file.",
                ca_file,
            ) from None
    return context


def _is_local(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
