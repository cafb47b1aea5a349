"""Ways in that no framework registers: console scripts, and package and container commands."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import partial

from opora.layers.code.c3_entrypoints import manifests
from opora.layers.code.c3_entrypoints.evaluation import attributes
from opora.layers.code.c3_entrypoints.evaluation.choices import Choices, each_reading
from opora.layers.code.c3_entrypoints.evaluation.codebase import Codebase
from opora.layers.code.c3_entrypoints.evaluation.evaluator import Reading
from opora.layers.code.c3_entrypoints.evaluation.values import (
    Activation,
    Function,
    Invocation,
    Made,
    Value,
)
from opora.layers.code.c3_entrypoints.framework import Framework
from opora.layers.code.c3_entrypoints.graph import (
    ROOT,
    Finding,
    Handler,
    Mount,
    Node,
    Place,
    standalone,
)
from opora.layers.code.c3_entrypoints.handlers import handler_in
from opora.layers.code.c3_entrypoints.site import Site
from opora.layers.core import faults
from opora.layers.semantics.definitions import Definition
from opora.layers.syntax.expressions import Attribute, Name, last_name
from opora.layers.syntax.languages.python.modules import locate
from opora.layers.syntax.paths import joined
from opora.layers.syntax.registry import is_test_path

_CONSOLE_SCRIPTS = {
    "pyproject.toml": manifests.pyproject_scripts,
    "setup.cfg": manifests.setup_cfg_scripts,
    "setup.py": manifests.setup_py_scripts,
}
_DOCKERFILE = re.compile(r"(?i)(?:docker|container)file(?:\.[\w.-]+)?|.+\.dockerfile")
# A script's function may leave it to others to run the command line.
MAX_FUNCTIONS_SEARCHED = 12
_INTERPRETER = re.compile(
    r"python[\d.]*|(?:ts-|babel-)?node(?:mon|-dev)?|tsx|bun|deno|streamlit|pm2"
)
_SEPARATORS = ("&&", "||", ";")


def programs(code: Codebase, frameworks: Sequence[Framework]) -> Iterator[Finding]:
    command_lines = [each for each in frameworks if each.kind == "cli"]
    for path in sorted(code.project.languages):
        name = path.rpartition("/")[2]
        is_dockerfile = "file" in name.lower() and _DOCKERFILE.fullmatch(name)
        if is_dockerfile or name == "package.json" or name in _CONSOLE_SCRIPTS:
            with faults.confined(path, faults.ENTRYPOINTS_NOT_READ):
                yield from _declared_in(code, command_lines, path)


def _declared_in(
    code: Codebase, command_lines: Sequence[Framework], path: str
) -> Iterator[Finding]:
    name, text = path.rpartition("/")[2], code.project.files.read(path)
    if scripts_in := _CONSOLE_SCRIPTS.get(name):
        for script in scripts_in(text):
            yield from _console_script(code, command_lines, path, script)
    elif name == "package.json":
        yield from _commands(code, path, manifests.package_scripts(text), "script", "npm")
    else:
        yield from _commands(code, path, manifests.dockerfile_commands(text), "container", "docker")


def _console_script(
    code: Codebase, frameworks: Sequence[Framework], path: str, script: manifests.Declared
) -> Iterator[Finding]:
    target = python_target(code, path, script.target)
    handler = handler_in(Reading.first(code), target)
    yield standalone(script.name, handler, "script", "console_scripts", Place(path, script.line))
    for node in _command_lines_run(code, frameworks, target) if frameworks else ():
        yield Mount(ROOT, node, script.name, replaces=True, in_test=is_test_path(path))


def _command_lines_run(
    code: Codebase, frameworks: Sequence[Framework], target: Value
) -> list[Node]:
    """The command line that a script's target is, or else the first that it leads to running."""
    reading = Reading.first(code)
    if type(target) is not Function:
        call = target.call if type(target) is Made else None
        return _nodes(reading, frameworks, call, target) if call else []
    functions = [target.definition]
    found = _nodes(reading, frameworks, Invocation(Activation(target.definition), 0), target)
    for function in functions:
        for position in range(len(function.scope.calls)):
            call = Invocation(Activation(function), position)
            for each in each_reading(partial(_run_by, code, frameworks, call)):
                if isinstance(each, Node):
                    found.append(each)
                elif each not in functions and len(functions) < MAX_FUNCTIONS_SEARCHED:
                    functions.append(each)
        # Any decorated function might be a command, so only an object settles the search.
        if any(node.prefix is not None for node in found):
            break
    return found


def _run_by(
    code: Codebase, frameworks: Sequence[Framework], call: Invocation, choices: Choices
) -> Iterator[Node | Definition]:
    """The command lines that a call runs, or the function that it calls."""
    reading = Reading(code, choices)
    written = call.written.callee
    runs = [each for each in frameworks if last_name(written) in each.runners.split()]
    if runs and type(written) is Attribute:
        yield from _nodes(reading, runs, call, reading.evaluate(call.caller, written.of))
    callee = reading.evaluate(call.caller, written)
    yield from _nodes(reading, frameworks, call, callee)
    if type(callee) is Function:
        yield callee.definition


def _nodes(
    reading: Reading, frameworks: Sequence[Framework], call: Invocation, value: Value
) -> list[Node]:
    return [node for each in frameworks if (node := Site(reading, each, call).node(value))]


def _commands(
    code: Codebase, path: str, commands: Iterator[manifests.Declared], kind: str, source: str
) -> Iterator[Finding]:
    for command in commands:
        handler = started_by(code, path, command.target)
        yield standalone(command.name, handler, kind, source, Place(path, command.line))


def python_target(code: Codebase, manifest: str, reference: str) -> Value:
    """What `module:name` stands for. Of several such modules, the nearest to the manifest."""
    module, _, names = reference.partition(":")
    stem = module.replace(".", "/")
    paths = [p for tail in (".py", "/__init__.py") for p in code.project.files.ending(stem + tail)]
    folder = posixpath.dirname(manifest)
    paths.sort(key=lambda path: (not path.startswith(folder), len(path)))
    if not paths and (mapped := locate(code.project.files, manifest, module)):
        paths = list(mapped.paths)
    file = code.project.load(paths[0]) if paths else None
    if not file:
        return None
    if not names:
        return Function(file.module)
    reading = Reading.first(code)
    first, *others = names.split(".")
    value = reading.evaluate(Activation(file.module), Name(first, 0))
    for name in others:
        value = attributes.attribute(reading, value, name)
    return value


def started_by(code: Codebase, manifest: str, command: str) -> Handler | None:
    """The module or function that a command line names: `node src/app.js`, `uvicorn shop:app`."""
    words = [word.strip("\"'()") for word in command.split()]
    for position, word in enumerate(words):
        before = words[position - 1] if position else ""
        near = joined(posixpath.dirname(manifest), word)
        paths = (near, posixpath.normpath(word), f"{near}.js", f"{near}.ts")
        is_run = _is_run(words[:position])
        if is_run and (file := next(filter(None, map(code.project.load, paths)), None)):
            return Handler(file.module)
        references = [f"{word}.__main__", word] if before == "-m" else []
        if re.fullmatch(r"[A-Za-z_][\w.]*:[A-Za-z_]\w*", word):
            references = [word, word.partition(":")[0]]
        for reference in references:
            if type(target := python_target(code, manifest, reference)) is Function:
                return Handler(target.definition)
    return None


def _is_run(before: list[str]) -> bool:
    """Whether a file after these words is the program, and not something to lint or to preload."""
    if before and before[-1] in ("-r", "--require", "--import", "--watch"):
        return False
    for word in reversed(before):
        if word in _SEPARATORS:
            break
        if _INTERPRETER.fullmatch(posixpath.basename(word)):
            return True
    return not before or before[-1] in _SEPARATORS
