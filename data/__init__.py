"""The sample repository and log, vocabularies, default agents and prompts."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

DATA = Path(__file__).parent


@cache
def read_toml(name: str) -> dict[str, Any]:
    """A bundled file, such as "team/roles". Callers share the result, so none may change it."""
    return tomllib.loads((DATA / f"{name}.toml").read_text("utf-8"))
