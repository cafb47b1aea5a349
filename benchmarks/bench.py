"""What the benchmarks share: the corpus, and timing a whole process."""

import os
import shutil
import statistics
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

DJANGO = "django==5.2.3"
EDITED_FILES = {
    "a leaf": "django/contrib/humanize/templatetags/humanize.py",
    "a utility": "django/utils/text.py",
    "`db/models/base.py`": "django/db/models/base.py",
}
ENVIRONMENT = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"} | {
    "DO_NOT_TRACK": "1",
    "PREFECT_API_URL": "",
    **dict.fromkeys(["CODEGRAPH_NO_UPDATE_CHECK", "CODEGRAPH_NO_DAEMON"], "1"),
    "CODEGRAPH_NO_DOWNLOAD": "1",
    "CODEGRAPH_TELEMETRY": "0",
}


class Cost(NamedTuple):
    seconds: float
    peak_mib: float  # of the largest single process


def timed(*command: object, cwd: Path | None = None) -> Cost:
    with tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), cwd=cwd, env=ENVIRONMENT, stdout=output, stderr=output
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - started, status
        if status:
            output.seek(0)
            sys.exit(f"{command} failed:\n{output.read().decode()[-2000:]}")
    return Cost(seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))


def opora(*arguments: object, db: Path) -> Cost:
    return timed(sys.executable, "-m", "opora.flows.cli", *arguments, "--db", db)


def alternating(repeats: int, *rivals: Callable[[], Cost]) -> list[Cost]:
    """Each rival's median time and highest peak. Taking turns shares the machine's noise."""
    rounds = [[rival() for rival in rivals] for _ in range(repeats)]
    return [
        Cost(statistics.median(c.seconds for c in costs), max(c.peak_mib for c in costs))
        for costs in zip(*rounds, strict=True)
    ]


def django_checkout(work: Path) -> Path:
    """Django's source distribution as a git repository, with no edits."""
    root = work / "django"
    if not root.exists():
        with tempfile.TemporaryDirectory(dir=work) as download:
            pip = ("pip", "download", "--no-deps", "--no-binary", "django", "--dest", download)
            timed(sys.executable, "-m", *pip, DJANGO)
            with tarfile.open(next(Path(download).glob("*.tar.gz"))) as archive:
                archive.extractall(Path(download, "tree"), filter="data")
            tree = next(Path(download, "tree").iterdir())
            identity = ("-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com")
            for step in (("init",), ("add", "."), (*identity, "commit", "-m", "Django")):
                timed("git", *step, cwd=tree)
            tree.rename(root)
    timed("git", "checkout", ".", cwd=root)
    return root


def copies_of(root: Path, folder: Path, count: int) -> Path:
    """One repository of several projects. No two files are equal, so each one is parsed."""
    shutil.rmtree(folder, ignore_errors=True)
    for number in range(count):
        copy = shutil.copytree(
            root, folder / f"project{number}", ignore=shutil.ignore_patterns(".*")
        )
        for file in copy.rglob("*.py"):
            file.write_bytes(file.read_bytes() + f"\n# Copy {number}\n".encode())
    return folder


def add_function(file: Path) -> None:
    """No easy edit: it changes the symbols and the calls, and so every symbol's tests."""
    with file.open("a") as source:
        source.write(f"\n\ndef added_{time.time_ns()}(rows):\n    return sorted(rows.values())\n")


def forget(db: Path) -> None:
    db.unlink(missing_ok=True)
    shutil.rmtree(f"{db}.work", ignore_errors=True)


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(titles: Sequence[str]) -> None:
    print_row(*titles)
    print("|---" * len(titles) + "|")
