"""Each file's parsed facts, kept under its content's id: a rename or a revert parses nothing."""

from pathlib import Path

from opora.layers.build.manifest import FileState, facts_folder_name
from opora.layers.build.registry import Versions
from opora.layers.core.seals import DamagedError, read_checked, write_checked
from opora.layers.syntax.facts import FileFacts, decode_facts


class FactsCache:
    def __init__(self, build_folder: Path, versions: Versions) -> None:
        self._folder = build_folder / facts_folder_name(versions)

    def find(self, state: FileState) -> FileFacts | None:
        encoded = read_checked(self._folder / state.content_id)
        return decode_facts(encoded) if encoded else None

    def of(self, state: FileState | None) -> FileFacts | None:
        """None only for a file that is absent or was not parsed: lost facts are never taken so."""
        if state is None or state.language is None:
            return None
        if facts := self.find(state):
            return facts
        raise DamagedError("parsed facts are missing or damaged", "Run this again.", self._folder)

    def put(self, state: FileState, encoded: bytes) -> FileFacts:
        write_checked(self._folder / state.content_id, encoded)
        return decode_facts(encoded)
