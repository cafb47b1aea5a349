"""Reads agents from passports: YAML or JSON, flat or with metadata, spec and status."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from opora.layers.core.errors import InputError
from opora.queries.team.settings import Agent

_SUFFIXES = (".yaml", ".yml", ".json")
_LIST_KEYS = ("agents", "items", "passports", "nodes")
_READY_PHASES = ("ready", "running")
_SHAPE = "A passport needs a role, and a name or a uid; see docs/team.md."


def read_passports(path: Path) -> list[Agent]:
    """The agents of a file, or of every passport file in a folder."""
    files = sorted(f for f in path.iterdir() if f.suffix in _SUFFIXES) if path.is_dir() else [path]
    agents = [
        _agent(passport, f"{file}: passport {number}")
        for file in files
        for number, passport in enumerate(_passports(_documents(file)), 1)
    ]
    if not agents:
        raise InputError("no passports found", _SHAPE, path)
    return agents


def _documents(file: Path) -> list[Any]:
    try:
        content = file.read_bytes()
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", "Check agents_file.", file) from error
    if file.suffix != ".json":
        return _yaml_documents(content, file)
    try:
        return [json.loads(content)]
    except (ValueError, RecursionError) as error:
        raise InputError(f"not valid JSON: {error}", "Mend it and save as UTF-8.", file) from error


def _yaml_documents(content: bytes, file: Path) -> list[Any]:
    import yaml

    try:
        # BaseLoader leaves every value as text: the uid 0123 and the version 1.10 stay as written.
        return list(yaml.load_all(content, Loader=yaml.BaseLoader))
    except (yaml.YAMLError, RecursionError) as error:
        problem = " ".join(str(error).split())
        raise InputError(
            f"not valid YAML: {problem}", "Mend it and save as UTF-8.", file
        ) from error


def _passports(documents: list[Any]) -> Iterator[Any]:
    for document in documents:
        if isinstance(document, dict):
            document = next((document[key] for key in _LIST_KEYS if key in document), document)
        if isinstance(document, list):
            yield from document
        elif document:
            yield document


def _agent(passport: Any, where: str) -> Agent:
    if not isinstance(passport, dict):
        raise InputError("is not a mapping", _SHAPE, where)
    try:
        return Agent.model_validate(_fields(passport))
    except ValidationError as error:
        first = error.errors()[0]
        problem = ": ".join([*map(str, first["loc"][:1]), first["msg"]])
        raise InputError(problem, _SHAPE, where) from error


def _fields(passport: dict[str, Any]) -> dict[str, Any]:
    """Flatten a passport. Other systems write these, so keys that we do not know are ignored."""
    status = _section(passport, "status")
    flat = passport | _section(passport, "spec") | _section(passport, "metadata") | status
    labels = _section(flat, "labels")
    notes = labels | _section(flat, "annotations") | flat
    phase = status.get("phase") if isinstance(passport.get("status"), dict) else flat.get("status")
    fields = {
        "name": _text(flat.get("name")),
        "role": flat.get("role") or labels.get("role"),
        "uid": _text(flat.get("uid")),
        "capabilities": _names(flat.get("capabilities")),
        "available": False if _reports_not_ready(status) else flat.get("available"),
        "load": flat.get("load"),
        "labels": {key: _text(value) for key, value in labels.items()},
        "tools": _names(flat.get("tools")),
        "version": _text(notes.get("version")),
        "status": phase,
        "about": notes.get("about") or notes.get("description"),
        "display_name": notes.get("displayName") or notes.get("display_name"),
    }
    return {key: value for key, value in fields.items() if value not in (None, "", "null", "~")}


def is_ready_phase(phase: str) -> bool:
    return not phase or phase.lower() in _READY_PHASES


def _reports_not_ready(status: dict[str, Any]) -> bool:
    conditions = status.get("conditions")
    return isinstance(conditions, list) and any(
        condition.get("type") == "Ready" and str(condition.get("status")).lower() != "true"
        for condition in conditions
        if isinstance(condition, dict)
    )


def _section(mapping: dict[str, Any], key: str) -> dict[str, Any]:
    section = mapping.get(key)
    return section if isinstance(section, dict) else {}


def _text(value: Any) -> Any:
    return json.dumps(value) if isinstance(value, int | float) else value


def _names(value: Any) -> Any:
    """Capabilities and tools come as names, as objects with a name, or as "a, b"."""
    if isinstance(value, str):
        return value.replace(",", " ").split()
    if isinstance(value, list):
        return [item.get("name") if isinstance(item, dict) else item for item in value]
    return value
