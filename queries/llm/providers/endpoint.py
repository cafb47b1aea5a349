"""JSON over HTTP, with every way of failing turned into a ProviderError."""

import ipaddress
import math
import socket
import ssl
import threading
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from functools import cache
from pathlib import Path
from typing import Any, Self, TypeVar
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
                # A connection for each request, which its deadline can then cut.
                limits=httpx.Limits(max_connections=None, max_keepalive_connections=0),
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
        with _Deadline(self._timeout_s) as deadline:
            try:
                content["extensions"] = {"trace": deadline.watch}
                response, body = self._exchange(headers, content)
            except ProviderError:
                if not deadline.has_passed:
                    raise
            if deadline.has_passed:
                raise self._too_slow()
        if not response.is_success:
            raise refusal(response.status_code, body, response.headers.get("retry-after"))
        try:
            # Not strict: Yandex sends its numbers as strings.
            return msgspec.json.decode(body, type=shape, strict=False)
        except (ValueError, msgspec.DecodeError, RecursionError) as error:
            raise ProviderError("malformed", f"{error}: {_message(body)}") from None

    def close(self) -> None:
        self._client.close()

    def _exchange(
        self, headers: dict[str, str], content: dict[str, Any]
    ) -> tuple[httpx.Response, bytes]:
        try:
            with self._client.stream("POST", self._url, headers=headers, **content) as response:
                return response, _read(response)
        except httpx.TimeoutException:
            raise self._too_slow() from None
        except httpx.DecodingError as error:
            raise ProviderError("malformed", str(error)) from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            fault: Fault = "tls" if "CERTIFICATE_VERIFY_FAILED" in str(error) else "unreachable"
            raise ProviderError(fault, str(error) or type(error).__name__) from None

    def _too_slow(self) -> ProviderError:
        return ProviderError("timeout", f"no reply within {self._timeout_s:g} s")


class _Deadline:
    """Cuts a request's connection when its time is up.

    httpx times each read alone, so a server that trickles its headers or its body never times out.
    """

    def __init__(self, seconds: float) -> None:
        self.has_passed = False
        self._timer = threading.Timer(min(seconds, threading.TIMEOUT_MAX), self._cut)
        self._timer.daemon = True
        self._connections: list[socket.socket] = []

    def __enter__(self) -> Self:
        self._timer.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._timer.cancel()
        self._timer.join()
        for connection in self._connections:
            connection.close()

    def watch(self, event: str, details: dict[str, Any]) -> None:
        if event.endswith(".connect_tcp.complete"):
            # A copy, since TLS takes the socket itself over.
            self._connections.append(details["return_value"].get_extra_info("socket").dup())
            if self.has_passed:
                self._cut()

    def _cut(self) -> None:
        self.has_passed = True
        for connection in self._connections:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


def _read(response: httpx.Response) -> bytes:
    body = bytearray()
    for piece in response.iter_bytes():
        body += piece
        if len(body) > MAX_BODY_BYTES:
            raise ProviderError("malformed", f"the reply is over {MAX_BODY_BYTES:,} bytes")
    return bytes(body)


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


def refusal(status: int, body: bytes, retry_after: str | None = None) -> ProviderError:
    # A redirect is not followed: it would carry the prompt to an address that nobody chose.
    by_class: Fault = (
        "server_error" if status >= 500 else "bad_request" if status >= 400 else "not_found"
    )
    return ProviderError(
        _STATUS_FAULTS.get(status, by_class),
        f"HTTP {status} {_message(body)}".rstrip(),
        retry_after_s(retry_after),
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
