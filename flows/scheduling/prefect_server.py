"""Finding, checking and starting a Prefect server, without the seconds it takes to import it."""

import os
import socket
import subprocess
import sys
import time
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from opora.layers.core.errors import InputError, OporaError, TransientError
from opora.layers.sources.remote import without_credentials

API_URL = "PREFECT_API_URL"
# A first start migrates the server's database, which outlasts Prefect's 20 s on a busy machine.
STARTUP_TIMEOUT_S = 180
SHUTDOWN_TIMEOUT_S = 20


def configured_api_url() -> str | None:
    """From the environment, the project's Prefect settings, or the active profile."""
    if API_URL in os.environ:
        return os.environ[API_URL] or None
    home = Path(os.environ.get("PREFECT_HOME") or "~/.prefect").expanduser()
    profiles = _read(Path(os.environ.get("PREFECT_PROFILES_PATH") or home / "profiles.toml"))
    active = os.environ.get("PREFECT_PROFILE") or profiles.get("active", "")
    return (
        _at(_read(Path("prefect.toml")), "api", "url")
        or _at(_read(Path("pyproject.toml")), "tool", "prefect", "api", "url")
        or _at(profiles, "profiles", active, API_URL)
    )


def silence_telemetry() -> None:
    """Call before importing Prefect, whose client and server report usage by default."""
    os.environ.setdefault("DO_NOT_TRACK", "1")
    os.environ.setdefault("PREFECT_SERVER_ANALYTICS_ENABLED", "false")


def prepare_prefect() -> None:
    """Set what Prefect reads on import, and check that its server answers. Call before that."""
    silence_telemetry()
    # The command prints its own progress and errors; the server still gets every log line.
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    os.environ.setdefault(
        "PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS", str(STARTUP_TIMEOUT_S)
    )
    if url := configured_api_url():
        require_server(url)


def require_server(url: str) -> None:
    if not _answers(url):
        raise TransientError(
            "no Prefect server answers here",
            f"Start it, correct {API_URL}, or run without one: --engine local.",
            where=without_credentials(url),
        )


@contextmanager
def own_server(home: Path, port: int) -> Iterator[None]:
    """Run a real server on loopback, with its state in `home`. It ends when we do."""
    origin = f"http://127.0.0.1:{port}"
    # The server of a `serve` that was just killed may still be on its way out.
    _require_free(port, patience_s=SHUTDOWN_TIMEOUT_S + 1 if home.exists() else 0)
    home.mkdir(parents=True, exist_ok=True)
    silence_telemetry()
    environment = os.environ | {
        "PREFECT_HOME": str(home),
        API_URL: f"{origin}/api",
        # The default, `*`, would let any web page in the user's browser start flows.
        "PREFECT_SERVER_CORS_ALLOWED_ORIGINS": origin,
    }
    command = [sys.executable, "-m", f"{__package__}.server_process", "server", "start"]
    command += ["--host", "127.0.0.1", "--port", str(port)]
    with (home / "server.log").open("w") as output:
        server = subprocess.Popen(
            command, env=environment, stdin=subprocess.PIPE, stdout=output, stderr=output
        )
    try:
        deadline = time.monotonic() + STARTUP_TIMEOUT_S
        while not _answers(f"{origin}/api"):
            if server.poll() is not None or time.monotonic() > deadline:
                raise OporaError("the Prefect server did not start", f"See {output.name}.")
            time.sleep(0.3)
        yield
    finally:
        server.communicate()  # closes its input, and waits


def _require_free(port: int, patience_s: float) -> None:
    deadline = time.monotonic() + patience_s
    while not _is_free(port):
        if time.monotonic() >= deadline:
            raise InputError(
                f"port {port} is not free",
                f"Choose another with --port, or set {API_URL} to use the server that is there.",
            )
        time.sleep(0.3)


def _is_free(port: int) -> bool:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except (OSError, OverflowError):
        return False
    return True


def _answers(api_url: str) -> bool:
    import httpx

    try:
        # Any reply will do, and none is trusted: Prefect's client checks the certificate and key.
        httpx.get(f"{api_url.rstrip('/')}/health", timeout=10, verify=False)
    except (httpx.HTTPError, httpx.InvalidURL):
        return False
    return True


def _read(file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(file.read_text("utf-8-sig"))
    except (OSError, ValueError):
        return {}


def _at(table: Any, *keys: str) -> str | None:
    for key in keys:
        table = table.get(key) if isinstance(table, dict) else None
    return table if isinstance(table, str) else None
