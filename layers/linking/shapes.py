"""The class of an untyped value, from all the members that the code uses on it.

One matching name proves nothing: `headers.update()` has nothing to do with a view called
`update`. A class is accepted only on two separate pieces of evidence, and only if no unrelated
class fits as well.
"""

from __future__ import annotations

import re
from collections import defaultdict
from itertools import islice
from typing import TYPE_CHECKING

from opora.layers.languages.expressions import Attribute, dotted_name, last_name
from opora.layers.languages.language import Language
from opora.layers.linking import members
from opora.layers.linking.definitions import Definition
from opora.layers.linking.hierarchy import project_lineage
from opora.layers.linking.keys import name_key
from opora.layers.linking.memo import remembered
from opora.layers.linking.values import Instance, Values

if TYPE_CHECKING:
    from opora.layers.linking.frame import Frame
    from opora.layers.linking.project import Project

# A member that more files define than this cannot single out a class cheaply.
MAX_DEFINING_FILES = 24
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def by_shape(frame: Frame, attribute: Attribute) -> Values:
    project, scope = frame.project, frame.scope
    if not scope.language.common_members or not scope.is_function:
        return ()
    used = {attribute.name}
    if subject := dotted_name(attribute.of):
        used.update(_uses(project, scope).get(subject, ()))
        holder, _, field = subject.partition(".")
        if field and [(each.name, each.kind) for each in scope.scope.parameters[:1]] == [
            (holder, "receiver")
        ]:
            project.memo.depend_on(name_key(scope.path, subject.lower()))
            used.update(_uses(project, scope.outer).get(subject, ()))
    if used <= scope.language.common_members():
        return ()
    fitting, is_proof = _fitting(project, scope.language, tuple(sorted(used)))
    cls = _common_ancestor(project, fitting) if is_proof else None
    cls = cls or _named_after(project, fitting, _last_word(last_name(attribute.of) or ""))
    return (Instance(cls, "shape"),) if cls else ()


@remembered
def _uses(_project: Project, holder: Definition) -> dict[str, set[str]]:
    """The members used on each dotted name in a function, or in all of a class's methods."""
    scopes = (
        [each for each in holder.file.definitions if each.parent is holder]
        if holder.is_class
        else [holder]
    )
    uses = defaultdict(set)
    for each in scopes:
        for subject, name in each.scope.members_used():
            uses[subject].add(name)
    return uses


@remembered
def _fitting(
    project: Project, language: Language, used: tuple[str, ...]
) -> tuple[tuple[Definition, ...], bool]:
    """The classes that have these members, and whether that alone is evidence enough."""
    common = language.common_members() if language.common_members else frozenset()
    defining = {name: len(project.paths_with("members", name)) for name in used}
    known = [name for name in used if defining[name]]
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

    classes = _classes_with(project, rarest)
    fitting = tuple(filter(fits, classes))
    if not fitting:
        # A value may be of several sibling classes in turn, as a node of a tree is.
        ancestors = (each for cls in classes for each in project_lineage(project, cls)[1:])
        fitting = tuple(islice(filter(fits, dict.fromkeys(ancestors)), 1))
    return fitting, len(known) > 1


@remembered
def _classes_with(project: Project, name: str) -> list[Definition]:
    return [
        each
        for file in project.files_with("members", name)
        for each in file.definitions
        if each.is_class and (name in each.scope.bindings or name in each.scope.fields)
    ]


@remembered
def _named_after(project: Project, classes: tuple[Definition, ...], word: str) -> Definition | None:
    """`reader` and `index_reader` are named after IndexReader, and after its subclasses."""
    named = [
        cls
        for cls in classes
        if word and any(_last_word(each.name) == word for each in project_lineage(project, cls))
    ]
    return _common_ancestor(project, tuple(named))


def _last_word(name: str) -> str:
    return "".join(_WORD.findall(name)[-1:]).lower()


@remembered
def _common_ancestor(project: Project, classes: tuple[Definition, ...]) -> Definition | None:
    lineages = [project_lineage(project, each) for each in classes]
    shared = (
        each for first in lineages[:1] for each in first if all(each in other for other in lineages)
    )
    return next(shared, None)
