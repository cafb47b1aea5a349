"""The code that a manifest names, by `module:function` or in a shell command."""

import posixpath
import re

from opora.layers.code.c3_entrypoints.evaluation import attributes
from opora.layers.code.c3_entrypoints.evaluation.codebase import Codebase
from opora.layers.code.c3_entrypoints.evaluation.evaluator import Reading
from opora.layers.code.c3_entrypoints.evaluation.values import Activation, Function, Value
from opora.layers.code.c3_entrypoints.graph import Handler
from opora.layers.syntax.expressions import Name
from opora.layers.syntax.languages.python.modules import locate

_INTERPRETER = re.compile(
    r"python[\d.]*|(?:ts-|babel-)?node(?:mon|-dev)?|tsx|bun|deno|streamlit|pm2"
)
_SEPARATORS = ("&&", "||", ";")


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
        near = posixpath.normpath(posixpath.join(posixpath.dirname(manifest), word))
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
