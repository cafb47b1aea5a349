"""Which classes are ORM models, and the names of their tables."""

import re
from typing import NamedTuple

from opora.layers.code.c6_code_facts.catalog import words
from opora.layers.code.c6_code_facts.scope import ScopeView
from opora.layers.semantics.definitions import Definition
from opora.layers.semantics.hierarchy import lineage
from opora.layers.semantics.memo import remembered
from opora.layers.semantics.names import visible_bindings
from opora.layers.semantics.project import Project
from opora.layers.syntax.expressions import Defined, Text, last_name

_DECLARATIVE_BASES = frozenset({"DeclarativeBase", "SQLModel", "AsyncAttrs"})


class Model(NamedTuple):
    name: str | None  # None for a table that has no class
    table: str | None


@remembered
def model_of(project: Project, cls: Definition) -> Model | None:
    ancestors = lineage(project, cls)
    own = [each for each in ancestors if type(each) is Definition]
    names = [each.qualified_name if type(each) is Definition else each.name for each in ancestors]
    if not words("orm", "django_bases").isdisjoint(names[1:]):
        return Model(cls.name, _django_table(project, cls))
    for each in own:
        for binding in visible_bindings(project, each, "__tablename__"):
            return Model(cls.name, binding.value.value if type(binding.value) is Text else None)
    last_names = {name.rpartition(".")[2] for name in names[1:]}
    if "SQLModel" in last_names:
        return Model(cls.name, cls.name.lower())
    # Flask-SQLAlchemy's base is an attribute of an object, and so is in no lineage.
    if any(getattr(base, "name", "") == "Model" for each in own for base in each.scope.bases):
        is_alchemy = any(
            last_name(getattr(b, "of", None)) == "db" for e in own for b in e.scope.bases
        )
        return Model(cls.name, _snake_case(cls.name)) if is_alchemy else None
    return Model(cls.name, None) if last_names & _DECLARATIVE_BASES else None


def _snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()


def _django_table(project: Project, cls: Definition) -> str | None:
    """Meta.db_table, or else the application's folder and the class's name."""
    options: dict[str, str | None] = {}
    for binding in visible_bindings(project, cls, "Meta"):
        if type(binding.value) is Defined:
            meta = cls.file.definitions[binding.value.scope]
            for name in ("db_table", "app_label", "abstract", "proxy"):
                for option in visible_bindings(project, meta, name):
                    options[name] = ScopeView(project, meta).constant(option.value)
    if options.keys() & {"db_table", "abstract", "proxy"}:
        return options.get("db_table")
    folders = cls.path.removesuffix(".py").split("/")
    place = folders.index("models") if "models" in folders else len(folders) - 1
    label = options.get("app_label") or (folders[place - 1] if place else None)
    return label and f"{label}_{cls.name.lower()}"
