"""The manual names every command, view and setting, and its links lead somewhere."""

import re
from argparse import _SubParsersAction
from pathlib import Path
from typing import get_args

import pytest
from pydantic import BaseModel

from opora.flows.cli.main import COMMANDS, build_parser
from opora.flows.settings import Settings
from opora.layers.warehouse.reader import open_warehouse, view_names

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
MANUAL = "\n".join(page.read_text("utf-8") for page in PAGES)


def test_every_command_and_flag_is_documented():
    page = (ROOT / "docs/commands.md").read_text("utf-8")
    (commands,) = (a for a in build_parser(COMMANDS)._actions if isinstance(a, _SubParsersAction))
    for name, command in commands.choices.items():
        assert f"opora {name}" in page
        flags = {flag for action in command._actions for flag in action.option_strings}
        assert {flag for flag in flags - {"-h", "--help"} if flag not in MANUAL} == set()


def test_every_view_is_documented(sample_warehouse):
    page = (ROOT / "docs/tables.md").read_text("utf-8")
    with open_warehouse(sample_warehouse.db) as db:
        assert [name for name in view_names(db) if f"`{name}`" not in page] == []


def setting_names(annotation):
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        for name, field in annotation.model_fields.items():
            yield name
            yield from setting_names(field.annotation)
    for argument in get_args(annotation):
        yield from setting_names(argument)


def test_every_setting_is_documented():
    assert {name for name in setting_names(Settings) if name not in MANUAL} == set()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
