"""click, typer, cyclopts and argparse."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from opora.layers.code.c3_entrypoints.evaluation import attributes, collections
from opora.layers.code.c3_entrypoints.evaluation.values import (
    Arg,
    Function,
    Made,
    Member,
    Pair,
    Value,
    as_text,
    is_null,
)
from opora.layers.code.c3_entrypoints.framework import Framework, Owner
from opora.layers.code.c3_entrypoints.frameworks.flask import FLASK
from opora.layers.code.c3_entrypoints.graph import Finding, Node
from opora.layers.code.c3_entrypoints.handlers import handler_in
from opora.layers.code.c3_entrypoints.rules import (
    Branch,
    Command,
    Default,
    Mount,
    dashed,
    function_node,
)
from opora.layers.code.c3_entrypoints.site import Site
from opora.layers.semantics.definitions import Definition

_NAME = Arg(0, "name")
_NAME_KEYWORD = Arg(None, "name")
_ALIASES = Arg(None, "alias aliases")
_NAMED = Owner(_NAME, is_root=True, aliases=_ALIASES, may_be_subcommand=True)


def _click_name(function: Definition) -> str:
    return re.sub(r"(?<=.)-(command|cmd|group|grp)$", "", dashed(function))


def _cyclopts_name(function: Definition) -> str:
    return dashed(function).strip("-")


def _click_owner(site: Site, value: Value) -> Node | None:
    if type(value) is Function and value.definition.scope.decorators:
        return function_node(value.definition)
    if type(value) is Member and value.name == "cli" and type(value.of) is Made:
        return _flask_commands(site, value.of)
    is_decorated = type(value) is Made and type(value.maker) is Made  # `click.command()(function)`
    handler = handler_in(site.reading, value) if is_decorated else None
    return function_node(handler.definition) if handler else None


def _flask_commands(site: Site, made: Made) -> Node | None:
    """`app.cli`, or a blueprint's, whose commands come under its name."""
    flask = Site(site.reading, FLASK, site.call)
    if not (node := flask.node(made)):
        return None
    words = ["flask"]
    if not node.is_root and made.call:
        group = site.argument(Arg(None, "cli_group"), made.call)
        if "cli_group" not in made.call.written.keywords or not is_null(group):
            words.append(flask.option(made, Arg(0, "cli_group name")) or "")
    return Node((node.key, "cli"), node.trail, " ".join(words), is_root=True, in_test=node.in_test)


@dataclass(frozen=True)
class NamedCommands:
    """A group with `{name: command}`, or with `{name: "module.command"}` to import on demand."""

    verbs: str = "group"
    on_owner: bool = False

    def read(self, site: Site) -> Iterator[Finding]:
        for keyword in site.call.written.keywords:
            given = site.argument(Arg(None, keyword)) if "commands" in keyword else None
            pair = collections.element(site.reading, given, (site.call, keyword), "items")
            if type(pair) is Pair and (group := site.node(site.target(None))):
                command = pair.value
                if isinstance(command, str):
                    command = attributes.named(site.reading, site.call.caller, command)
                if child := site.node(command):
                    yield site.mount(group, child, as_text(pair.key), replaces=True)


_CLICK_GROUPS = "Group MultiCommand CommandCollection AppGroup FlaskGroup DefaultGroup RichGroup"
_CLICK_COMMAND = Command(
    "command group", _NAME, aliases=_ALIASES, default_name=_click_name, makes_node=True
)

CLICK = Framework(
    name="click",
    kind="cli",
    packages=("click", "rich_click", "asyncclick", "cloup", "click_default_group", "flask"),
    owners=dict.fromkeys([*_CLICK_GROUPS.split(), "Command"], _NAMED),
    other_owner=_click_owner,
    runners="main",
    rules=(
        replace(_CLICK_COMMAND, on_owner=False),
        _CLICK_COMMAND,
        Mount("add_command", Arg(0, "cmd"), Arg(1, "name"), replaces=True, aliases=_ALIASES),
        NamedCommands(),
        Mount("Group", Arg(1, "commands"), on_owner=False),
    ),
)

TYPER = Framework(
    name="typer",
    kind="cli",
    packages=("typer",),
    owners={"Typer": Owner(_NAME_KEYWORD, is_root=True, may_be_subcommand=True)},
    rules=(
        Command("command", _NAME, aliases=_ALIASES, default_name=dashed, is_program_if_alone=True),
        Command("run", function=Arg(0, "function"), default_name=dashed, on_owner=False),
        Default("callback", Arg(None, "callback")),
        Mount(
            "add_typer", Arg(0, "typer_instance"), _NAME_KEYWORD, replaces=True, aliases=_ALIASES
        ),
    ),
)

CYCLOPTS = Framework(
    name="cyclopts",
    kind="cli",
    packages=("cyclopts",),
    owners={"App": _NAMED},
    same_owner="meta",
    runners="run_async",
    rules=(
        Command("command", Arg(1, "name"), Arg(0, "obj"), _ALIASES, default_name=_cyclopts_name),
        Default("default", Arg(0, "obj")),
    ),
)

ARGPARSE = Framework(
    name="argparse",
    kind="cli",
    packages=("argparse",),
    owners={"ArgumentParser": Owner(Arg(0, "prog"), is_root=True)},
    runners="parse_args parse_known_args",
    rules=(
        Branch("add_subparsers"),
        Branch("add_parser", _NAME, _ALIASES, is_entrypoint=True),
        Default("set_defaults"),
    ),
)
