"""opora.toml: read, checked, and its faults explained."""

import os
import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from opora.flows.schedules import RepositorySettings, ScheduleSettings
from opora.layers.core.errors import InputError
from opora.layers.core.settings import defaults
from opora.layers.sources.settings import IndexSettings
from opora.queries.logs.settings import LogSettings
from opora.queries.settings import QuerySettings

DEFAULT_FILE = Path("opora.toml")
# These belong to the team, but read better at the top of the file.
_TEAM_KEYS = ("agents", "agents_file", "display_names")


class Settings(QuerySettings):
    index: IndexSettings = defaults(IndexSettings)
    log: LogSettings = defaults(LogSettings)
    repositories: tuple[RepositorySettings, ...] = ()
    schedules: tuple[ScheduleSettings, ...] = ()
    dask_scheduler: str | None = None


def default_warehouse() -> Path:
    return Path(os.environ.get("OPORA_DB") or "opora.duckdb")


def load_settings(file: Path | str | None = None) -> Settings:
    """The named file, which must exist; or else opora.toml, if there is one."""
    if file is None and not DEFAULT_FILE.exists():
        return Settings.model_construct()
    file = Path(file or DEFAULT_FILE)
    values = _read(file)
    if isinstance(team := values.setdefault("team", {}), dict):
        team.update({key: values.pop(key) for key in _TEAM_KEYS if key in values})
    try:
        return Settings.model_validate(values, context={"folder": file.resolve().parent})
    except ValidationError as error:
        # Values are left out: one may be a key that was pasted into the wrong place.
        faults = "; ".join(
            _describe(fault["loc"], fault["type"], fault["msg"]) for fault in error.errors()
        )
        raise InputError(faults, "docs/settings.md lists every setting.", where=file) from None


def _read(file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(file.read_text("utf-8-sig"))
    except OSError as error:
        raise InputError(str(error.strerror), "Check --config.", where=file) from None
    except UnicodeDecodeError:
        raise InputError("not UTF-8 text", "Save the file as UTF-8.", where=file) from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"not valid TOML: {error}", "Mend that line.", where=file) from None


def _describe(location: tuple[int | str, ...], kind: str, message: str) -> str:
    shown = location[1:] if location[1:2] and location[1] in _TEAM_KEYS else location
    key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in shown)[1:]
    if kind != "extra_forbidden":
        return f"{key}: {message.removeprefix('Value error, ')}".removeprefix(": ")
    near = get_close_matches(str(location[-1]), _keys_at(location[:-1]), n=1)
    return f"{key} is not a setting" + (f" (did you mean {near[0]}?)" if near else "")


def _keys_at(location: tuple[int | str, ...]) -> list[str]:
    section: Any = Settings
    for part in location:
        is_field = isinstance(part, str) and part in getattr(section, "model_fields", ())
        section = (
            section.model_fields[part].annotation if is_field else (*get_args(section), None)[0]
        )
    return list(section.model_fields) if section and issubclass(section, BaseModel) else []
