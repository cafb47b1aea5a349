"""Opora's speed on Django beside its peers, as ratios of whole processes. Needs git and npm."""

import shutil
import sys
from argparse import ArgumentParser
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


def main(work: Path, repeats: int) -> None:
    work.mkdir(parents=True, exist_ok=True)
    root, db = bench.django_checkout(work), work / "speed.duckdb"
    opora = partial(bench.opora, db=db)
    codegraph = partial(timed, install_codegraph(work), cwd=root)

    def compare(
        title: str, target: float, ours: Callable[[], Cost], peer: Callable[[], Cost]
    ) -> None:
        own, theirs = bench.alternating(repeats, ours, peer)
        costs = (f"{cost.seconds:.2f} s, {cost.peak_mib:.0f} MiB" for cost in (own, theirs))
        bench.print_row(title, *costs, f"{own.seconds / theirs.seconds:.2f}", f"≤ {target}")

    def cold_index() -> Cost:
        bench.forget(db)
        return index()

    def cold_codegraph() -> Cost:
        shutil.rmtree(root / ".codegraph", ignore_errors=True)
        return codegraph("init", "-y", ".")

    def index_an_edit() -> Cost:
        bench.add_function(root / bench.EDITED_FILE)
        return index()

    # The peer keeps its database in the corpus.
    (root / ".git/info/exclude").write_text(".codegraph/\n")
    index, sync = partial(opora, "index", root), partial(codegraph, "sync", ".")
    bench.print_header(["Work", "Opora", "Peer", "Ratio", "Target"])
    compare("Cold index", 0.75, cold_index, cold_codegraph)
    compare("Reindex, nothing changed", 1.5, index, sync)
    compare("Reindex, one file changed", 1.5, index_an_edit, sync)
    compare(
        "One `ask`", 0.5, partial(opora, "ask", QUESTION), partial(codegraph, "explore", QUESTION)
    )

    questions = make_questions(db, 20_000)
    log = write_log(work / "distinct.jsonl", questions, len(questions))
    million = write_log(work / "million.jsonl", questions, 1_000_000)
    bm25 = partial(timed, sys.executable, Path(__file__).with_name("bm25_peer.py"), root, log)
    without_runs = shutil.copy(db, work / "without-runs.duckdb")

    def replay(*arguments: object) -> Cost:
        # Each time from a warehouse that holds none of these answers.
        shutil.copy(without_runs, db)
        return opora("replay", *arguments)

    compare("Replay of 20,000 distinct questions", 1, partial(replay, log), bm25)
    compare("`--route-only`, 1,000,000 rows", 1, partial(replay, million, "--route-only"), bm25)


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, default=Path("build/benchmarks"))
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    main(options.work.resolve(), options.repeats)
