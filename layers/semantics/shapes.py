"""The class of an untyped value, from all the members that the code uses on it.

One matching name proves nothing: `headers.update()` has nothing to do with a view called
`update`. A class is accepted only on two separate pieces of evidence, and only if no unrelated
class fits as well.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING

from opora.layers.semantics import members
from opora.layers.semantics.definitions import Definition
from opora.layers.semantics.hierarchy import outside_base, project_lineage
from opora.layers.semantics.keys import uses_key
from opora.layers.semantics.memo import remembered
from opora.layers.semantics.values import GUESSES, Instance, Values
from opora.layers.syntax.expressions import (
    Attribute,
    Expr,
    Subscript,
    dotted_name,
    last_name,
)
from opora.layers.syntax.language import Language

if TYPE_CHECKING:
    from opora.layers.semantics.frame import Frame
    from opora.layers.semantics.project import Project

# A member that more files define than this cannot single out a class cheaply.
MAX_DEFINING_FILES = 24
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def by_shape(frame: Frame, attribute: Attribute) -> Values:
    project, scope = frame.project, frame.scope
    if not scope.language.common_members or not scope.is_function:
        return ()
    folder = scope.file.large_folder
    if not project.paths_with("members", attribute.name, folder):
        return ()
    common = scope.language.common_members()
    for used in _evidence(project, scope, attribute, common):
        if used <= common:
            continue
        fitting, is_proof = _fitting(project, scope.language, folder, frozenset(used))
        if not fitting:
            break
        cls = _named_after(project, fitting, _subject_word(scope, attribute.of))
        if cls := cls or (_common_ancestor(project, fitting) if is_proof else None):
            return (Instance(cls, "shape"),)
    return ()


def lacks(project: Project, values: Values, name: str) -> bool:
    """Whether the values, if there are any, are mere guesses that have no such member."""
    for value in values:
        if type(value) is not Instance or value.basis not in GUESSES:
            return False
        if type(value.of) is not Definition or outside_base(project, value.of):
            return False
        if members.declarations(project, value, name):
            return False
    return True


def _evidence(
    project: Project, scope: Definition, attribute: Attribute, common: frozenset[str]
) -> Iterator[set[str]]:
    """The members used on the value in its function; then, on whatever has its name in the file."""
    subject = dotted_name(attribute.of)
    own = {attribute.name, *(scope.uses.get(subject, ()) if subject else ())}
    yield own
    name = last_name(attribute.of) if subject else None
    is_field = type(attribute.of) is Attribute
    # Variables of one name differ in type more often than fields do, so they need more.
    if name and (is_field or (len(name) > 2 and not own <= common)):
        project.memo.depend_on(uses_key(scope.path, name))
        in_file = own | scope.file.uses.get(name, set())
        if len(in_file) > max(len(own), 1 if is_field else 2):
            yield in_file


def _subject_word(scope: Definition, subject: Expr) -> str:
    """`reader` for `index_reader`, `readers[0]` and `open_reader()`."""
    subject = scope.scope.callee_of(subject)
    word = "".join(_endings(last_name(subject) or "")[-1:])
    return word.removesuffix("s") if type(subject) is Subscript else word


@remembered
def _fitting(
    project: Project, language: Language, large_folder: str, used: frozenset[str]
) -> tuple[tuple[Definition, ...], bool]:
    """The classes that have these members, and whether that alone is evidence enough."""
    common = language.common_members() if language.common_members else frozenset()
    defining = {
        name: len(project.paths_with("members", name, large_folder)) for name in sorted(used)
    }
    known = [name for name in defining if defining[name]]
    rarest = min(
        (name for name in known if name not in common), key=defining.__getitem__, default=None
    )
    # Attributes set from outside a class are declared nowhere, so a few may be missing.
    if not rarest or defining[rarest] > MAX_DEFINING_FILES or len(known) * 3 < len(used) * 2:
        return (), False

    def fits(cls: Definition) -> bool:
        return cls.language is language and all(
            members.declarations(project, cls, name) for name in known
        )

    classes = _classes_with(project, rarest, large_folder)
    fitting = tuple(filter(fits, classes))
    if not fitting:
        # A value may be of several sibling classes in turn, as a node of a tree is.
        ancestors = (each for cls in classes for each in project_lineage(project, cls)[1:])
        fitting = tuple(islice(filter(fits, dict.fromkeys(ancestors)), 1))
    return fitting, len(known) > 1


@remembered
def _classes_with(project: Project, name: str, large_folder: str) -> list[Definition]:
    return [
        each
        for file in project.files_with("members", name, large_folder)
        for each in file.definitions
        if each.is_class and (name in each.scope.bindings or name in each.scope.fields)
    ]


@remembered
def _named_after(project: Project, classes: tuple[Definition, ...], word: str) -> Definition | None:
    """`reader` and `index_reader` are named after IndexReader, and after its subclasses."""
    named = [
        cls
        for cls in classes
        if word and any(word in _endings(each.name) for each in project_lineage(project, cls))
    ]
    return _common_ancestor(project, tuple(named))


@lru_cache(maxsize=4096)
def _endings(name: str) -> list[str]:
    words = _WORD.findall(name)
    return ["".join(words[start:]).lower() for start in range(len(words))]


@remembered
def _common_ancestor(project: Project, classes: tuple[Definition, ...]) -> Definition | None:
    lineages = [project_lineage(project, each) for each in classes]
    shared = (
        each for first in lineages[:1] for each in first if all(each in other for other in lineages)
    )
    return next(shared, None)
