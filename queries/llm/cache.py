"""Replies on disk, a file for each, written as they arrive."""

import hashlib
import logging
from pathlib import Path

import msgspec

from opora.layers.core.workspace import written_whole
from opora.queries.llm.prompts import Prompt
from opora.queries.llm.providers.base import Completion
from opora.queries.llm.settings import ModelSettings, ProviderSettings

log = logging.getLogger(__name__)


class _Entry(msgspec.Struct):
    completion: Completion
    max_tokens: int


class ReplyCache:
    def __init__(self, folder: Path, settings: ModelSettings) -> None:
        self._folder, self._settings = folder, settings
        self._warned = False

    def get(self, provider: ProviderSettings, prompt: Prompt) -> Completion | None:
        if not self._settings.cache:
            return None
        try:
            entry = msgspec.json.decode(self._path(provider, prompt).read_bytes(), type=_Entry)
        except (OSError, ValueError, msgspec.DecodeError):
            return None
        # max_tokens is not in the file's name, so raising it asks again only where it mattered.
        if entry.completion.ending == "truncated" and entry.max_tokens < self._settings.max_tokens:
            return None
        return entry.completion

    def put(self, provider: ProviderSettings, prompt: Prompt, completion: Completion) -> None:
        # An empty reply may be an accident, so it is asked for again. A filtered one would recur.
        if not self._settings.cache or completion.ending == "empty":
            return
        entry = _Entry(completion, self._settings.max_tokens)
        try:
            with written_whole(self._path(provider, prompt)) as draft:
                draft.write_bytes(msgspec.json.encode(entry))
        except OSError as error:
            if not self._warned:
                self._warned = True
                log.warning("Replies are not being cached, so a repeat will pay again: %s", error)

    def _path(self, provider: ProviderSettings, prompt: Prompt) -> Path:
        name = request_id(provider, self._settings, prompt)
        return self._folder / name[:2] / f"{name[2:]}.json"


def request_id(provider: ProviderSettings, settings: ModelSettings, prompt: Prompt) -> str:
    # Two servers may call different models by one name, such as "default".
    server = [provider.base_url] if provider.base_url else []
    request = (provider.kind, provider.model, settings.temperature, prompt, *server)
    return hashlib.sha256(msgspec.json.encode(request)).hexdigest()
