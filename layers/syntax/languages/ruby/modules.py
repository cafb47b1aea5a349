"""Which files a `require` or a namespace means."""

import re
from posixpath import basename, dirname

from opora.layers.syntax.language import Files, Namespace
from opora.layers.syntax.paths import joined

_WORD_START = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_LOAD_PATHS = ("", "lib", "test", "spec")


def locate(files: Files, path: str, module: str) -> Namespace | None:
    if module[:1].isupper():
        return _namespace(files, module)
    file = module.removesuffix(".rb") + ".rb"
    if module.startswith("."):
        found = list(filter(files.exists, [joined(dirname(path), file)]))
    else:
        found = [p for p in files.ending(file) if _is_load_path(p.removesuffix(file))]
    # A gem has no files here, and no name is guessed to come from it.
    return Namespace(module, tuple(found[:1]))


def neighbours(files: Files, path: str) -> list[str]:
    return [each for each in files.sources_in(dirname(path)) if each.endswith(".rb")]


def _is_load_path(folder: str) -> bool:
    return basename(folder.rstrip("/")) in _LOAD_PATHS


def _namespace(files: Files, module: str) -> Namespace | None:
    """By convention, `Shop::TaxRules` is in shop/tax_rules.rb and the folder beside it."""
    place = _WORD_START.sub("_", module).lower().replace(".", "/")
    folders = [f for f in files.folders_named(basename(place)) if f"/{f}".endswith(f"/{place}")]
    paths = [*files.ending(f"{place}.rb"), *(p for f in folders for p in files.sources_in(f))]
    return Namespace(module, tuple(paths)) if paths else None
