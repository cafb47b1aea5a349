"""A loopback server that plays a provider, and the replies that the providers publish."""

import json
import ssl
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from opora.queries.llm.settings import ProviderSettings
from tests.queries.answers.builders import finding

KEY = "AQVN-loopback+key/0123456789"
GOOD = """### What it is
`Cart.total` sums the cart (`shop/cart.py:10-12`).
### How it works
It passes the sum of `line_prices` to `add_tax`.
### Connections
`checkout` calls it (`shop/orders.py:42`)."""


@dataclass
class Request:
    path: str
    headers: Message
    body: str
    at: float = field(default_factory=time.monotonic)

    @property
    def json(self) -> Any:
        return json.loads(self.body)


@dataclass
class Response:
    body: Any  # bytes as they are, else JSON
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    delay_s: float = 0
    byte_delay_s: float = 0
    header_byte_delay_s: float = 0


Step = Response | Callable[[Request], Response]


class Server(ThreadingHTTPServer):
    """Gives its steps in turn, then repeats the last one."""

    def __init__(self, *steps: Step, tls: ssl.SSLContext | None = None) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.steps = list(steps)
        self.requests: list[Request] = []
        self.busy = self.most_busy = 0
        self.lock, self.stopped = threading.Lock(), threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def respond(self, request: Request) -> Response:
        with self.lock:
            self.requests.append(request)
            step = self.steps.pop(0) if len(self.steps) > 1 else self.steps[0]
            self.busy += 1
            self.most_busy = max(self.most_busy, self.busy)
        response = step(request) if callable(step) else step
        self.stopped.wait(response.delay_s)
        with self.lock:
            self.busy -= 1
        return response

    def stop(self) -> None:
        self.stopped.set()
        self.shutdown()
        self.server_close()

    def as_settings(self, model: str = "m") -> str:
        """The lines of opora.toml that make this server the provider."""
        return f'[[providers]]\nkind = "openai"\nbase_url = "{self.url}"\nmodel = "{model}"\n'

    def as_provider(self, kind: str = "openai", **settings: Any) -> ProviderSettings:
        usual = {"model": f"{kind}-model", "base_url": self.url, "api_key_env": "MODEL_KEY"}
        if kind == "yandex":
            usual["folder_id"] = "b1gfolder"
        assert kind != "gigachat" or "auth_url" in settings, "the default is Sber's own server"
        return ProviderSettings(kind=kind, **{**usual, **settings})


class _Handler(BaseHTTPRequestHandler):
    server: Server

    def do_POST(self) -> None:
        sent = self.rfile.read(int(self.headers["Content-Length"])).decode()
        response = self.server.respond(Request(self.path, self.headers, sent))
        if response.status == HANG_UP.status:
            return
        body = response.body
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        with suppress(OSError):  # the client has given up
            self.send_response(response.status)
            for name, value in {"Content-Length": str(len(body)), **response.headers}.items():
                self.send_header(name, value)
            while (delay_s := response.header_byte_delay_s) and not self.server.stopped.wait(
                delay_s
            ):
                self.flush_headers()
                self.wfile.write(b"x")
            self.end_headers()
            while response.byte_delay_s and not self.server.stopped.wait(response.byte_delay_s):
                self.wfile.write(b" ")
            self.wfile.write(body)

    def log_message(self, *_: Any) -> None:
        pass


HANG_UP = Response(b"", status=0)


def chat(text: Any = GOOD, finish_reason: str = "stop", **options: Any) -> Response:
    choice = {"message": {"role": "assistant", "content": text}, "finish_reason": finish_reason}
    usage = {"prompt_tokens": 300, "completion_tokens": 40, "total_tokens": 340}
    return Response({"choices": [choice], "usage": usage}, **options)


def yandex(text: str = GOOD, status: str = "FINAL", **options: Any) -> Response:
    alternative = {
        "message": {"role": "assistant", "text": text},
        "status": f"ALTERNATIVE_STATUS_{status}",
    }
    usage = {"inputTextTokens": "310", "completionTokens": "45", "totalTokens": "355"}
    result = {"alternatives": [alternative], "usage": usage, "modelVersion": "23.10.2024"}
    return Response({"result": result}, **options)


def grant(token: str = "access-token-one", lasts_s: float = 1800) -> Response:
    return Response({"access_token": token, "expires_at": int((time.time() + lasts_s) * 1000)})


def error(status: int, message: str = "no", **options: Any) -> Response:
    return Response({"error": {"message": message}}, status, **options)


def questions(count: int, start: int = 0) -> list:
    return [finding(question=f"What is total? #{n}") for n in range(start, start + count)]
