"""The manual names every command, view and setting; its examples work; its links lead somewhere."""

import re
import shlex
from argparse import _SubParsersAction
from pathlib import Path
from typing import get_args

import pytest
from pydantic import BaseModel

from opora.flows.cli.main import COMMANDS, build_parser
from opora.flows.settings import Settings, load_settings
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
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)", prose):
        headings = re.findall(r"(?m)^#+ (.*)", (page.parent / (target or page)).read_text("utf-8"))
        assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def blocks(language):
    return [
        block
        for page in [*PAGES, *sorted((ROOT / "docs/internals").glob("*.md"))]
        for block in re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)
    ]


def test_every_query_runs(sample_warehouse):
    assert len(blocks("sql")) > 4
    with open_warehouse(sample_warehouse.db) as db:
        for query in blocks("sql"):
            db.execute(query).fetchall()


def test_every_example_of_settings_is_valid(tmp_path):
    assert len(blocks("toml")) > 10
    for example in blocks("toml"):
        (tmp_path / "opora.toml").write_text(example, "utf-8")
        load_settings(tmp_path / "opora.toml")


def test_every_command_line_is_accepted():
    parser = build_parser(COMMANDS)
    lines = re.findall(r"^ *(?:uv run |cat \S+ \| )?opora ([a-z][^>\n]*)", MANUAL, re.MULTILINE)
    assert len(lines) > 30
    for line in lines:
        assert parser.parse_args(shlex.split(line, comments=True)).command


def test_the_columns_that_it_lists_are_those_of_the_views(sample_warehouse):
    page = (ROOT / "docs/tables.md").read_text("utf-8")
    listed = dict(re.findall(r"^\| `(\w+)` \|[^|\n]+\|([^|\n]+)\|$", page, re.MULTILINE))
    assert len(listed) > 20
    with open_warehouse(sample_warehouse.db) as db:
        for view, text in listed.items():
            plain = re.sub(r"\(.*?\)|[\[\]]|(?:From the log|The \w+):", "", text)
            columns = set(db.sql(f"FROM {view}").columns)
            assert set(re.findall(r"\w+", plain)) | {"repo", "run"} == columns | {"repo", "run"}, (
                view
            )
