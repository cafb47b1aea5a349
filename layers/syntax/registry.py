"""The languages that Opora knows, and which of them a path is written in."""

import re
from collections.abc import Mapping
from fnmatch import translate
from functools import cache
from importlib import import_module

from opora.layers.core.errors import InputError
from opora.layers.syntax.language import Language, by_name

# Each line is "module:NAME" under opora.layers.syntax.languages.
DECLARATIONS = [
    "python.declaration:PYTHON",
    "notebook.declaration:NOTEBOOK",
    "javascript.declaration:JAVASCRIPT",
    "javascript.declaration:TYPESCRIPT",
    "javascript.declaration:TSX",
    "javascript.declaration:VUE",
    "javascript.declaration:SVELTE",
    "go.declaration:GO",
    "java.declaration:JAVA",
    "bsl.declaration:BSL",
    "rust.declaration:RUST",
    "csharp.declaration:CSHARP",
    "kotlin.declaration:KOTLIN",
    "c.declaration:C",
    "c.declaration:CPP",
    "php.declaration:PHP",
    "ruby.declaration:RUBY",
    "proto:PROTO",
]

# Named in `files`, chunked and searched, but not parsed.
_PLAIN_SUFFIXES = {
    "asciidoc": ".adoc .asciidoc",
    "css": ".css .scss .less",
    "html": ".html .htm",
    "ini": ".ini .cfg",
    "json": ".json",
    "markdown": ".md .markdown .mdx",
    "rst": ".rst",
    "shell": ".sh .bash",
    "sql": ".sql",
    "text": ".txt",
    "toml": ".toml",
    "xml": ".xml",
    "yaml": ".yaml .yml",
}
_SHELLS = ("sh", "bash", "dash", "ksh", "zsh")

# Deeper down, `test` and `testing` are often a product's own tools for its users' tests.
_TEST_FOLDER = r"(?:^|/)(?:tests|__tests__|testdata|\w+_tests|src/test)/|^(?:t|test|testing|spec)/"


@cache
def languages() -> dict[str, Language]:
    """The parsed languages, by name."""
    places = (line.split(":") for line in DECLARATIONS)
    declared = (
        getattr(import_module(f"{__package__}.languages.{module}"), name) for module, name in places
    )
    return {language.name: language for language in declared}


def language_of(
    path: str, overrides: Mapping[str, str] | None = None, text: str | None = None
) -> str | None:
    """The language's name, by the path's suffix or else by the text's `#!` line.

    `overrides` maps suffixes to names.
    """
    mapped = overrides or {}
    for suffix, name in mapped.items():
        _check_name(suffix, name)
    if matching := [suffix for suffix in mapped if path.lower().endswith(suffix)]:
        return mapped[max(matching, key=len)]
    return _names_by_suffix().get(path[path.rfind(".") :].lower()) or _run_by(text or "")


def _run_by(script: str) -> str | None:
    """`python` for `#!/usr/bin/env -S python3.12 -u`, whatever stands before the interpreter."""
    words = script[:200].partition("\n")[0][2:].split() if script.startswith("#!") else ()
    for word in words:
        program = word.rpartition("/")[2].rstrip("0123456789.")
        if program in _SHELLS:
            return "shell"
        for name, language in languages().items():
            if program in language.interpreters:
                return name
    return None


def _check_name(suffix: str, name: str) -> None:
    if name not in languages() and name not in _PLAIN_SUFFIXES:
        known = ", ".join(sorted({*languages(), *_PLAIN_SUFFIXES}))
        where = f'[index.languages] "{suffix}"'
        raise InputError(f'no language is called "{name}".', f"Use one of: {known}.", where)


def is_parsed(language: str | None) -> bool:
    return language in languages()


def is_test_path(path: str) -> bool:
    name = path.rpartition("/")[2]
    in_folder = re.search(_TEST_FOLDER, path) or _test_pattern(of_paths=True).match(path)
    return bool(in_folder or _test_pattern(of_paths=False).match(name))


@cache
def _names_by_suffix() -> dict[str, str]:
    plain = by_name(_PLAIN_SUFFIXES)
    return plain | {suffix: name for name, each in languages().items() for suffix in each.suffixes}


@cache
def _test_pattern(of_paths: bool) -> re.Pattern[str]:
    globs = {glob for language in languages().values() for glob in language.test_globs}
    return re.compile("|".join(translate(glob) for glob in globs if ("/" in glob) == of_paths))
