"""Real folders and git repositories for the tests to read."""

import os
import subprocess
from pathlib import Path

from opora.layers.sources.scan import scan
from opora.layers.sources.settings import IndexSettings

COMMIT_TIME = "2026-03-01T15:00:00+03:00"


def git(folder: Path, *arguments: str, stdin: str = "") -> str:
    environment = os.environ | {
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_AUTHOR_DATE": COMMIT_TIME,
        "GIT_COMMITTER_DATE": COMMIT_TIME,
    }
    command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", *arguments]
    return subprocess.check_output(
        command, cwd=folder, env=environment, input=stdin, text=True
    ).rstrip("\n")


def write(folder: Path, files: dict[str, str | bytes]) -> Path:
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def commit(folder: Path, files: dict[str, str | bytes]) -> str:
    """Write and commit files, ignored or not, in a repository that is made if need be."""
    write(folder, files)
    if not (folder / ".git").exists():
        git(folder, "init", "--quiet", "--initial-branch=main", "--template=")
    git(folder, "add", "--force", ".")
    git(folder, "commit", "--quiet", "--message=Change")
    return git(folder, "rev-parse", "HEAD")


def skip_reasons(root: Path, **settings: object) -> dict[str, str | None]:
    return {entry.path: entry.skip_reason for entry in scan(root, IndexSettings(**settings))}


def kept(root: Path, **settings: object) -> list[str]:
    return [path for path, reason in skip_reasons(root, **settings).items() if reason is None]


def contents(folder: Path) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
