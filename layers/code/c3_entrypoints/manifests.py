"""The commands that packaging and container files declare. One that is malformed declares none."""

import json
import re
import tomllib
from collections.abc import Iterator
from typing import NamedTuple

from opora.layers.syntax.config_files import parsed, parsed_ini, table_at


class Declared(NamedTuple):
    name: str
    target: str  # `module:function` for a console script, and otherwise a command line
    line: int


_SCRIPT = re.compile(r"\s*([\w.+-]+)\s*=\s*([\w.]+(?:\s*:\s*[\w.]+)?)")
_SCRIPT_IN_CODE = re.compile(r"(?<![\w.+-])([\w.+-]+) *= *([\w.]+:[\w.]+)")
_SCRIPT_GROUPS = ("console_scripts", "gui_scripts")
_SCRIPT_TABLES = (
    "project.scripts",
    "project.gui-scripts",
    "project.entry-points.console_scripts",
    "tool.poetry.scripts",
    "tool.poetry.plugins.console_scripts",
    "tool.flit.scripts",
)
_INSTRUCTION = re.compile(r"(?im)^[ \t]*(FROM|ENTRYPOINT|CMD)[ \t]+((?:.*\\\n)*.*)")


def pyproject_scripts(text: str) -> Iterator[Declared]:
    document = parsed(tomllib.loads, text)
    for table in _SCRIPT_TABLES:
        for name, target in table_at(document, table).items():
            if isinstance(target, dict):
                target = target.get("callable") or target.get("reference")
            if isinstance(target, str):
                reference = target.partition("[")[0].replace(" ", "")
                yield Declared(name, reference, _line(text, name, target))


def setup_cfg_scripts(text: str) -> Iterator[Declared]:
    parser = parsed_ini(text)
    for section in ("options.entry_points", "entry_points"):
        for group in _SCRIPT_GROUPS:
            for line in parser.get(section, group, fallback="").splitlines():
                if found := _SCRIPT.match(line):
                    yield Declared(found[1], found[2].replace(" ", ""), _line(text, line.strip()))


def setup_py_scripts(text: str) -> Iterator[Declared]:
    """Each `name = module:function` between the name of a group of scripts and the next bracket."""
    for group in re.finditer(
        r"(?:console|gui)_scripts[\]\"':=\s]*[\[(]?((?:[^\[\])]|\[\w+\]['\"])*)", text
    ):
        for found in _SCRIPT_IN_CODE.finditer(text, *group.span(1)):
            yield Declared(found[1], found[2], text.count("\n", 0, found.start(1)) + 1)


def package_scripts(text: str) -> Iterator[Declared]:
    """The `scripts` of a package.json as they are run, and its `bin` programs."""
    document = parsed(json.loads, text)
    for name, command in table_at(document, "scripts").items():
        if isinstance(command, str):
            yield Declared(f"npm run {name}", command, _line(text, f'"{name}"', after='"scripts"'))
    programs = table_at(document, "bin")
    if isinstance(document.get("bin"), str) and isinstance(document.get("name"), str):
        programs = {document["name"].rpartition("/")[2]: document["bin"]}
    for name, file in programs.items():
        if isinstance(file, str):
            yield Declared(name, file, _line(text, file, after='"bin"'))


def dockerfile_commands(text: str) -> Iterator[Declared]:
    """What each stage runs: its last ENTRYPOINT followed by its last CMD."""
    stages: list[dict[str, tuple[str, int]]] = [{}]
    for found in _INSTRUCTION.finditer(text):
        instruction = found[1].upper()
        if instruction == "FROM":
            stages.append({})
        elif not text[: found.start()].rstrip(" \t").endswith("\\\n"):  # as in HEALTHCHECK ... CMD
            line = text.count("\n", 0, found.start(1)) + 1
            stages[-1][instruction] = _command_line(found[2]), line
    for stage in stages:
        parts = [stage[each] for each in ("ENTRYPOINT", "CMD") if each in stage]
        if command := " ".join(words for words, _ in parts).strip():
            yield Declared(command, command, parts[0][1])


def _command_line(written: str) -> str:
    written = written.replace("\\\n", " ")
    words = parsed(json.loads, f'{{"words": {written}}}').get("words")
    return " ".join(map(str, words) if isinstance(words, list) else written.split())


def _line(text: str, *parts: str, after: str = "") -> int:
    """The first line that has all the parts."""
    first = text.count("\n", 0, max(text.find(after), 0))
    lines = enumerate(text.split("\n")[first:], first + 1)
    return next((number for number, line in lines if all(p in line for p in parts)), 1)
