"""The tables that a MyBatis mapper's XML reads and writes, for the methods of its interface."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from xml.parsers import expat

from opora.layers.code.c6_code_facts.scope import Effect
from opora.layers.code.c6_code_facts.sql import tables_in
from opora.layers.semantics.definitions import Definition
from opora.layers.semantics.project import Project

_STATEMENTS = ("select", "insert", "update", "delete")
_ROLE = re.compile(r"(?:Mapper|Dao|DAO|Repository)$")
_ENDINGS = ("", "Mapper", "Dao", "DAO", "-mapper", "_mapper", ".mapper", "_SQL")
# Stands in a statement's text for the fragment that it includes.
_INCLUDED = re.compile(r"\0(.*?)\0")
MAX_INCLUDE_DEPTH = 3


@dataclass
class _Element:
    tag: str
    id: str
    line: int
    text: list[str] = field(default_factory=list)


def mapper_effects(project: Project, interface: Definition) -> Iterator[tuple[str, str, Effect]]:
    """Each with the id of its method, or else of the interface, and the path of the XML."""
    methods = {e.name: e for e in interface.file.definitions if e.parent is interface}
    for path in _candidates(project, interface.name):
        namespace, elements = _read(project.files.read(path))
        if not _is_about(namespace, interface):
            continue
        fragments = {each.id: "".join(each.text) for each in elements if each.tag == "sql"}
        for each in (each for each in elements if each.tag in _STATEMENTS):
            holder = methods.get(each.id, interface)
            for table, access in tables_in(_expanded("".join(each.text), fragments)):
                yield holder.symbol_id, path, Effect("sql_table", table, access, each.line)


def _candidates(project: Project, name: str) -> list[str]:
    """`OrderDao` may be mapped in OrderDao.xml, OrderMapper.xml or order-mapper.xml."""
    stem = _ROLE.sub("", name)
    names = {name, *(start + ending for start in (stem, stem.lower()) for ending in _ENDINGS)}
    return sorted(path for each in names for path in project.files.ending(f"{each}.xml"))


def _is_about(namespace: str, interface: Definition) -> bool:
    """A namespace is the interface's full name, and its package is the end of its folder."""
    *package, name = namespace.split(".")
    folders = interface.path.split("/")[:-1]
    return name == interface.name and (not package or package[-1:] == folders[-1:])


def _read(xml: str) -> tuple[str, list[_Element]]:
    """The namespace, and the elements right under the root, as far as the XML is well formed."""
    parser = expat.ParserCreate("utf-8")
    namespace, depth = "", 0
    elements: list[_Element] = []

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal namespace, depth
        depth += 1
        if depth == 1:
            namespace = attributes.get("namespace", "") if tag == "mapper" else ""
        elif depth == 2:
            elements.append(_Element(tag, attributes.get("id", ""), parser.CurrentLineNumber))
        else:  # `<where>` and `<set>` stand for their keywords
            included = attributes.get("refid", "").rpartition(".")[2]
            text(
                f" \0{included}\0 " if included else f" {tag} " if tag in ("where", "set") else " "
            )

    def end(_tag: str) -> None:
        nonlocal depth
        text(" ")
        depth -= 1

    def text(characters: str) -> None:
        if depth > 1:
            elements[-1].text.append(characters)

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = text
    with suppress(expat.ExpatError):
        parser.Parse(xml.lstrip("\ufeff").encode("utf-8", "replace"), True)
    return namespace, elements


def _expanded(statement: str, fragments: dict[str, str]) -> str:
    unused = dict(fragments)  # each once, which names all its tables
    for _ in range(MAX_INCLUDE_DEPTH):
        statement = _INCLUDED.sub(lambda found: unused.pop(found[1], ""), statement)
    return statement
