"""The scripts, targets and tasks that a repository gives to npm, make, Gradle and the like."""

import re

from opora.layers.core.words import split_identifier
from opora.queries.audit.checks.places import path_ruling
from opora.queries.audit.claims import Place, Ruling
from opora.queries.audit.codebase import Codebase
from opora.queries.audit.cues import known

TASK_NAME = re.compile(r"[a-z][\w:-]*")
_TASK_FILES = {
    "just": ["justfile", ".justfile"],
    "task": ["Taskfile.yml", "Taskfile.yaml"],
    "gulp": ["gulpfile.js", "gulpfile.mjs", "gulpfile.ts"],
}
RUNNERS = ("npm", "yarn", "pnpm", "bun", "make", "mvn", "mvnw", "gradlew", *_TASK_FILES)


def runner_ruling(code: Codebase, runner: str, arguments: list[str]) -> Ruling | None:
    first = arguments[0] if arguments else ""
    if runner in ("npm", "yarn", "pnpm", "bun"):
        return _package_script(code, runner, arguments)
    if runner == "mvn":
        return None if code.named("pom.xml") else Ruling("invented", "there is no pom.xml")
    if runner in ("gradlew", "mvnw"):
        is_missing = runner == "gradlew" and code.named(runner) and _is_no_gradle_task(code, first)
        return (
            Ruling("invented", f"there is no task {first}")
            if is_missing
            else path_ruling(code, runner)
        )
    if not TASK_NAME.fullmatch(first):
        return None
    if runner == "make":
        return _listed(code, "Makefile", rf"(?m)^(?:[\w.-]+ +)*{first}(?: [\w .-]*)?:", first)
    files = [file for name in _TASK_FILES[runner] for file in code.named(name)]
    return task_ruling(code, files, first) if files else None


def task_ruling(code: Codebase, files: list[int], name: str) -> Ruling:
    """A task may be written as its namespace and, below that, its own name."""
    whole = re.compile(rf"(?<![\w-]){re.escape(name)}(?![\w-])")
    if place := next(code.matches(whole, files), None):
        return Ruling("supported", "written here", place)
    if ":" in name and all(code.first_with(piece, files) for piece in name.split(":")):
        return Ruling("unchecked", "its parts are here", Place(code.path(files[0])))
    return Ruling("invented", f"there is no task {name}", Place(code.path(files[0])))


def _is_no_gradle_task(code: Codebase, task: str) -> bool:
    """A plugin brings tasks that no file names, which start with its name or a usual word."""
    name = task.rpartition(":")[2]
    if not name.isalpha() or code.in_text(name):
        return False
    first = split_identifier(name)[0].lower()
    builds = (code.text(file).lower() for file in code.with_any_suffix("build"))
    return first not in known("gradle_tasks") and not any(first in text for text in builds)


def _package_script(code: Codebase, program: str, arguments: list[str]) -> Ruling | None:
    is_run = arguments[:1] == ["run"]
    script = "".join(arguments[is_run : is_run + 1])
    if not TASK_NAME.fullmatch(script):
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
        re.search(r"(?m)^-?include (?!\S*env)|^%:.*\n.*\$@", code.text(f)) for f in files[:1]
    ):
        return Ruling("unchecked", "the Makefile takes targets from elsewhere")
    return Ruling("invented", f"{file_name} has no {name}", Place(code.path(files[0])))
