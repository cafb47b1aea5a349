"""One repository at one snapshot. Nothing is opened until a question needs it."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any

from opora.layers.core.words import fold
from opora.layers.search.index import SearchIndex
from opora.layers.services.layout import Layout
from opora.layers.warehouse.history import Snapshot
from opora.queries.contracts.evidence import Evidence, Part
from opora.queries.contracts.routing import Layer
from opora.queries.retrieval.retriever import Retriever
from opora.queries.retrieval.settings import RetrievalSettings


class Member:
    def __init__(
        self, snapshot: Snapshot, open_index: Callable[[], SearchIndex], settings: RetrievalSettings
    ) -> None:
        self.snapshot, self.repo, self.snapshot_id = snapshot, snapshot.repo, snapshot.snapshot_id
        self._open_index, self.settings = open_index, settings

    @cached_property
    def index(self) -> SearchIndex:
        return self._open_index()

    @cached_property
    def retriever(self) -> Retriever:
        return Retriever(self.index, self.settings)

    @cached_property
    def paths(self) -> list[str]:
        return self.index.paths.listed(range(len(self.index.paths)))

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.repo, self.paths)

    def definitions(self, name: str) -> list[int]:
        """The symbols of a name, which may come with any of its owners: `Cart.total`."""
        *owners, last = fold(name).replace("::", ".").removesuffix("()").split(".")
        found = self.index.symbols_by_name[last].tolist()
        if not owners:
            return found  # type: ignore[no-any-return]
        qualified_name = self.index.symbols.reader("qualified_name")
        return [s for s in found if set(owners) <= set(fold(qualified_name(s)).split("."))]

    def files_like(self, path: str) -> list[int]:
        """The files whose paths end with this one, or with which it ends."""
        asked = "/" + path.replace("\\", "/").removeprefix("./").strip("/").lower()
        named = self.index.files_by_name[asked.rpartition("/")[2]].tolist()
        paths = {file: "/" + self.index.paths[file].lower() for file in named}
        return [f for f, own in paths.items() if own.endswith(asked) or asked.endswith(own)]

    def has_folder(self, path: str) -> bool:
        asked = path.strip("/").lower()
        inside = self.index.files_by_folder[asked.rpartition("/")[2]].tolist()
        return any(f"/{asked}/" in f"/{self.index.paths[file].lower()}" for file in inside)

    def symbol_at(self, path: str, line: int, symbol_id: str | None = None) -> int | None:
        """The symbol with this id, or else the one around the line."""
        if (file := self.index.paths.find(path)) is None:
            return None
        id_of = self.index.symbols.reader("symbol_id")
        inside = self.index.symbols_in_file[file].tolist()
        found = next((s for s in inside if id_of(s) == symbol_id), None) if symbol_id else None
        return self.index.symbol_at(file, line) if found is None else found

    def cite(
        self, layer: Layer, part: Part, path: str, first: int, last: int = 0, /, **fields: Any
    ) -> list[Evidence]:
        """The lines as one item; as none if the file has no such text, or too much on one line."""
        if (file := self.index.paths.find(path)) is None:
            return []
        last = min(max(first, last), self.index.file(file).line_count)
        end = min(last, first + self.settings.max_lines - 1)
        while len(text := self.index.text(file, first, end)) > self.settings.max_chars:
            end = (first + end - 1) // 2
        if not 1 <= first <= end:
            return []
        if (symbol := self.index.symbol_at(file, first)) is not None:
            around = self.index.symbol(symbol)
            fields = {"symbol_id": around.symbol_id, "title": around.qualified_name} | fields
        item = Evidence(
            layer=layer,
            part=part,
            path=path,
            start_line=first,
            end_line=end,
            text=text,
            omitted_lines=last - end,
            score=fields.pop("score", 1.0),
            **fields,
        )
        return [item]

    def cite_symbol(self, symbol: int, part: Part) -> list[Evidence]:
        """The line that names it."""
        record = self.index.symbol(symbol)
        return self.cite(
            "C1",
            part,
            self.index.paths[record.file],
            record.line,
            symbol_id=record.symbol_id,
            title=record.qualified_name,
            kind=record.kind,
            signature=record.signature,
            ranked_by="named in the question",
        )

    def cite_section(self, path: str, line: int, mention: str) -> list[Evidence]:
        """The passage of a document around a line."""
        file = self.index.paths.find(path)
        if file is None or (passage := self.index.passage_at(file, line)) is None:
            return []
        record = self.index.passage(passage)
        fields = {"title": record.headings, "detail": mention, "ranked_by": "mentions the name"}
        return self.cite("D6", "doc", path, record.start_line, record.end_line, **fields)

    def with_repo(self, item: Evidence) -> Evidence:
        """The item with this repository's name on it, unless it has another's."""
        return item if item.repo else replace(item, repo=self.repo, snapshot_id=self.snapshot_id)
