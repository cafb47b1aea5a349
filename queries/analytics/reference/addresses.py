"""Where each module, symbol and entrypoint is in the reference, and links to them."""

import re

from opora.layers.core.ids import digest
from opora.queries.analytics.reference.codebase import Codebase, Entrypoint, Symbol
from opora.queries.analytics.reference.markup import code

MODULES_FOLDER = "modules"
MAX_NAME_CHARS = 80


class Addresses:
    def __init__(self, codebase: Codebase) -> None:
        self.symbols = codebase.symbols
        self.module_names = {
            s.path: s.qualified_name for s in self.symbols.values() if s.kind == "module"
        }
        self.pages: dict[str, str] = {}
        self.anchors: dict[str, str] = {}
        page_names: set[str] = set()
        for module, members in codebase.modules.items():
            name = _unused(module.qualified_name, page_names, r"[^\w.-]+")
            self.pages[module.path] = f"{name}.md"
            anchors: set[str] = set()
            for member in members:
                self.anchors[member.symbol_id] = _unused(self.short_name(member), anchors)
        anchors = set()
        for entrypoint in codebase.entrypoints:
            self.anchors[entrypoint.entrypoint_id] = _unused(entrypoint.title, anchors)

    def short_name(self, symbol: Symbol) -> str:
        """Its name within its module."""
        return symbol.qualified_name.removeprefix(f"{self.module_names.get(symbol.path)}.")

    def anchor(self, any_id: str) -> str:
        return f'<a id="{self.anchors[any_id]}"></a>'

    def symbol_link(self, symbol_id: str | None, folder: str = f"{MODULES_FOLDER}/") -> str:
        """A link from a page that finds the modules in `folder`, or else a bare name."""
        symbol = self.symbols.get(symbol_id or "")
        if symbol is None:
            return ""
        name = code(self.short_name(symbol))
        if symbol.symbol_id in self.anchors:
            return f"[{name}]({folder}{self.pages[symbol.path]}#{self.anchors[symbol.symbol_id]})"
        if symbol.kind == "module" and symbol.path in self.pages:
            return f"[{name}]({folder}{self.pages[symbol.path]})"
        return name

    def entrypoint_link(self, entrypoint: Entrypoint, page: str) -> str:
        return f"[{code(entrypoint.title)}]({page}#{self.anchors[entrypoint.entrypoint_id]})"


def _unused(name: str, taken: set[str], unsafe: str = r"\W+") -> str:
    """A safe name that differs from the others in more than case, as some file systems need."""
    safe = re.sub(unsafe, "-", name).strip("-.")[:MAX_NAME_CHARS].lower() or "root"
    if safe in taken:
        safe = f"{safe}-{digest(name, len(taken))[:6]}"
    taken.add(safe)
    return safe
