"""Requests as files in the format of OpenAI's Batch API, for a provider's bulk rate or a queue.

A folder holds the requests that one run waits for, and the files of replies that came so far.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from opora.layers.core.errors import InputError
from opora.layers.core.masking import mask_secrets
from opora.layers.core.workspace import written_whole
from opora.queries.llm.cache import request_id
from opora.queries.llm.faults import ProviderError
from opora.queries.llm.prompts import Prompt
from opora.queries.llm.providers import openai
from opora.queries.llm.providers.base import Completion, tidied
from opora.queries.llm.providers.endpoint import refusal
from opora.queries.llm.settings import ModelSettings, ProviderSettings

REQUEST_FILES = "requests-[0-9][0-9][0-9].jsonl"
# Under the limits of one upload to OpenAI.
MAX_REQUESTS_PER_FILE = 50_000
MAX_FILE_BYTES = 150_000_000


class _Response(msgspec.Struct):
    status_code: int = 200
    body: Any = None


class _ReplyLine(msgspec.Struct):
    custom_id: str
    response: _Response | None = None
    error: Any = None


class Batch:
    def __init__(self, folder: Path, provider: ProviderSettings, settings: ModelSettings) -> None:
        if folder.exists() and not folder.is_dir():
            raise InputError("a file, not a folder", "Give --batch a folder.", folder)
        self.folder, self._provider, self._settings = folder, provider, settings
        self.waiting: dict[str, bytes] = {}
        self._replies: dict[str, Completion | ProviderError] = {}
        for file in sorted(set(folder.glob("*.jsonl")) - set(folder.glob(REQUEST_FILES))):
            for custom_id, reply in _read_replies(file):
                # A failed request may have been sent again, with a file of its own for the reply.
                if not isinstance(self._replies.get(custom_id), Completion):
                    self._replies[custom_id] = reply

    @property
    def paid_tokens(self) -> int:
        return sum(r.tokens for r in self._replies.values() if isinstance(r, Completion))

    def reply(self, prompt: Prompt) -> Completion | ProviderError | None:
        reply = self._replies.get(self._id(prompt))
        return tidied(reply, prompt) if isinstance(reply, Completion) else reply

    def is_waiting_for(self, prompt: Prompt) -> bool:
        return self._id(prompt) in self.waiting

    def add(self, prompt: Prompt) -> None:
        line = {
            "custom_id": self._id(prompt),
            "method": "POST",
            "url": "/v1/chat/completions",
            "body": openai.request_body(self._provider, prompt, self._settings),
        }
        self.waiting[self._id(prompt)] = msgspec.json.encode(line) + b"\n"

    def write_requests(self) -> list[Path]:
        """Replace the earlier files, so that the folder shows only what is still to be sent."""
        for earlier in self.folder.glob(REQUEST_FILES):
            earlier.unlink()
        files = []
        for number, lines in enumerate(self._in_parts(), 1):
            files.append(self.folder / f"requests-{number:03}.jsonl")
            with written_whole(files[-1]) as draft:
                draft.write_bytes(b"".join(lines))
        return files

    def _in_parts(self) -> Iterator[list[bytes]]:
        lines: list[bytes] = []
        size = 0
        for line in self.waiting.values():
            if len(lines) == MAX_REQUESTS_PER_FILE or size + len(line) > MAX_FILE_BYTES:
                yield lines
                lines, size = [], 0
            lines.append(line)
            size += len(line)
        if lines:
            yield lines

    def _id(self, prompt: Prompt) -> str:
        return request_id(self._provider, self._settings, prompt)


def _read_replies(file: Path) -> Iterator[tuple[str, Completion | ProviderError]]:
    with file.open("rb") as lines:
        for number, text in enumerate(lines, 1):
            if not (text := text.removeprefix(b"\xef\xbb\xbf").strip()):
                continue
            try:
                line = msgspec.json.decode(text, type=_ReplyLine)
            except (ValueError, msgspec.DecodeError, RecursionError) as error:
                raise InputError(
                    f"not a batch reply: {error}",
                    "Download the file again, or move it out of the folder.",
                    f"{file}:{number}",
                ) from None
            # With neither, it is a request: a copy of what was sent.
            if line.response or line.error:
                yield line.custom_id, _reply_of(line)


def _reply_of(line: _ReplyLine) -> Completion | ProviderError:
    response = line.response or _Response(500, {"error": line.error})
    try:
        if response.status_code != 200:
            raise refusal(response.status_code, msgspec.json.encode(response.body or line.error))
        return openai.completion_of(msgspec.convert(response.body, openai.ChatResponse))
    except msgspec.ValidationError as error:
        return ProviderError("malformed", str(error))
    except ProviderError as error:
        return ProviderError(error.fault, mask_secrets(error.detail))
