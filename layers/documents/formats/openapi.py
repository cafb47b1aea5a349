"""OpenAPI and Swagger, in YAML or JSON: a section for each operation and each schema."""

from collections.abc import Iterator

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

from opora.layers.documents.outline import Block, Outline, Span, one_line

HTTP_METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace")


def read_openapi(lines: list[str]) -> Outline:
    # Composing keeps each node's line, builds no objects and expands no aliases. JSON is YAML
    # but for its tabs; YAML would also count these three characters as line ends.
    text = "\n".join(lines).translate({ord(char): " " for char in "\t\r\x85\u2028\u2029"})
    try:
        root = yaml.compose(text, yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError):
        return Outline()
    return _SpecificationReader(root).read()


def _entries(node: Node | None) -> Iterator[tuple[str, int, Node]]:
    """A mapping's keys, each with its line and value."""
    if isinstance(node, MappingNode):
        for key, value in node.value:
            if isinstance(key, ScalarNode):
                yield (
                    key.value if key.value.isascii() else _text(key),
                    key.start_mark.line + 1,
                    value,
                )


def _child(node: Node | None, *keys: str) -> Node | None:
    for key in keys:
        node = next((value for name, _, value in _entries(node) if name == key), None)
    return node


def _items(node: Node | None) -> list[Node]:
    return node.value if isinstance(node, SequenceNode) else []


def _text(node: Node | None, *keys: str) -> str:
    node = _child(node, *keys)
    if not isinstance(node, ScalarNode):
        return ""
    # JSON writes an emoji as two escapes, which YAML leaves as two halves.
    return one_line(node.value.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))


class _SpecificationReader:
    def __init__(self, root: Node | None) -> None:
        self.root = root
        self.outline = Outline(title=_text(root, "info", "title"))

    def read(self) -> Outline:
        self._open_section(1, 1, self.outline.title or "API")
        self._describe(_child(self.root, "info"), None)
        for key, line, node in _entries(self.root):
            if key == "paths":
                for route, route_line, path_item in _entries(node):
                    self._read_path(route, route_line, path_item)
            elif key in ("components", "definitions"):
                self._open_section(line, 2, key)
                self._read_schemas(_child(node, "schemas") if key == "components" else node)
        return self.outline

    def _open_section(self, line: int, level: int, text: str) -> None:
        self.outline.open_section(self.outline.add("heading", line, None, text, number=level))

    def _declare(self, line: int, kind: str, name: str, node: Node) -> Block:
        block = self.outline.add("object", line, None, name, kind)
        block.subject = name
        self._describe(node, block)
        return block

    def _describe(self, node: Node | None, parent: Block | None) -> None:
        for key, line, value in _entries(node):
            if key in ("summary", "description"):
                self.outline.add("paragraph", line, parent, _text(value))
            elif key == "deprecated" and _text(value) == "true":
                self.outline.add("note", line, parent, label="deprecated")

    def _read_path(self, route: str, route_line: int, path_item: Node) -> None:
        operations = [entry for entry in _entries(path_item) if entry[0] in HTTP_METHODS]
        for place, (method, line, operation) in enumerate(operations):
            name = f"{method.upper()} {route}"
            self._open_section(line if place else route_line, 2, name)
            endpoint = self._declare(line, "endpoint", name, operation)
            self.outline.spans.append(Span(endpoint, line, name, "endpoint"))
            for owner in (path_item, operation):
                for parameter in map(self._follow, _items(_child(owner, "parameters"))):
                    is_required = _text(parameter, "required") == "true"
                    at = parameter.start_mark.line + 1
                    self._add_field(endpoint, at, _text(parameter, "name"), parameter, is_required)

    def _read_schemas(self, schemas: Node | None) -> None:
        for name, line, schema in _entries(schemas):
            self._open_section(line, 3, name)
            block = self._declare(line, "schema", name, schema)
            required = {_text(item) for item in _items(_child(schema, "required"))}
            for field, field_line, node in _entries(_child(schema, "properties")):
                self._add_field(block, field_line, field, node, field in required)

    def _add_field(self, owner: Block, line: int, name: str, node: Node, is_required: bool) -> None:
        if name:
            self.outline.add("row", line, owner).cells = {
                "field": name,
                "required": "yes" if is_required else "",
                "default": _text(node, "default") or _text(node, "schema", "default"),
                "deprecated": "yes" if _text(node, "deprecated") == "true" else "",
                "description": _text(node, "description"),
            }

    def _follow(self, node: Node) -> Node:
        """The node that a local `$ref` stands for."""
        reference = _text(node, "$ref")
        target = _child(self.root, *reference[2:].split("/")) if reference[:2] == "#/" else None
        return target or node
