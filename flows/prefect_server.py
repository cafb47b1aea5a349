"""Whether Prefect is pointed at a server, found out without the seconds it takes to import it."""

import os
import tomllib
from pathlib import Path
from typing import Any

API_URL = "PREFECT_API_URL"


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


def _read(file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(file.read_text("utf-8-sig"))
    except (OSError, ValueError):
        return {}


def _at(table: Any, *keys: str) -> str | None:
    for key in keys:
        table = table.get(key) if isinstance(table, dict) else None
    return table if isinstance(table, str) else None
