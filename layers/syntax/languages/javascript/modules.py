"""Which file an import means: relative paths, tsconfig aliases and the packages of a workspace."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Iterator
from typing import Any

from opora.layers.syntax.config_files import parsed, table_at
from opora.layers.syntax.language import Files, Namespace
from opora.layers.syntax.languages.javascript.exports import OWN_MODULE
from opora.layers.syntax.paths import folders_above, joined

_SOURCE_SUFFIXES = (".ts", ".tsx", ".js", ".jsx", ".mts", ".cts", ".mjs", ".cjs", ".d.ts", ".vue")
_SUFFIX = re.compile(r"(?:(?:\.d)?\.[cm]?[jt]sx?|\.vue|\.svelte)$")
_BUILT = re.compile(r"^(?:\./)?(?:dist|build|lib|out)/(?:(?:esm?|cjs|types)/)?")
# JSON with comments and trailing commas, as tsconfig.json is written.
_NOT_JSON = re.compile(r'("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/', re.DOTALL)
_TRAILING_COMMA = re.compile(r",(?=\s*[}\]])")
MAX_EXTENDS = 6

_BUNDLERS = ("vite", "svelte", "nuxt", "vue", "webpack")
_ALIASES = re.compile(r"\balias\s*:\s*\{([^{}]*)\}")
# `"@ui": path.resolve(__dirname, "src/ui")`, whatever is called around the path.
_ALIAS = re.compile(r"""([\w@$~#/*-]+)["']?\s*:[^"'`\n:]*["'`]([\w./*-]+)["'`]""")
# What these mean by custom, in configuration that is code or is generated.
_USUAL_ALIASES = {
    "@/*": ["src/*", "app/*", "*"],
    "~/*": ["src/*", "app/*", "*"],
    "@@/*": "*",
    "~~/*": "*",
    "#shared/*": "shared/*",
    "$lib": "src/lib",
    "$lib/*": "src/lib/*",
}
_WORD_START = re.compile(r"(?<=.)(?=[A-Z])")

Manifest = dict[str, Any]


def module_name(path: str) -> str:
    stem = (_SUFFIX.sub("", path) or path).removeprefix("src/").removesuffix("/index")
    return stem.replace("/", ".")


def locate(files: Files, path: str, module: str) -> Namespace | None:
    found = path if module == OWN_MODULE else files.remember(_find, posixpath.dirname(path), module)
    return Namespace(_SUFFIX.sub("", found), (found,)) if found else None


def _find(files: Files, folder: str, module: str) -> str | None:
    if module.startswith("."):
        place = joined(folder, module)
        return _source_at(files, place) or _in_package(files, place, "")
    if module.startswith(("<", "node:")):
        return None
    sources = (_source_at(files, place) for place in _aliased(files, folder, module))
    return next(filter(None, sources), None) or _in_workspace(files, module)


def _source_at(files: Files, place: str) -> str | None:
    """TypeScript has `./cart.js` mean cart.ts, so a written suffix is only the first guess."""
    stem = _SUFFIX.sub("", place)
    # `./cart.svelte` may also mean cart.svelte.ts.
    stems = (place if place.endswith(".svelte") else stem, posixpath.join(place, "index"))
    guesses = [place] if stem != place else []
    guesses += [each + suffix for each in stems for suffix in _SOURCE_SUFFIXES]
    return next(filter(files.exists, guesses), None)


def _aliased(files: Files, folder: str, module: str) -> Iterator[str]:
    """The places that the nearest configuration gives for a module."""
    for above in folders_above(posixpath.join(folder, "index")):  # the folder itself first
        if module.startswith("#"):
            imports = table_at(_manifest(files, joined(above, "package.json")), "imports")
            yield from (joined(above, each) for each in _mapped(imports, module))
        for name in ("tsconfig.json", "tsconfig.app.json", "jsconfig.json"):
            if files.exists(config := joined(above, name)):
                yield from _configured(files, config, module)
        if files.exists(joined(above, "package.json")):
            aliases = files.remember(_bundler_aliases, above)
            yield from (joined(above, each) for each in _mapped(aliases, module))


def _bundler_aliases(files: Files, project: str) -> Manifest:
    aliases: Manifest = dict(_USUAL_ALIASES)
    for name in (f"{each}.config.{suffix}" for each in _BUNDLERS for suffix in ("js", "mjs", "ts")):
        path = joined(project, name)
        for table in _ALIASES.findall(files.read(path)) if files.exists(path) else ():
            for alias, target in _ALIAS.findall(table):
                alias, target = alias.rstrip("/*"), target.strip("/*")
                aliases |= {alias: target, f"{alias}/*": f"{target}/*"}
    return aliases


def auto_imported(files: Files, path: str) -> list[str]:
    """The files whose names Nuxt brings into a file by itself."""
    project = _nuxt_project(files, path)
    if project is None:
        return []
    folders = [
        f"{top}{name}" for top in ("", "app/") for name in ("composables", "utils", "stores")
    ]
    if path.startswith(joined(project, "server") + "/"):
        folders = ["server/utils"]
    places = (joined(project, each) for each in (*folders, "shared/utils", "shared/types"))
    return [source for place in places for source in files.sources_in(place)]


def auto_imported_component(files: Files, path: str, name: str) -> Namespace | None:
    """Nuxt names a component after its path: `CartRow` is also components/cart/Row.vue."""
    project = _nuxt_project(files, path) if name[:1].isupper() else None
    if project is None:
        return None
    words = _WORD_START.split(name.removeprefix("Lazy"))
    spelt = [(words[:n], "".join(words[n:]) or "index") for n in range(len(words) + 1)]
    spelt += [(words[:n], "".join(words)) for n in range(1, len(words))]
    for folders, stem in spelt:
        for found in files.ending(f"{stem}.vue"):
            inside = posixpath.dirname(found).partition("components")[2]
            is_its = found.startswith(project) and "components/" in found
            if is_its and re.sub(r"\W", "", inside).lower() == "".join(folders).lower():
                return Namespace(found.removesuffix(".vue"), (found,))
    return None


def _nuxt_project(files: Files, path: str) -> str | None:
    around = (
        each for each in files.remember(_nuxt_projects) if path.startswith(f"{each}/") or not each
    )
    return max(around, key=len, default=None)


def _nuxt_projects(files: Files) -> list[str]:
    paths = (*files.ending("nuxt.config.ts"), *files.ending("nuxt.config.js"))
    return list(map(posixpath.dirname, paths))


def _configured(files: Files, config: str, module: str) -> Iterator[str]:
    chain = [
        (posixpath.dirname(each), table_at(_manifest(files, each), "compilerOptions"))
        for each in _extended(files, config)
    ]
    bases = [joined(at, url) for at, options in chain for url in _texts(options.get("baseUrl"))]
    for at, options in chain:
        if paths := table_at(options, "paths"):
            yield from (joined((*bases, at)[0], each) for each in _mapped(paths, module))
            break
    yield from (joined(base, module) for base in bases[:1])


def _extended(files: Files, config: str) -> list[str]:
    """A configuration, and then those that it extends."""
    chain = [config]
    for each in chain:
        for parent in _texts(_manifest(files, each).get("extends")):
            if parent.startswith(".") and len(chain) < MAX_EXTENDS:
                stem = joined(posixpath.dirname(each), parent).removesuffix(".json")
                chain.append(f"{stem}.json")
    return chain


def _mapped(patterns: Manifest, module: str) -> Iterator[str]:
    """The targets of the patterns that match, the longest prefix first."""
    for pattern in sorted(patterns, key=lambda each: -len(each.partition("*")[0])):
        prefix, star, suffix = pattern.partition("*")
        if module == pattern or (star and module.startswith(prefix) and module.endswith(suffix)):
            middle = module.removeprefix(prefix).removesuffix(suffix)
            yield from (each.replace("*", middle) for each in _texts(patterns[pattern]))


def _in_workspace(files: Files, module: str) -> str | None:
    parts_in_name = 2 if module.startswith("@") else 1
    name = "/".join(module.split("/")[:parts_in_name])
    folder = files.remember(_packages).get(name)
    return None if folder is None else _in_package(files, folder, module[len(name) + 1 :])


def _packages(files: Files) -> dict[str, str]:
    """The folder of each package, by its name. Of namesakes, the one nearest the root is kept."""
    manifests = sorted(files.ending("package.json"), key=lambda path: -path.count("/"))
    return {
        name: posixpath.dirname(path)
        for path in manifests
        for name in _texts(_manifest(files, path).get("name"))
    }


def _in_package(files: Files, folder: str, subpath: str) -> str | None:
    """A manifest names built files, which a repository rarely holds: their sources are sought."""
    manifest = _manifest(files, joined(folder, "package.json"))
    if not manifest:
        return None
    exported = table_at(manifest, "exports")
    entries = list(_mapped(exported, f"./{subpath}".removesuffix("/")))
    if not subpath:
        whole = None if "." in exported else manifest.get("exports")
        entries += _texts([whole, *map(manifest.get, ("source", "module", "main", "types"))])
    entries.sort(key=lambda entry: ".d." in entry)  # declarations alone have no bodies
    sources = [_BUILT.sub("src/", entry) for entry in entries]
    guesses = (*sources, *entries, f"src/{subpath}", subpath)
    return next(filter(None, (_source_at(files, joined(folder, each)) for each in guesses)), None)


def _manifest(files: Files, path: str) -> Manifest:
    return files.remember(_read_manifest, path)


def _read_manifest(files: Files, path: str) -> Manifest:
    plain = _TRAILING_COMMA.sub("", _NOT_JSON.sub(r"\1", files.read(path)))
    return parsed(json.loads, plain)


def _texts(value: object) -> list[str]:
    """Every string in a value, such as the files under the conditions of an export."""
    if isinstance(value, dict | list):
        inner = value.values() if isinstance(value, dict) else value
        return [text for each in inner for text in _texts(each)]
    return [value] if isinstance(value, str) else []


def projects_using(files: Files, package: str, configuration: str) -> list[str]:
    """The folders of the projects that depend on a package, or that have its configuration."""
    found = [
        path for suffix in ("js", "mjs", "ts") for path in files.ending(f"{configuration}.{suffix}")
    ]
    for path in files.ending("package.json"):
        manifest = _manifest(files, path)
        if any(package in table_at(manifest, key) for key in ("dependencies", "devDependencies")):
            found.append(path)
    return sorted(set(map(posixpath.dirname, found)))
