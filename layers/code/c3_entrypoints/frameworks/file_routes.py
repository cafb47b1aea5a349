"""Next.js, SvelteKit and Nuxt, where a file's place in the project is its URL."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from opora.layers.code.c3_entrypoints import joining
from opora.layers.code.c3_entrypoints.evaluation import attributes, collections
from opora.layers.code.c3_entrypoints.evaluation.choices import Choices, each_reading
from opora.layers.code.c3_entrypoints.evaluation.codebase import Codebase
from opora.layers.code.c3_entrypoints.evaluation.evaluator import Reading
from opora.layers.code.c3_entrypoints.framework import Framework
from opora.layers.code.c3_entrypoints.frameworks.node import JAVASCRIPT
from opora.layers.code.c3_entrypoints.graph import Handler, Place, Registration, standalone
from opora.layers.code.c3_entrypoints.handlers import handler_in
from opora.layers.code.c3_entrypoints.views import HTTP_METHODS
from opora.layers.core import faults
from opora.layers.semantics import names
from opora.layers.semantics.definitions import LoadedFile
from opora.layers.syntax.languages.javascript.exports import EXPORTS
from opora.layers.syntax.languages.javascript.modules import projects_using

_SCRIPT = r"\.[cm]?[jt]sx?"
_BY_METHOD: dict[str, str | None] = {method: method for method in HTTP_METHODS}
# Groups, and the slots of Next.js, arrange files and are no part of the URL.
_NOT_IN_URL = re.compile(r"\(.*\)|@\w+")
_BASE_PATH = re.compile(r"""\b(?:basePath|base)\s*:\s*["'`](/[\w/.-]+)["'`]""")


@dataclass(frozen=True)
class FileKind:
    """The files of one kind, and what in them serves requests."""

    # Of the path within the project. The group `url` is the route, and `method` may give that.
    pattern: str
    exports: dict[str, str | None]  # each with its HTTP method, or None for any


@dataclass(frozen=True)
class FileRoutes:
    package: str  # that the project depends on
    configuration: str  # the name of its file, without the suffix
    kinds: tuple[FileKind, ...]  # a file is of the first that it fits

    def __call__(self, framework: Framework, code: Codebase) -> Iterator[Registration]:
        files = code.project.files
        for project in projects_using(files, self.package, self.configuration):
            start = f"{project}/" if project else ""
            settings = (files.read(f"{start}{self.configuration}.{s}") for s in ("js", "mjs", "ts"))
            base = next((found[1] for found in map(_BASE_PATH.search, settings) if found), "")
            for path in sorted(p for p in code.project.languages if p.startswith(start)):
                with faults.confined(path, faults.ENTRYPOINTS_NOT_READ):
                    yield from self._routes(framework, code, path, path.removeprefix(start), base)

    def _routes(
        self, framework: Framework, code: Codebase, path: str, inside: str, base: str
    ) -> Iterator[Registration]:
        matches = ((kind, re.fullmatch(kind.pattern, inside)) for kind in self.kinds)
        kind, found = next((each for each in matches if each[1]), (None, None))
        if not kind or not found or not (file := code.project.load(path)):
            return
        if re.search(r"\.(?:test|spec|stories|d)\.|/__tests__/", path):
            return
        parts = [part for part in found["url"].split("/") if not _NOT_IN_URL.fullmatch(part)]
        route = joining.trimmed_url([base, *parts])
        for name, method in kind.exports.items():
            method = (found.groupdict().get("method") or "").upper() or method
            for handler in each_reading(partial(_handlers, code, file, name)):
                place = Place(path, _line(file, name, handler))
                entry = standalone(route, handler, "http", framework.name, place)
                yield entry._replace(method=method)


def _handlers(code: Codebase, file: LoadedFile, name: str, choices: Choices) -> list[Handler]:
    """What an export runs. Where a library makes it, the file itself stands for the handler."""
    reading, module = Reading(code, choices), attributes.module_of(file)
    exports = [name, EXPORTS.whole] if name == EXPORTS.default else [name]
    if not any(names.offered(code.project, module, each) for each in exports):
        return []
    value = attributes.exported(reading, module, name)
    value = collections.element(reading, value, name, "values")  # of an object of form actions
    return [handler_in(reading, value) or Handler(file.module)]


def _line(file: LoadedFile, name: str, handler: Handler) -> int:
    if handler.definition.file is file and handler.definition.parent:
        return handler.definition.scope.line
    bindings = file.module.scope.bindings.get(EXPORTS.prefix + name)
    return bindings[0].line if bindings else 1


def _framework(name: str, routes: FileRoutes) -> Framework:
    return Framework(
        name, "http", packages=(), languages=(*JAVASCRIPT, "vue", "svelte"), conventions=routes
    )


# A folder that starts with `_` is private, and one like `(.)photo` shows another's page.
_APP = r"(?:src/)?app(?P<url>(?:/(?!_|\(\.)[^/]+)*)"
_PAGES = r"(?:src/)?pages(?P<url>{}.*?)(?:/index)?" + _SCRIPT
NEXTJS = _framework(
    "nextjs",
    FileRoutes(
        "next",
        "next.config",
        (
            FileKind(rf"{_APP}/route{_SCRIPT}", _BY_METHOD),
            FileKind(rf"{_APP}/page{_SCRIPT}", {"default": "GET"}),
            FileKind(_PAGES.format(r"/api\b(?!-)"), {"default": None}),
            FileKind(_PAGES.format("(?=/[^_])"), {"default": "GET"}),
        ),
    ),
)

_ROUTES = r"src/routes(?P<url>.*)/\+"
SVELTEKIT = _framework(
    "sveltekit",
    FileRoutes(
        "@sveltejs/kit",
        "svelte.config",
        (
            FileKind(rf"{_ROUTES}server{_SCRIPT}", {**_BY_METHOD, "fallback": None}),
            FileKind(rf"{_ROUTES}page(?:\.server)?{_SCRIPT}", {"load": "GET", "actions": "POST"}),
            FileKind(rf"{_ROUTES}page(?:@[^/]*)?\.svelte", {"default": "GET"}),
        ),
    ),
)

_METHOD = "|".join(HTTP_METHODS).lower()
NUXT = _framework(
    "nuxt",
    FileRoutes(
        "nuxt",
        "nuxt.config",
        (
            FileKind(
                rf"server(?:/routes(?=/)|(?=/api/))(?P<url>.*?)(?:/index)?"
                rf"(?:\.(?P<method>{_METHOD}))?{_SCRIPT}",
                {"default": None},
            ),
            FileKind(r"(?:app/|src/)?pages(?=/)(?P<url>.*?)(?:/index)?\.vue", {"default": "GET"}),
        ),
    ),
)
