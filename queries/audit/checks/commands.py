"""Commands that run a repository's own scripts, targets and programs."""

import re
from collections.abc import Collection

from opora.queries.audit.checks.places import original_ruling, path_ruling
from opora.queries.audit.claims import Place, Ruling
from opora.queries.audit.codebase import Codebase, remembered
from opora.queries.audit.cues import known
from opora.queries.audit.reading import Answer, suffix_of
from opora.queries.audit.statements import Statement

_WORD = re.compile(r"[a-z][\w:-]*")
_TASK_FILES = {
    "just": ["justfile", ".justfile"],
    "task": ["Taskfile.yml", "Taskfile.yaml"],
    "gulp": ["gulpfile.js", "gulpfile.mjs", "gulpfile.ts"],
}
_WRAPPER = re.compile(
    r"^(?:\$ |[A-Z_][A-Z\d_]*=\S* |sudo |(?:poetry|uv|pipenv) run "
    r"|bundle exec |php (?!-)|docker(?:[ -]compose)? exec (?:-\S+ )*\S+ )+"
)


def command(said: Statement, answer: Answer, code: Codebase) -> Ruling | None:
    text = said.subject.term.value
    if said.noun == "command":
        return _name_of_script(code, text)
    if text.startswith("-"):
        ruling = _own_command(code, text.split())
        if ruling is None:
            return None
        # By itself a flag may be any program's, unless the answer speaks of no other.
        others = (m for m in answer.mentions if m.term.form == "command" and m.text[0] != "-")
        is_own = _own_programs(code) and not any(_is_foreign(code, m.text) for m in others)
        return ruling if is_own or not ruling.is_false else None
    rulings = [_ruling(code, part.strip()) for part in re.split(r"&&|\|\|?|;| #.*", text)]
    return max(filter(None, rulings), key=lambda ruling: ruling.is_false, default=None)


def _is_foreign(code: Codebase, text: str) -> bool:
    ruling = _ruling(code, text)
    return ruling is None or ruling.status == "external"


@remembered
def _ruling(code: Codebase, line: str) -> Ruling | None:
    program, *arguments = _WRAPPER.sub("", line).split() or [""]
    first = arguments[0] if arguments else ""
    if program in ("npm", "yarn", "pnpm", "bun"):
        return _package_script(code, program, arguments)
    if program == "cp" and len(arguments) == 2 and re.search(r"\.env\.|example|sample", first):
        return original_ruling(code, first.removeprefix("./"))
    if program == "make" and _WORD.fullmatch(first):
        return _listed(code, "Makefile", rf"(?m)^(?:[\w.-]+ +)*{first}(?: [\w .-]*)?:", first)
    if program in _TASK_FILES and _WORD.fullmatch(first):
        files = [file for name in _TASK_FILES[program] for file in code.named(name)]
        return _task(code, files, first) if files else None
    return _program(code, program, arguments)


def _task(code: Codebase, files: list[int], name: str) -> Ruling:
    """A task may be written as its namespace and, below that, its own name."""
    if place := code.first_with(name, files):
        return Ruling("supported", "written here", place)
    if all(code.first_with(piece, files) for piece in name.split(":")):
        return Ruling("unchecked", "its parts are here", Place(code.path(files[0])))
    return Ruling("invented", f"there is no task {name}", Place(code.path(files[0])))


def _program(code: Codebase, program: str, arguments: list[str]) -> Ruling | None:
    first = arguments[0] if arguments else ""
    if program.startswith("python") and first == "-m" and len(arguments) > 1:
        return _module(code, arguments[1].replace(".", "/"), arguments[2:])
    if re.fullmatch(r"python[\d.]*|node|bash|sh", program) and suffix_of(first):
        program, *arguments = arguments
    elif (program, first) == ("go", "run") and len(arguments) > 1:
        _, program, *arguments = arguments
        if not suffix_of(program):
            folder = program.removeprefix("./")
            if re.fullmatch(r"\./\w[\w/-]*", program) and not code.folder(folder):
                return path_ruling(code, f"{folder}/")
            return _own_command(code, arguments)
    name = program.rpartition("/")[2]
    if name == "mvn" and not code.named("pom.xml"):
        return Ruling("invented", "there is no pom.xml")
    if name in ("gradlew", "mvnw"):
        return path_ruling(code, name)
    if suffix_of(program):
        found = path_ruling(code, program.removeprefix("./"))
        if not found or found.status != "supported" or not name.endswith((".py", ".go")):
            return found
        return _own_command(code, arguments) or found
    if name == "flask" or name in _own_programs(code):
        return _own_command(code, arguments)
    if "/" not in program or name in known("launchers") or not _WORD.fullmatch(first):
        return None
    files = code.files_at(program.removeprefix("./"))[:1]
    # Any other first word may be an argument.
    has_subcommands = files and (
        ":" in first or name.endswith(("cli", "ctl")) or code.code_lines(files[0], "esac")
    )
    if has_subcommands and (place := code.in_code(first)):
        return Ruling("supported", "written here", place)
    return _task(code, list(files), first) if has_subcommands else None


def _module(code: Codebase, path: str, arguments: list[str]) -> Ruling | None:
    if code.files_at(f"{path}/__main__.py"):
        return _own_command(code, arguments)
    is_own = "/" in path and f"{path.partition('/')[0]}/__init__.py" in code.paths
    return path_ruling(code, f"{path}.py") if is_own and not code.folder(path) else None


def _package_script(code: Codebase, program: str, arguments: list[str]) -> Ruling | None:
    is_run = arguments[:1] == ["run"]
    script = "".join(arguments[is_run : is_run + 1])
    if not _WORD.fullmatch(script):
        return None
    if not is_run and (program == "npm" or script in known("package_commands")):
        return None
    # Without `run`, it may also be the program of a dependency.
    key = rf'"{script}" *:' if program == "npm" else rf'["/]{script}" *:'
    return _listed(code, "package.json", key, script)


def _listed(code: Codebase, file_name: str, pattern: str, name: str) -> Ruling:
    files = code.named(file_name)
    if place := next(code.matches(re.compile(pattern), files), None):
        return Ruling("supported", f"{file_name} has {name}", place)
    if not files:
        return Ruling("invented", f"there is no {file_name}")
    if file_name == "Makefile" and any(
        re.search(r"(?m)^-?include (?!\S*env)|^%:.*\n\t@?[^@:\s]", code.text(f)) for f in files[:1]
    ):
        return Ruling("unchecked", "the Makefile takes targets from elsewhere")
    return Ruling("invented", f"{file_name} has no {name}", Place(code.path(files[0])))


def _name_of_script(code: Codebase, name: str) -> Ruling | None:
    if not _WORD.fullmatch(name) or name in known("programs") | known("framework_commands"):
        return None
    if place := code.in_text(name) or code.in_any_spelling(name):
        return Ruling("supported", "written here", place)
    return Ruling("invented", f"{name} is nowhere in the code")


@remembered
def _own_programs(code: Codebase) -> frozenset[str]:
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


def _own_command(code: Codebase, arguments: list[str]) -> Ruling | None:
    """Its first word, which is taken for a subcommand, and its long flags."""
    first = arguments[0] if arguments else ""
    if first in known("framework_commands") and not {"flask", "django"}.isdisjoint(code.libraries):
        return Ruling("external", "the framework's own command")
    rulings = [
        _flag(code, word) for word in arguments if re.match(r"--[a-z]|-[a-z][a-z-]{4}", word)
    ]
    if _WORD.fullmatch(first):
        rulings.insert(0, _subcommand(code, first))
        # Any other word there may be an argument.
        second = "".join(arguments[1:2])
        is_a_verb = second.partition("-")[0] in known("verbs")
        if _WORD.fullmatch(second) and (group := _file_of_group(code, first)):
            rulings.insert(1, _subcommand(code, second, group))
        elif is_a_verb or (_WORD.fullmatch(second) and _is_a_group(code, first)):
            rulings.insert(1, _subcommand(code, second))
    return max(rulings, key=lambda ruling: ruling.is_false, default=None)


def _is_a_group(code: Codebase, name: str) -> bool:
    return any(own.kind == "cli" and name in own.route.split()[1:-1] for own in code.routes.records)


def _file_of_group(code: Codebase, name: str) -> list[int]:
    """A file that is named after a command and has verbs in quotes declares its subcommands."""
    return [
        file
        for folder in ("cmd", "cli", "commands")
        for file in code.with_any_suffix(f"{folder}/{name}")
        if len(known("verbs").intersection(re.findall(r'"(\w+)"', code.code_text(file)))) > 1
    ]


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
    if name in ("help", "version") or "." in name:
        return Ruling("external", "any program's flag")
    return Ruling("invented", f"there is no flag {flag}")
