"""The subcommands and flags of the programs that a repository builds."""

import re
from collections.abc import Collection

from opora.queries.audit.checks.tasks import TASK_NAME
from opora.queries.audit.claims import Place, Ruling
from opora.queries.audit.codebase import Codebase, remembered
from opora.queries.audit.cues import known

_COMMON_VERBS = ("list", "create", "delete", "get", "set", "add", "remove")
_DECLARED = re.compile(r"&?(?:cobra|cli)\.Command\b|\bUse: +\"|\bAction: ")


@remembered
def own_programs(code: Codebase) -> frozenset[str]:
    commands = (own.route for own in code.routes.records if own.kind in ("cli", "script"))
    modules = (
        re.search(r"module \S+?([\w-]+)(?:/v\d+)?\n", code.text(f)) for f in code.named("go.mod")
    )
    names = {route.partition(" ")[0] for route in commands} | {m[1] for m in modules if m}
    packages = (code.path(file).split("/")[-2:][0] for file in code.named("__main__.py"))
    built = (
        re.search(r"(?:^|/)cmd/([\w-]+)/main\.go$", code.path(f)) for f in code.named("main.go")
    )
    return frozenset({*names, *packages, *(own[1] for own in built if own)} - known("programs"))


def own_command(code: Codebase, arguments: list[str]) -> Ruling | None:
    """Its first word, which is taken for a subcommand, and its long flags."""
    first = arguments[0] if arguments else ""
    if first in known("framework_commands") and not {"flask", "django"}.isdisjoint(code.libraries):
        return Ruling("external", "the framework's own command")
    rulings = [
        _flag(code, word) for word in arguments if re.match(r"--[a-z]|-[a-z][a-z-]{4}", word)
    ]
    if TASK_NAME.fullmatch(first):
        rulings.insert(0, _subcommand(code, first))
        # Any other word there may be an argument.
        second = "".join(arguments[1:2])
        is_a_verb = second.partition("-")[0] in known("verbs")
        if TASK_NAME.fullmatch(second) and (group := _files_of_group(code, first)):
            # A common verb may be a constant that several groups share.
            rulings.insert(1, _subcommand(code, second, () if second in _COMMON_VERBS else group))
        elif is_a_verb or (TASK_NAME.fullmatch(second) and _is_a_group(code, first)):
            rulings.insert(1, _subcommand(code, second))
    return max(rulings, key=lambda ruling: ruling.is_false, default=None)


def _is_a_group(code: Codebase, name: str) -> bool:
    return any(own.kind == "cli" and name in own.route.split()[1:-1] for own in code.routes.records)


@remembered
def _files_of_group(code: Codebase, name: str) -> tuple[int, ...]:
    """The files that are named after a command have its subcommands, if they declare several."""
    files = [file for file in code.sources_with(name) if f"/{name}" in f"/{code.path(file)}"]
    declared = sum(len(_DECLARED.findall(code.code_text(file))) for file in files)
    return tuple(files) if declared > 2 else ()


def _subcommand(code: Codebase, name: str, group: Collection[int] = ()) -> Ruling:
    for own in code.routes.records:
        if own.kind == "cli" and name in own.route.split():
            return Ruling("supported", own.route, Place(code.path(own.file), own.line))
    if files := code.files_at(f"commands/{name}.py"):
        return Ruling("supported", "the command's module", Place(code.path(files[0])))
    defined = [own for own in code.defined(name.replace("-", "_")) if own.kind == "function"]
    declaring = group or {own.file for own in code.routes.records if own.kind == "cli"}
    if defined and not declaring:
        return Ruling("supported", "the command's function", code.place(defined[0]))
    if place := _quoted(code, name, declaring):
        return Ruling("supported", "written in the code", place)
    # A library may bring commands of its own, which the code only runs or names it for.
    if not group and (place := code.in_text(f"manage.py {name}")):
        return Ruling("supported", "run here", place)
    if "_" in name and name.partition("_")[0] in code.libraries:
        return Ruling("external", "a library's command")
    return Ruling("invented", f"there is no command {name}")


def _quoted(code: Codebase, word: str, within: Collection[int] = ()) -> Place | None:
    """Where a string is the word, or it and its arguments; in the given files, if any."""
    pattern = re.compile(rf"[\"'`]{re.escape(word)}(?:[\"'`]| [^a-z])")
    files = code.sources_with(word)
    return next(code.matches(pattern, (f for f in files if f in within or not within)), None)


def _flag(code: Codebase, written: str) -> Ruling:
    flag = written.partition("=")[0]
    name = flag.lstrip("-").removeprefix("no-")
    place = code.in_text(flag) or _quoted(code, name)
    # Some libraries make a flag of a parameter's name.
    if not place and not code.libraries.isdisjoint(("typer", "fire", "kong")):
        place = code.in_any_spelling(name.replace("-", "_"))
    if place:
        return Ruling("supported", f"{flag} is written here", place)
    if name in ("help", "version") or ("." in name and "springframework" in code.libraries):
        return Ruling("external", "any program's flag")
    return Ruling("invented", f"there is no flag {flag}")
