"""A command line: which program it runs, and so what of the repository it needs."""

import re

from opora.queries.audit.checks.places import original_ruling, path_ruling
from opora.queries.audit.checks.programs import own_command, own_programs
from opora.queries.audit.checks.tasks import RUNNERS, TASK_NAME, runner_ruling, task_ruling
from opora.queries.audit.claims import Ruling
from opora.queries.audit.codebase import Codebase, remembered
from opora.queries.audit.cues import known
from opora.queries.audit.reading import Answer, suffix_of
from opora.queries.audit.statements import Statement

_WRAPPER = re.compile(
    r"^(?:\$ |[A-Z_][A-Z\d_]*=\S* |sudo |(?:poetry|uv|pipenv) run "
    r"|bundle exec |php (?!-)|docker(?:[ -]compose)? (?:exec|run(?= --rm)) (?:-\S+ )*\S+ )+"
)


def command(said: Statement, answer: Answer, code: Codebase) -> Ruling | None:
    text = said.subject.term.value
    if said.noun == "command":
        return _name_of_script(code, text)
    if text.startswith("-"):
        ruling = own_command(code, text.split())
        if ruling is None:
            return None
        # By itself a flag may be any program's, unless the answer speaks of no other.
        others = (m for m in answer.mentions if m.term.form == "command" and m.text[0] != "-")
        has_programs = (
            own_programs(code) or code.folder("management/commands") or code.named("main.go")
        )
        is_own = has_programs and not any(_is_foreign(code, m.text) for m in others)
        return ruling if is_own or not ruling.is_false else None
    rulings = [_ruling(code, part.strip()) for part in re.split(r"&&|\|\|?|;| #.*", text)]
    return max(filter(None, rulings), key=lambda ruling: ruling.is_false, default=None)


def _is_foreign(code: Codebase, text: str) -> bool:
    ruling = _ruling(code, text)
    return ruling is None or ruling.status == "external"


@remembered
def _ruling(code: Codebase, line: str) -> Ruling | None:
    program, *arguments = _WRAPPER.sub("", line).split() or [""]
    name, first = program.rpartition("/")[2], arguments[0] if arguments else ""
    if name in RUNNERS:
        return runner_ruling(code, name, arguments)
    if program == "cp" and len(arguments) == 2 and re.search(r"\.env\.|example|sample", first):
        return original_ruling(code, first.removeprefix("./"))
    if program.startswith("python") and first == "-m" and arguments[1:]:
        return _module(code, arguments[1].replace(".", "/"), arguments[2:])
    if re.fullmatch(r"python[\d.]*|node|bash|sh", program) and suffix_of(first):
        return _script(code, first, arguments[1:])
    if (program, first) == ("go", "run") and arguments[1:]:
        return _go_run(code, arguments[1], arguments[2:])
    if suffix_of(program):
        is_on_the_path = program == name and not code.named(name)  # and so some tool's
        return None if is_on_the_path else _script(code, program, arguments)
    if name == "flask" or name in own_programs(code):
        return own_command(code, arguments)
    is_a_file = "/" in program and name not in known("launchers") and TASK_NAME.fullmatch(first)
    return _executable(code, program, first) if is_a_file else None


def _script(code: Codebase, path: str, arguments: list[str]) -> Ruling | None:
    found = path_ruling(code, path.removeprefix("./"))
    if not found or found.status != "supported" or not path.endswith((".py", ".go")):
        return found
    return own_command(code, arguments) or found


def _go_run(code: Codebase, target: str, arguments: list[str]) -> Ruling | None:
    if suffix_of(target):
        return _script(code, target, arguments)
    folder = target.removeprefix("./")
    if re.fullmatch(r"\./\w[\w/-]*", target) and not code.folder(folder):
        return path_ruling(code, f"{folder}/")
    return own_command(code, arguments)


def _executable(code: Codebase, path: str, first: str) -> Ruling | None:
    files = code.files_at(path.removeprefix("./"))[:1]
    # Any other first word may be an argument.
    has_subcommands = files and (
        ":" in first or path.endswith(("cli", "ctl")) or code.code_lines(files[0], "esac")
    )
    if has_subcommands and (place := code.in_code(first)):
        return Ruling("supported", "written here", place)
    return task_ruling(code, list(files), first) if has_subcommands else None


def _module(code: Codebase, path: str, arguments: list[str]) -> Ruling | None:
    if code.files_at(f"{path}/__main__.py"):
        return own_command(code, arguments)
    is_own = "/" in path and f"{path.partition('/')[0]}/__init__.py" in code.paths
    return path_ruling(code, f"{path}.py") if is_own and not code.folder(path) else None


def _name_of_script(code: Codebase, name: str) -> Ruling | None:
    if not TASK_NAME.fullmatch(name) or name in known("programs") | known("framework_commands"):
        return None
    if place := code.in_text(name) or code.in_any_spelling(name):
        return Ruling("supported", "written here", place)
    return Ruling("invented", f"{name} is nowhere in the code")
