"""A replay over many repositories with none named, beside the same with each row's given.

The repositories are Django's packages. They share much of their vocabulary, so more of them are
worth searching for a question than a company's usually are.
"""

import json
import random
import shutil
import tomllib
from argparse import ArgumentParser
from functools import partial
from pathlib import Path

import duckdb

from benchmarks import bench
from benchmarks.bench import Cost

HERE = Path(__file__).parent
PACKAGES = ("*", "contrib/*", "contrib/gis/*", "core/*", "db/*", "db/backends/*")


def packages(django: Path, count: int) -> list[Path]:
    """The largest that hold no other."""
    folders = {file.parent for glob in PACKAGES for file in django.glob(f"{glob}/__init__.py")}
    leaves = sorted(folder for folder in folders if not any(f.parent == folder for f in folders))
    size = {folder: sum(file.stat().st_size for file in folder.rglob("*.py")) for folder in leaves}
    return sorted(leaves, key=size.__getitem__, reverse=True)[:count]


def make_rows(db: Path, repos: list[str], count: int) -> list[dict[str, str]]:
    """Distinct questions, each about one repository's own subjects."""
    recipe = tomllib.loads((HERE / "questions.toml").read_text("utf-8"))
    words = {kind: text.split() for kind, text in recipe["words"].items()}
    subjects = {}
    with duckdb.connect(db, read_only=True) as warehouse:
        for repo in repos:
            # Temporary tables hide the views of the same names.
            for view in ("files", "c1_symbol_catalog", "c3_entrypoints", "d0_doc_chunks"):
                own = f'FROM "{db.stem}".main.{view} WHERE repo = ?'
                warehouse.execute(f"CREATE OR REPLACE TEMP TABLE {view} AS {own}", [repo])
            found = warehouse.execute((HERE / "subjects.sql").read_text()).fetchall()
            subjects[repo] = dict(found) | words
    chance = random.Random(0)

    class Subjects(dict[str, str]):
        def __missing__(self, kind: str) -> str:
            return chance.choice(subjects[self["repo"]][kind])

    rows: dict[str, str] = {}
    while len(rows) < count:
        repo = chance.choice(repos)
        try:
            rows.setdefault(
                chance.choice(recipe["templates"]).format_map(Subjects(repo=repo)), repo
            )
        except KeyError:  # it has no routes, or no documents
            continue
    return [{"query": query, "repo": repo} for query, repo in rows.items()]


def main(work: Path, repositories: int, questions: int, repeats: int) -> None:
    work.mkdir(parents=True, exist_ok=True)
    db = work / "repositories.duckdb"
    opora = partial(bench.opora, db=db)
    bench.forget(db)
    folders = packages(bench.django_checkout(work) / "django", repositories)
    repos = [f"team{number:02}" for number in range(len(folders))]
    settings = work / "repositories.toml"
    entries = zip(map(json.dumps, map(str, folders)), repos, strict=True)
    settings.write_text(
        "".join(f'[[repositories]]\nsource = {s}\nname = "{n}"\n' for s, n in entries)
    )
    opora("index", "--config", settings)

    rows = make_rows(db, repos, questions)
    without_runs = shutil.copy(db, work / "repositories-without-runs.duckdb")

    def replay(*fields: str) -> Cost:
        log = work / "repositories.jsonl"
        log.write_text("".join(json.dumps({f: row[f] for f in fields}) + "\n" for row in rows))
        shutil.copy(without_runs, db)
        return opora("replay", log)

    given, found = bench.alternating(
        repeats, lambda: replay("query", "repo"), lambda: replay("query")
    )
    bench.print_header(["Work", "Repository found", "Repository given", "Ratio", "Target"])
    bench.print_row(
        f"Replay of {questions:,} questions over {len(repos)} repositories",
        *(f"{cost.seconds:.2f} s, {cost.peak_mib:.0f} MiB" for cost in (found, given)),
        f"{found.seconds / given.seconds:.2f}",
        "≤ 2",
    )


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, default=Path("build/benchmarks"))
    parser.add_argument("--repositories", type=int, default=50)
    parser.add_argument("--questions", type=int, default=20_000)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    main(options.work.resolve(), options.repositories, options.questions, options.repeats)
