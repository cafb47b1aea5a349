"""Finds the calls that a framework's rules apply to, and reads each in every way it can go."""

from collections.abc import Iterable, Iterator
from functools import partial

import polars as pl

from opora.layers.frameworks.evaluation.choices import Choices, each_reading
from opora.layers.frameworks.evaluation.codebase import Caller, Codebase, calls_in
from opora.layers.frameworks.evaluation.reading import Reading
from opora.layers.frameworks.evaluation.values import UNKNOWN, Member, Value
from opora.layers.frameworks.framework import Framework
from opora.layers.frameworks.graph import Finding
from opora.layers.frameworks.site import Site
from opora.layers.languages.expressions import Attribute, Derived, Name, Result, last_name
from opora.layers.linking.values import External, Module

# Dictionaries, sets and clients have these too, so the name alone is no reason to load a file.
COMMON_VERBS = [
    "get",
    "put",
    "post",
    "delete",
    "add",
    "register",
    "default",
    "run",
    "update",
    "options",
    "all",
    "head",
    "group",
]


def scan(framework: Framework, code: Codebase, importers: pl.Series) -> Iterator[Finding]:
    for path, lines in _candidates(framework, code, importers):
        file = code.project.load(path)
        for caller, line in calls_in(file) if file else ():
            is_named = last_name(caller.callee) in framework.rules_by_verb
            if line in lines and (is_named or type(caller.callee) is Name):
                yield from _best(each_reading(partial(_read, framework, code, caller)))
    if framework.conventions:
        yield from framework.conventions(framework, code)


def _candidates(
    framework: Framework, code: Codebase, importers: pl.Series
) -> Iterable[tuple[str, set[int]]]:
    verbs = list(framework.rules_by_verb)
    if not verbs:
        return []
    target = pl.col("target_name")
    is_its_own = pl.any_horizontal(target.str.starts_with(each) for each in framework.packages)
    is_likely = (
        ~pl.col("verb").is_in(COMMON_VERBS)
        | (pl.col("kind") == "decorates")
        | is_its_own
        | (pl.col("target_id").is_null() & pl.col("path").is_in(importers.implode()))
    )
    rows = code.uses.filter(pl.col("verb").is_in(verbs)).filter(is_likely)
    grouped = rows.group_by("path").agg("line").sort("path")
    return [
        (path, set(lines))
        for path, lines in grouped.iter_rows()
        if code.project.languages.get(path) in framework.languages
    ]


def _read(framework: Framework, code: Codebase, caller: Caller, choices: Choices) -> list[Finding]:
    reading = Reading(code, choices)
    site = Site(reading, framework, caller.call)
    at, callee = caller.call.caller, caller.callee
    if type(callee) is Attribute:
        if _is_super(caller) and callee.name == at.scope.name:
            return []  # an override hands on; the calls to it are read as the framework's
        receiver = reading.evaluate(at, callee.of)
        is_function = isinstance(receiver, Module | External)
        value: Value = (
            reading.evaluate(at, callee) if is_function else Member(receiver, callee.name)
        )
    else:
        value = reading.evaluate(at, callee)
    if on_owner := type(value) is Member:
        site.verb, site.receiver = value.name, value.of
    else:
        site.verb = site.library_name(value) or ""
    rules = framework.rules_by_verb.get(site.verb, ())
    return [found for rule in rules if rule.on_owner == on_owner for found in rule.read(site)]


def _is_super(caller: Caller) -> bool:
    of = caller.callee.of if type(caller.callee) is Attribute else None
    if type(of) is Result:
        return last_name(caller.call.caller.scope.scope.calls[of.call].callee) == "super"
    return type(of) is Derived and of.how == "super"


def _best(readings: Iterable[list[Finding]]) -> list[Finding]:
    """Where one reading works a text out and another does not, the first one stands."""
    found = [each for reading in readings for each in reading]
    known = {each._replace(text="") for each in found if UNKNOWN not in (each.text or "")}
    return [
        each
        for each in found
        if UNKNOWN not in (each.text or "") or each._replace(text="") not in known
    ]
