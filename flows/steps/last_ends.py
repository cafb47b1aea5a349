"""How each schedule's and each repository's last job ended, for `opora status`."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Literal

import msgspec

from opora.flows.steps.stopwatch import utc_now
from opora.layers.core.ids import digest
from opora.layers.core.masking import mask_secrets
from opora.layers.core.workspace import Workspace, written_whole

Job = Literal["schedule", "repository"]


class LastEnd(msgspec.Struct):
    """The warehouse cannot tell this: a job that finds nothing new does not write to it."""

    succeeded_at: datetime | None = None
    failure: str | None = None  # of the latest attempt


def note_end(workspace: Workspace, job: Job, name: str, error: Exception | None = None) -> None:
    end = LastEnd(utc_now())
    if error:
        failure = mask_secrets(str(error) or type(error).__name__).partition("\n")[0]
        end = LastEnd(last_end(workspace, job, name).succeeded_at, failure)
    # On a full disk the job's own outcome matters more, and its silence will show as overdue.
    with suppress(OSError), written_whole(_file(workspace, job, name)) as draft:
        draft.write_bytes(msgspec.json.encode(end))


def last_end(workspace: Workspace, job: Job, name: str) -> LastEnd:
    try:
        return msgspec.json.decode(_file(workspace, job, name).read_bytes(), type=LastEnd)
    except (OSError, ValueError, msgspec.DecodeError):
        return LastEnd()


def _file(workspace: Workspace, job: Job, name: str) -> Path:
    return workspace.folder / "last_ends" / digest(job, name)
