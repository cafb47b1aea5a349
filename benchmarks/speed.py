"""Opora's speed on Django beside its peers, as ratios of whole processes. Needs git and npm."""

import shutil
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks import bench
from benchmarks.bench import Cost, timed
from benchmarks.questions import make_questions, write_log

CODEGRAPH = "@colbymchenry/codegraph@1.6.1"
QUESTION = "how does QuerySet.filter work?"


def install_codegraph(work: Path) -> Path:
    if not (work / "codegraph").exists():
        timed("npm", "install", "--ignore-scripts", "--prefix", work / "codegraph", CODEGRAPH)
    return next(work.glob("codegraph/node_modules/@colbymchenry/codegraph-*/bin/codegraph"))


def compare(
    repeats: int, title: str, target: float, ours: Callable[[], Cost], peer: Callable[[], Cost]
) -> None:
    report(title, target, *bench.alternating(repeats, ours, peer))


def report(title: str, target: float, own: Cost, theirs: Cost) -> None:
    costs = (f"{cost.seconds:.2f} s, {cost.peak_mib:.0f} MiB" for cost in (own, theirs))
    bench.print_row(title, *costs, f"{own.seconds / theirs.seconds:.3f}", f"≤ {target}")


def cold_index(root: Path, db: Path) -> Cost:
    bench.forget(db)
    return bench.opora("index", root, db=db)


def index_an_edit(root: Path, file: str, db: Path) -> Cost:
    bench.add_function(root / file)
    return bench.opora("index", root, db=db)


def indexing(root: Path, db: Path, options: Namespace) -> None:
    codegraph = partial(timed, install_codegraph(options.work), cwd=root)
    beside = partial(compare, options.repeats)

    def cold_codegraph() -> Cost:
        shutil.rmtree(root / ".codegraph", ignore_errors=True)
        return codegraph("init", "-y", ".")

    # The peer keeps its database in the corpus.
    (root / ".git/info/exclude").write_text(".codegraph/\n")
    sync = partial(codegraph, "sync", ".")
    beside("Cold index", 0.65, partial(cold_index, root, db), cold_codegraph)
    beside("Reindex, nothing changed", 0.6, partial(bench.opora, "index", root, db=db), sync)
    for kind, file in bench.EDITED_FILES.items():
        beside(f"Reindex, {kind} changed", 0.5, partial(index_an_edit, root, file, db), sync)
    ask = partial(bench.opora, "ask", QUESTION, db=db)
    beside("One `ask`", 0.5, ask, partial(codegraph, "explore", QUESTION))


def replaying(root: Path, db: Path, options: Namespace) -> None:
    work, beside = options.work, partial(compare, options.repeats)
    bench.opora("index", root, db=db)
    questions = make_questions(db, options.questions)
    log = write_log(work / "distinct.jsonl", questions, len(questions))
    repeated = write_log(work / "repeated.jsonl", questions, options.rows)
    bm25 = partial(timed, sys.executable, Path(__file__).with_name("bm25_peer.py"), root, log)
    without_runs = shutil.copy(db, work / "without-runs.duckdb")

    def replay(*arguments: object) -> Cost:
        # Each time from a warehouse that holds none of these answers.
        shutil.copy(without_runs, db)
        return bench.opora("replay", *arguments, db=db)

    beside(f"Replay of {len(questions):,} distinct questions", 1, partial(replay, log), bm25)
    route = partial(replay, repeated, "--route-only")
    beside(f"`--route-only`, {options.rows:,} rows", 0.6, route, bm25)
    shutil.copy(without_runs, db)


def monorepo(root: Path, _db: Path, options: Namespace) -> None:
    """The rival here is its own cold index, which is slow enough to be run once."""
    copies = bench.copies_of(root, options.work / "copies", options.copies)
    db, file = options.work / "copies.duckdb", f"project0/{bench.EDITED_FILES['a utility']}"
    cold = cold_index(copies, db)
    (edit,) = bench.alternating(options.repeats, partial(index_an_edit, copies, file, db))
    title, peak_gib = f"{options.copies} copies", max(cold.peak_mib, edit.peak_mib) / 1024
    report(f"{title}: one file changed, against their cold index", 0.02, edit, cold)
    bench.print_row(f"{title}: peak memory of any process", f"{peak_gib:.2f} GiB", "", "", "≤ 1.5")


PARTS = {part.__name__: part for part in (indexing, replaying, monorepo)}

if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument(
        "--work", type=lambda path: Path(path).resolve(), default="build/benchmarks"
    )
    parser.add_argument("--only", choices=PARTS, action="append")
    parser.add_argument("--corpus", type=Path, help="a git repository with Django's edited files")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--copies", type=int, default=10)
    parser.add_argument("--questions", type=int, default=20_000)
    parser.add_argument("--rows", type=int, default=1_000_000)
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    corpus = options.corpus or bench.django_checkout(options.work)
    bench.print_header(["Work", "Opora", "Rival", "Ratio", "Target"])
    for name in options.only or PARTS:
        PARTS[name](corpus.resolve(), options.work / "speed.duckdb", options)
