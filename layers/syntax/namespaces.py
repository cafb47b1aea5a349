"""For languages whose files declare their namespace.

C# and Kotlin `offer` each name under its namespace, and the linker finds it wherever the file
is. PHP's autoloading ties a namespace to its folder, which `locate` finds.
"""

import re
from collections.abc import Sequence
from posixpath import dirname

from opora.layers.syntax.expressions import Expr, Imported, Text
from opora.layers.syntax.facts import IN_NAMESPACE, Binding
from opora.layers.syntax.language import Files, Namespace
from opora.layers.syntax.paths import nearest_first
from opora.layers.syntax.walker import Walker

_DECLARED = re.compile(r"(?m)^[ \t]*(?:<\?php\s+)?namespace[ \t]+([\w.\\]+)")
# A project's root namespace is often in a folder that is not named after it.
_ROOTS = ("src", "lib", "app", "tests")
# The namespace of what `global using` brings into every file of a project.
EVERY_FILE = "<global>"
_PRESENT = "<namespace>"


def see(walker: Walker, namespace: str, line: int) -> None:
    """Bring a namespace's names into the file, as declaring it does, without an import."""
    walker.bind_also("*", Imported(namespace, "*"), line)


def enter(walker: Walker, namespace: str, line: int, sees: bool = True) -> None:
    """What the file offers from here on is in this namespace."""
    walker.scopes[0].bindings[_PRESENT] = [Binding(Text(namespace), None, 0, line, visible=False)]
    if sees:
        see(walker, namespace, line)
        offer(walker, "", None, line)


def present(walker: Walker) -> str:
    entered = walker.scopes[0].bindings.get(_PRESENT)
    return entered[0].value.value if entered and type(entered[0].value) is Text else ""


def offer(walker: Walker, name: str, value: Expr, line: int, namespace: str | None = None) -> None:
    """Make a name visible to other files, under the present namespace unless another is given.

    A value of None stands for the module's variable of that name, and the name "" for the
    namespace itself.
    """
    key = key_of(present(walker) if namespace is None else namespace, name)
    walker.scopes[0].bindings.setdefault(key, []).append(Binding(value, None, 0, line))


def offer_extension(walker: Walker, name: str, value: Expr, line: int) -> None:
    offer(walker, extension_key(name), value, line)


def key_of(namespace: str, name: str) -> str:
    return f"{namespace}{IN_NAMESPACE}{name}"


def extension_key(name: str) -> str:
    return f".{name}"


def locate(files: Files, path: str, namespace: str) -> Namespace:
    """A library's namespace has no files here, and no name is guessed to come from it."""
    found = files.remember(_files_of, namespace, _suffix(path))
    return Namespace(namespace, nearest_first(path, found))


def in_same_folder(files: Files, path: str) -> Sequence[str]:
    return _sources(files, dirname(path), _suffix(path))


def _files_of(files: Files, namespace: str, suffix: str) -> list[str]:
    """A folder counts if its name fits, and its first file declares that namespace."""
    parts = namespace.split(".")
    tails = (".".join(parts[start:]) for start in range(len(parts)))
    names = dict.fromkeys((*tails, parts[-1].lower(), *_ROOTS))
    folders = (folder for name in names for folder in files.folders_named(name))
    return [
        path
        for folder in folders
        if files.remember(_declared_in, folder, suffix) == namespace
        for path in _sources(files, folder, suffix)
    ]


def _declared_in(files: Files, folder: str, suffix: str) -> str | None:
    found = (_DECLARED.search(files.read(path)) for path in _sources(files, folder, suffix)[:3])
    return next((each[1].replace("\\", ".") for each in found if each), None)


def _sources(files: Files, folder: str, suffix: str) -> list[str]:
    return [path for path in files.sources_in(folder) if _suffix(path) == suffix]


def _suffix(path: str) -> str:
    return path.rpartition(".")[2]
