"""Finds the calls that a framework's rules apply to, and reads each in every way it can go."""

from collections.abc import Container, Iterator
from functools import partial

import polars as pl

from opora.layers.code.c3_entrypoints.evaluation.choices import Choices, each_reading
from opora.layers.code.c3_entrypoints.evaluation.codebase import (
    Caller,
    Codebase,
    calls_in,
    last_part,
)
from opora.layers.code.c3_entrypoints.evaluation.evaluator import Reading
from opora.layers.code.c3_entrypoints.evaluation.values import UNKNOWN, Member, Value
from opora.layers.code.c3_entrypoints.framework import Framework
from opora.layers.code.c3_entrypoints.graph import Finding, LostMount, Mount, Naming, Registration
from opora.layers.code.c3_entrypoints.site import Site
from opora.layers.core import faults
from opora.layers.core.reads import Condition, among, ends_in, is_null
from opora.layers.semantics.hierarchy import enclosing_class, resolve
from opora.layers.semantics.names import look_up
from opora.layers.semantics.values import External, Module
from opora.layers.syntax.expressions import Attribute, Derived, Expr, Name, Result, last_name

# Dictionaries, sets and clients have these too, so the name alone is no reason to load a file.
_COMMON_VERBS = "get put post patch delete head options all register default run group use on"
# The values of C2's `resolved_by` for a method that was found on an object.
_THROUGH_OBJECTS = ("self", "super", "constructor", "shape")


def scan(framework: Framework, code: Codebase, imports: pl.DataFrame) -> Iterator[Finding]:
    """`imports` has C2's rows for the imports of the framework."""
    if code.languages.isdisjoint(framework.languages):
        return
    verbs = framework.rules_by_verb
    lines = _lines_with_verbs(framework, code, imports) if verbs else {}
    # A function that is imported by name may be a mere variable, which no call resolves to.
    importers = set(imports.filter(last_part("target_name").is_in(list(verbs)))["path"])
    for path in sorted(lines.keys() | importers):
        is_its_language = code.project.languages.get(path) in framework.languages
        file = code.project.load(path) if is_its_language else None
        is_candidate = partial(_is_candidate, verbs, lines.get(path, ()))
        for caller in calls_in(file, is_candidate) if file else ():
            with faults.confined(path, faults.ENTRYPOINTS_NOT_READ):
                if _may_be_a_use(framework, code, caller):
                    yield from _best(each_reading(partial(_read, framework, code, caller)))
    if framework.conventions:
        yield from framework.conventions(framework, code)


def _is_candidate(verbs: Container[str], lines: Container[int], callee: Expr, line: int) -> bool:
    """A bare name may be a verb imported under another name, which its line in C2 gives away."""
    if type(callee) is Name:
        return line in lines or callee.id in verbs
    return line in lines and last_name(callee) in verbs


def _may_be_a_use(framework: Framework, code: Codebase, caller: Caller) -> bool:
    callee, cls = caller.callee, enclosing_class(code.project, caller.call.caller.scope)
    if cls and framework.kind == "http" and code.is_library(cls.qualified_name):
        return False  # the framework's own workings, in its repository or in a vendored copy
    if type(callee) is not Attribute:
        return True
    # `storage.path(...)` is not worth tracing where `path` is only a function of the library.
    is_method = callee.name in framework.methods
    return is_method or bool(resolve(code.project, caller.call.caller.scope, callee))


def _lines_with_verbs(
    framework: Framework, code: Codebase, imports: pl.DataFrame
) -> dict[str, set[int]]:
    """The lines worth reading, by file. C2 rules most out before any file is loaded."""
    verb, target = pl.col("verb"), pl.col("target_name")
    is_its_own = pl.any_horizontal(False, *map(target.str.starts_with, framework.packages))
    receivers = "|".join(framework.receivers.split())
    receivers += "|^[^.]+" if framework.has_plugins else ""  # a parameter may have any name
    may_be_on_owner = (
        is_its_own
        | target.str.contains(rf"(?:^|\.)(?:{receivers})\.(?:[^.]+\(\)\.)*[^.]+$")
        | (pl.col("path").is_in(imports["path"].implode()) & ~_is_in_a_library(code, imports))
    )
    is_likely = (
        ~verb.str.to_lowercase().is_in(_COMMON_VERBS.split())
        | (pl.col("kind") == "decorates")
        | (pl.col("target_id").is_null() & may_be_on_owner)
    )
    is_on_object = target.str.starts_with("self.") | pl.col("resolved_by").is_in(_THROUGH_OBJECTS)
    fits_its_rule = verb.is_in(list(framework.methods)) | ~is_on_object.fill_null(False)
    has_verb = ends_in("target_name", framework.rules_by_verb)

    def likely(where: Condition, *more: str) -> pl.DataFrame:
        rows = code.uses(where, "kind", "target_id", "target_name", "resolved_by", "path", *more)
        return rows.with_columns(verb=last_part("target_name")).filter(is_likely, fits_its_rule)

    # Lines are read only where they matter, so that an edit elsewhere changes nothing read.
    paths = likely(has_verb)["path"]
    rows = likely(among("path", paths) & has_verb, "line")
    return {path: set(lines) for path, lines in rows.group_by("path").agg("line").iter_rows()}


def _is_in_a_library(code: Codebase, imports: pl.DataFrame) -> pl.Expr:
    """For the files that make these imports: `httpx.Client.get`, where the file imports httpx."""
    file_and_package = pl.struct("path", pl.col("target_name").str.split(".").list.first())
    libraries = code.imports(is_null("target_id") & among("path", imports["path"]))
    return file_and_package.is_in(libraries.select(file_and_package).to_series().implode())


def _read(framework: Framework, code: Codebase, caller: Caller, choices: Choices) -> list[Finding]:
    reading = Reading(code, choices, framework.has_plugins)
    site = Site(reading, framework, caller.call)
    at, callee = caller.call.caller, caller.callee
    if type(callee) is Attribute:
        if _is_super(caller) and callee.name == at.scope.name:
            return []  # an override hands on; the calls to it are read as the framework's
        receiver = reading.evaluate(at, callee.of)
        is_method = not isinstance(receiver, Module | External)
        value: Value = Member(receiver, callee.name) if is_method else reading.evaluate(at, callee)
    else:
        value = reading.evaluate(at, callee)
    if on_owner := type(value) is Member:
        site.verb, site.receiver = value.name, value.of
    else:
        # Among several wildcard imports a name is declared nowhere, and its spelling must do.
        is_free = type(callee) is Name and not look_up(code.project, at.scope, callee)
        site.verb = (last_name(callee) if is_free else site.library_name(value)) or ""
    rules = framework.rules_by_verb.get(site.verb, ())
    return [found for rule in rules if rule.on_owner == on_owner for found in rule.read(site)]


def _is_super(caller: Caller) -> bool:
    of = caller.callee.of if type(caller.callee) is Attribute else None
    if type(of) is Result:
        return last_name(caller.call.caller.scope.scope.callee_of(of)) == "super"
    return type(of) is Derived and of.how == "super"


def _best(found: list[Finding]) -> list[Finding]:
    """Drops a finding with an unknown part if another reading has worked that part out."""
    lost = [each for each in found if isinstance(each, LostMount)]
    others = [each for each in found if not isinstance(each, LostMount)]
    known = {_textless(each) for each in others if UNKNOWN not in (each.text or "")}
    best = [e for e in others if UNKNOWN not in (e.text or "") or _textless(e) not in known]
    return [*(best or lost)]


def _textless(found: Registration | Mount | Naming) -> Finding:
    if isinstance(found, Mount):
        return found._replace(text="", child=found.child._replace(turn=""))
    return found._replace(text="")
