"""Time and memory at ten times the questions and rows. `speed` has ten times the files."""

import shutil
from argparse import ArgumentParser
from pathlib import Path

from benchmarks import bench
from benchmarks.bench import Cost
from benchmarks.questions import make_questions, write_log


def report(title: str, small: Cost, large: Cost) -> None:
    costs = (f"{cost.seconds:.1f} s, {cost.peak_mib:.0f} MiB" for cost in (small, large))
    time, memory = (big / little for big, little in zip(large, small, strict=True))
    bench.print_row(title, *costs, f"{time:.1f} × time, {memory:.1f} × memory")


def main(work: Path) -> None:
    work.mkdir(parents=True, exist_ok=True)
    root, db = bench.django_checkout(work), work / "scale.duckdb"
    bench.forget(db)
    bench.opora("index", root, db=db)
    questions = make_questions(db, 200_000)
    without_runs = shutil.copy(db, work / "without-runs.duckdb")

    def replay(distinct: int, rows: int, *flags: str) -> Cost:
        shutil.copy(without_runs, db)
        log = write_log(work / "scale.jsonl", questions[:distinct], rows)
        return bench.opora("replay", log, *flags, db=db)

    def index_an_edit() -> Cost:
        bench.add_function(root / bench.EDITED_FILES["a utility"])
        return bench.opora("index", root, db=db)

    bench.print_header(["Work", "Small", "Large", "Growth"])
    alone = index_an_edit()
    replay(20_000, 1_000_000)
    report("One-file reindex: no runs, and 1,000,000 answered rows", alone, index_an_edit())
    routed = (replay(20_000, rows, "--route-only") for rows in (1_000_000, 10_000_000))
    report("`--route-only`: 1,000,000 and 10,000,000 rows", *routed)
    answered = (replay(count, count) for count in (20_000, 200_000))
    report("Replay: 20,000 and 200,000 distinct questions", *answered)


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, default=Path("build/benchmarks"))
    main(parser.parse_args().work.resolve())
