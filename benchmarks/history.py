"""Index a repository commit by commit, and compare the rows and answers with clean builds."""

import filecmp
import subprocess
import sys
import tempfile
from argparse import ArgumentParser
from pathlib import Path

import duckdb

from benchmarks import bench
from benchmarks.questions import make_questions, write_log
from opora.layers.core.workspace import Workspace
from opora.layers.search.store import FILE_NAME
from opora.layers.warehouse.tables import LAYERS


def differences(kept: Path, clean: Path, queries: dict[str, str]) -> list[str]:
    """The names of the queries whose rows differ. `{db}` in a query stands for either file."""
    with duckdb.connect() as db:
        db.execute(f"ATTACH '{kept}' AS kept (READ_ONLY); ATTACH '{clean}' AS clean (READ_ONLY)")

        def rows(query: str, side: str) -> list[tuple[object, ...]]:
            return db.execute(f"USE {side}; {query} ORDER BY ALL").fetchall()

        return [name for name, q in queries.items() if rows(q, "kept") != rows(q, "clean")]


def differing_indexes(kept: Path, clean: Path) -> list[str]:
    """One that was spliced from an earlier snapshot's has the bytes of a clean one."""
    work, clean_work = (Workspace.at(db).folder for db in (kept, clean))
    (index,) = clean_work.glob(f"search/*/*/{FILE_NAME}")
    is_same = filecmp.cmp(index, work / index.relative_to(clean_work), shallow=False)
    return [] if is_same else ["the search index"]


def main(repository: Path, count: int, every: int, questions: int, work: Path) -> int:
    source, kept, clean = work / "source", work / "kept.duckdb", work / "clean.duckdb"
    bench.timed("git", "clone", "--shared", repository, source)
    listing = ["git", "rev-list", "--first-parent", "--reverse", f"--max-count={count}", "HEAD"]
    commits = subprocess.check_output(listing, cwd=source, text=True).split()
    layers = {name: f"FROM {name}" for name in LAYERS}
    failures = 0
    bench.print_header(["Commit", "Reindex", "Differs in"])
    for number, commit in enumerate(commits, 1):
        bench.timed("git", "checkout", commit, cwd=source)
        cost, found = bench.opora("index", source, "--allow-shrink", db=kept), ["not compared"]
        if number % every == 0 or number == len(commits):
            bench.forget(clean)
            bench.opora("index", source, db=clean)
            found = differences(kept, clean, layers) + differing_indexes(kept, clean)
            failures += len(found)
        bench.print_row(commit[:10], f"{cost.seconds:.1f} s", ", ".join(found) or "nothing")

    log = write_log(work / "log.jsonl", make_questions(clean, questions), questions)
    for db in (kept, clean):
        bench.opora("replay", log, "--run", "last", db=db)
    found = differences(kept, clean, {view: f"FROM {view}" for view in ("results", "evidence")})
    bench.print_row(f"{questions} questions", "", ", ".join(found) or "nothing")
    return failures + len(found)


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--commits", type=int, default=30, help="the latest so many")
    parser.add_argument("--every", type=int, default=5, help="compare after so many commits")
    parser.add_argument("--questions", type=int, default=200)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        sizes = options.commits, options.every, options.questions
        sys.exit(bool(main(options.repository.resolve(), *sizes, Path(folder))))
