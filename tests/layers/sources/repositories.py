"""Real folders and git repositories for the tests to read."""

from pathlib import Path

from opora.layers.sources.scan import scan
from opora.layers.sources.settings import IndexSettings
from tests.support import git

COMMIT_TIME = "2026-03-01T15:00:00+03:00"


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
    git(folder, "commit", "--quiet", "--message=Change", when=COMMIT_TIME)
    return git(folder, "rev-parse", "HEAD")


def skip_reasons(root: Path, **settings: object) -> dict[str, str | None]:
    return {entry.path: entry.skip_reason for entry in scan(root, IndexSettings(**settings))}


def kept(root: Path, **settings: object) -> list[str]:
    return [path for path, reason in skip_reasons(root, **settings).items() if reason is None]


def contents(folder: Path) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
