"""The names that a document's examples make up or take from elsewhere.

A tutorial's `Question` class and `polls/views.py` look like the project's own. Knowing them keeps
D6 from linking them to namesakes, or calling them stale.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from opora.layers.core.table import Table
from opora.layers.documents.outline import Block, Outline

_DEFINITION = re.compile(
    r"^[ >.]*(?:(?:export |async |public )*(?:def|class|function|func|interface|const|let|"
    r"Процедура|Функция) +(\w+)|(\w+) = )",
    re.MULTILINE,
)
_FILE_NAME = re.compile(r"[\w./-]*\w\.[a-z]{1,5}\b")
_IMPORT = re.compile(
    r"^[ >.]*from ([\w.]+) import (?:\(([^()]*)\)|(.*))|^[ >.]*import (\w+(?:\.\w+)*)(?: as \w+)?$",
    re.MULTILINE,
)
_IMPORTED_NAME = re.compile(r"#.*|\bas \w+|(\w+)")


class ExampleName(NamedTuple):
    path: str
    name: str
    origin: str  # "defined", "file", or the module that it is imported from


DOC_EXAMPLES = Table("doc_examples", ExampleName)


def list_example_names(path: str, outline: Outline) -> list[ExampleName]:
    names: list[tuple[str, str]] = []
    for code in outline.blocks:
        if code.kind != "code":
            continue
        names += [("".join(groups), "defined") for groups in _DEFINITION.findall(code.text)]
        names += [(name, module) for _, module, name in imports_in(code) if module]
        opening = code.text.partition("\n")[0] if code.text.startswith(("#", "//")) else ""
        caption = f"{(code.cells or {}).get('caption', '')} {opening}"
        names += [(name, "file") for name in _FILE_NAME.findall(caption)]
    return [ExampleName(path, *name) for name in dict.fromkeys(names)]


def imports_in(code: Block) -> Iterator[tuple[int, str, str]]:
    """The line, module and name of each Python import. `import a.b` has no module."""
    if "import " not in code.text:
        return
    for match in _IMPORT.finditer(code.text):
        if match[4]:
            yield code.line_at(match.start()), "", match[4]
            continue
        group = 2 if match[2] else 3
        for name in _IMPORTED_NAME.finditer(match[group] or ""):
            if name[1]:
                yield code.line_at(match.start(group) + name.start()), match[1], name[1]
