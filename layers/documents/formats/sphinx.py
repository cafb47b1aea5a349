"""Sphinx's roles and directives, which reStructuredText and MyST Markdown share."""

import re

from opora.layers.documents.outline import Anchor, Block, Hyperlink, Outline, Span, one_line

CODE_DIRECTIVES = {
    "code", "code-block", "code-cell", "sourcecode", "console", "prompt", "parsed-literal",
    "doctest", "testcode", "testoutput", "testsetup", "ipython", "math", "raw", "graphviz",
    "mermaid", "productionlist",
}  # fmt: skip
ADMONITIONS = {
    "admonition", "attention", "caution", "danger", "deprecated", "error", "hint", "important",
    "info", "note", "seealso", "tip", "todo", "versionadded", "versionchanged", "versionremoved",
    "warning",
}  # fmt: skip
# The argument of these is a title or a version. That of the others is their first words.
TITLED_ADMONITIONS = {
    "admonition", "deprecated", "versionadded", "versionchanged", "versionremoved",
}  # fmt: skip
# The role that refers to what each directive of the Python domain declares.
CODE_OBJECTS = {
    "attribute": "attr", "class": "class", "classmethod": "meth", "data": "data",
    "decorator": "func", "exception": "class", "function": "func", "method": "meth",
    "module": "mod", "property": "attr", "staticmethod": "meth",
}  # fmt: skip
FILE_DIRECTIVES = {
    "include": "include", "literalinclude": "include", "image": "image", "figure": "image",
}  # fmt: skip
# Any other directive with an argument is taken to declare it, as `.. setting:: DEBUG` does.
LAYOUT_DIRECTIVES = {
    "autosummary", "card", "centered", "container", "contents", "csv-table", "default-domain",
    "default-role", "dropdown", "glossary", "grid", "grid-item-card", "group-tab", "highlight",
    "highlightlang", "hlist", "ifconfig", "index", "list-table", "meta", "only", "program",
    "role", "rst-class", "rubric", "sectionauthor", "moduleauthor", "sidebar", "tab", "tab-item",
    "table", "tabs", "tabularcolumns", "title", "toctree", "topic",
}  # fmt: skip
LINK_ROLES = {"doc": "doc", "ref": "ref", "numref": "ref", "download": "link"}
PROSE_ROLES = {"abbr", "dfn", "emphasis", "guilabel", "menuselection", "strong", "term"}
NUMBERED_ROLES = {"pep", "rfc", "cve"}

_TITLED = re.compile(r"(.*?\S)\s*<([^<>]+)>", re.DOTALL)
_DECLARED_NAME = re.compile(r"(?:async\s+)?@?([\w.]+)")


def split_title(text: str) -> tuple[str, str]:
    """The title and target of `Title <target>`. A bare target has no title."""
    match = _TITLED.fullmatch(text) if text.endswith(">") else None
    return (match[1], one_line(match[2])) if match else ("", one_line(text).strip("<>"))


def read_role(outline: Outline, block: Block, line: int, role: str, text: str) -> str:
    """Record what a role points to, and return the text that a reader sees."""
    elsewhere = role.startswith("external")
    role = role.rpartition(":")[2]
    title, target = split_title(text)
    if role in LINK_ROLES:
        if not elsewhere:
            outline.links.append(Hyperlink(line, LINK_ROLES[role], target))
        return title or target
    if role in PROSE_ROLES:
        return title or text
    if role in NUMBERED_ROLES:
        return title or f"{role.upper()} {target}"
    # A leading "!" is the author's word that there is nothing to link to.
    if not elsewhere and not text.startswith("!"):
        outline.spans.append(Span(block, line, target.lstrip("~."), role))
    shown = target.rpartition(".")[2] if target.startswith("~") else target.lstrip("!.")
    return title or f"`{shown}`"


def read_entries(outline: Outline, directive: Block, entries: list[tuple[int, str]]) -> None:
    """Record the numbered lines of a toctree or an autosummary."""
    for line, entry in entries:
        if not entry or entry.startswith((":", "..")) or entry == "self":
            continue
        if directive.label == "toctree":
            outline.links.append(Hyperlink(line, "toctree", split_title(entry)[1]))
        else:
            outline.spans.append(Span(directive, line, entry.lstrip("~"), "obj"))


def read_directive(
    outline: Outline, line: int, parent: Block | None, name: str, argument: str
) -> Block:
    """Record a directive's first line, and return the block that holds its body."""
    if name in ("module", "automodule", "currentmodule"):
        outline.module = "" if argument == "None" else argument
    elif name in FILE_DIRECTIVES and not argument.startswith("<"):
        outline.links.append(Hyperlink(line, FILE_DIRECTIVES[name], argument))
    if name.removeprefix("auto") in CODE_OBJECTS:
        return _declare_code(outline, line, parent, name, argument)
    declares = argument and not (
        name in ADMONITIONS
        or name in LAYOUT_DIRECTIVES
        or name in FILE_DIRECTIVES
        or name == "currentmodule"
    )
    block = outline.add("object" if declares else "note", line, parent, argument, name)
    if name.startswith("http:"):
        block.label, block.text = "endpoint", f"{name[5:].upper()} {argument}"
        outline.spans.append(Span(block, line, block.text, "endpoint"))
    if declares:
        block.subject = block.text
    return block


def _declare_code(
    outline: Outline, line: int, parent: Block | None, name: str, signature: str
) -> Block:
    kind = name.removeprefix("auto")
    block = outline.add("object", line, parent, signature, name)
    match = _DECLARED_NAME.match(signature)
    declared = match[1] if match else signature
    nested = parent and parent.label.endswith(("class", "exception"))
    if nested and not declared.startswith(f"{block.subject}."):
        declared = f"{block.subject}.{declared}"
    block.subject = declared
    # Autodoc imports its target, so the target must exist. A written declaration may describe
    # an interface that only the reader implements.
    how = "auto" if name.startswith("auto") else "declared"
    outline.spans.append(Span(block, line, declared, f"{how}:{CODE_OBJECTS[kind]}"))
    outline.anchors.append(Anchor(declared, "fragment"))
    return block
