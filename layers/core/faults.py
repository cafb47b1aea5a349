"""Faults of our own that cost one file, not the run.

Each becomes that file's `reason` in `files`, with the status `partial`, and the next index tries
the file again.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from opora.layers.core.errors import OporaError

# A reason starts with one of these, which says what the file lacks.
NOT_PARSED = "not parsed"  # everything but its text, or that too if reading it failed
NOT_LINKED = "not linked"  # some of its calls, imports and facts
ENTRYPOINTS_NOT_READ = "entrypoints not read"
NOT_DERIVED = "not derived"  # a whole analysis is missing, for its neighbours too

# In place of a path, for a fault that is no one file's. The build puts it down to the first.
ANY_FILE = ""

MAX_REASON_CHARS = 300

Faults = dict[str, str]  # by path, the reason for the file's first fault

_recorded: ContextVar[Faults | None] = ContextVar("faults", default=None)


@contextmanager
def recording() -> Iterator[Faults]:
    """Gather the faults that `confined` catches meanwhile."""
    faults: Faults = {}
    token = _recorded.set(faults)
    try:
        yield faults
    finally:
        _recorded.reset(token)


@contextmanager
def confined(path: str, loss: str) -> Iterator[None]:
    """Record an exception against a file, and go on. Where nobody records, it is raised."""
    try:
        yield
    except (OporaError, OSError, MemoryError):
        raise  # the machine's trouble, which would strike the next file too
    except Exception as error:
        if (faults := _recorded.get()) is None:
            raise
        # Where the stack ran out differs from one run to the next.
        detail = "nested too deeply" if isinstance(error, RecursionError) else error
        faults.setdefault(path, f"{loss}: {type(error).__name__}: {detail}"[:MAX_REASON_CHARS])
