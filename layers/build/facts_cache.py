"""Each file's parsed facts, kept under its content's id: a rename or a revert parses nothing."""

from pathlib import Path

from opora.layers.build.manifest import FileState, facts_folder_name
from opora.layers.core.workspace import written_whole
from opora.layers.syntax.facts import FileFacts, decode_facts, encode_facts


class FactsCache:
    def __init__(self, build_folder: Path, version: str) -> None:
        self._folder = build_folder / facts_folder_name(version)

    def get(self, state: FileState | None) -> FileFacts | None:
        if state is None or state.language is None:
            return None
        try:
            return decode_facts((self._folder / state.content_id).read_bytes())
        except FileNotFoundError:
            return None

    def put(self, state: FileState, facts: FileFacts) -> None:
        with written_whole(self._folder / state.content_id) as draft:
            draft.write_bytes(encode_facts(facts))
