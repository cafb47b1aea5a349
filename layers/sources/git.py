"""Running git so that it asks nothing, and runs nothing that a repository supplies."""

import os
import re
import shutil
import signal
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import IO, NamedTuple

from opora.layers.core.errors import OporaError, TransientError

# An older git ignores settings given in the environment, such as those of _CONFIG.
MIN_VERSION = (2, 31)
TIME_LIMIT_S = 3600
SUBMODULE_MODE = "160000"
SYMLINK_MODE = "120000"

# These outrank a repository's own configuration, which could name programs to run.
_CONFIG = (
    ("core.fsmonitor", "false"),
    ("core.hooksPath", os.devnull),
    # Housekeeping must not outlive the lock on a mirror.
    ("gc.autoDetach", "false"),
    ("maintenance.autoDetach", "false"),
)
_ENVIRONMENT = {
    "GCM_INTERACTIVE": "never",
    "GIT_ALLOW_PROTOCOL": "",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
    "SSH_ASKPASS_REQUIRE": "never",
}
# Set when Opora runs from a git hook, these would point git at that hook's repository.
_INHERITED_LOCATIONS = frozenset(
    {
        "GIT_ALTERNATE_OBJECT_DIRECTORIES",
        "GIT_COMMON_DIR",
        "GIT_INDEX_FILE",
        "GIT_NAMESPACE",
        "GIT_OBJECT_DIRECTORY",
        "GIT_QUARANTINE_PATH",
        "GIT_WORK_TREE",
    }
)


class GitError(OporaError):
    """Git is missing or has failed; `what` holds its own words."""


class Commit(NamedTuple):
    id: str
    committed_at: datetime  # naive UTC


@dataclass(frozen=True)
class Git:
    """One repository. It reaches no remote unless `environment` allows a protocol."""

    git_dir: Path
    config: tuple[tuple[str, str], ...] = ()
    environment: Mapping[str, str] = field(default_factory=dict, repr=False)

    def run(self, *arguments: str) -> str:
        with self.start(*arguments) as process:
            try:
                output, complaint = process.communicate(timeout=TIME_LIMIT_S)
            except subprocess.TimeoutExpired:
                raise TransientError(f"git {arguments[0]} took over {TIME_LIMIT_S} s.") from None
        if process.returncode:
            raise GitError(complaint.decode(errors="replace").strip(), where=self.git_dir)
        return os.fsdecode(output)

    def records(self, *arguments: str) -> Iterator[tuple[list[str], str]]:
        """The fields and the path of each record that `ls-tree -z` or `ls-files -sz` prints."""
        for record in self.run(*arguments).split("\0")[:-1]:
            fields, _, path = record.partition("\t")
            yield fields.split(), path

    def object_id(self, revision: str) -> str | None:
        if "\0" in revision or revision.startswith(("-", "^")):
            return None
        try:
            return self.run("rev-parse", "--verify", "--quiet", revision).strip()
        except GitError:
            return None

    def commit(self, ref: str) -> Commit | None:
        named = self.object_id(ref)
        commit_id = named and self.object_id(named + "^{commit}")
        if not commit_id:
            return None
        seconds = self.run("rev-list", "--max-count=1", "--timestamp", commit_id, "--").split()[0]
        return Commit(commit_id, commit_time(seconds))

    @contextmanager
    def start(
        self, *arguments: str, stdin: IO[bytes] | int = subprocess.DEVNULL
    ) -> Iterator["subprocess.Popen[bytes]"]:
        process = subprocess.Popen(
            [find_git(), *arguments],
            cwd=self.git_dir.parent,
            env=self._whole_environment(),
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            # With no terminal, ssh cannot stop to ask for a passphrase.
            start_new_session=True,
        )
        with process:
            try:
                yield process
            except BaseException:
                # Ctrl-C does not reach another session by itself.
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                raise

    def _whole_environment(self) -> dict[str, str]:
        variables = {k: v for k, v in os.environ.items() if k not in _INHERITED_LOCATIONS}
        variables |= {**_ENVIRONMENT, **self.environment, "GIT_DIR": str(self.git_dir)}
        # A CI server lends its credentials this way. Left unset, git would look for a dialog.
        variables.setdefault("GIT_ASKPASS", "")
        # Unlike `-c`, the environment is not shown to the machine's other users.
        count = int(variables.get("GIT_CONFIG_COUNT") or 0)
        for key, value in _CONFIG + self.config:
            variables[f"GIT_CONFIG_KEY_{count}"] = key
            variables[f"GIT_CONFIG_VALUE_{count}"] = value
            count += 1
        return variables | {"GIT_CONFIG_COUNT": str(count)}


def commit_time(seconds: str) -> datetime:
    """In naive UTC. Git accepts any number, or none, for a time."""
    bounded = min(int(seconds), 2**33) if seconds.isdecimal() else 0
    return datetime.fromtimestamp(bounded, UTC).replace(tzinfo=None)


def find_git() -> str:
    """The program, provided that it is new enough to heed our settings."""
    program = shutil.which("git")
    if program is None:
        raise GitError("git is not installed.", "Install it to index a URL or a ref.")
    if (version := _version_of(program)) < MIN_VERSION:
        found, needed = (".".join(map(str, each)) for each in (version, MIN_VERSION))
        raise GitError(f"git {found} is too old.", f"Install git {needed} or later.", program)
    return program


@cache
def _version_of(program: str) -> tuple[int, ...]:
    printed = subprocess.run([program, "--version"], capture_output=True, check=False).stdout
    version = re.search(rb"(\d+)\.(\d+)", printed)
    return tuple(map(int, version.groups())) if version else (0,)


def is_bare_repository(folder: Path) -> bool:
    return (folder / "HEAD").is_file() and all((folder / n).is_dir() for n in ("objects", "refs"))
