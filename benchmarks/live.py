"""A warm `Assistant.ask` beside the `opora ask` command, on the same questions about Django."""

import statistics
import time
from argparse import ArgumentParser
from pathlib import Path

from benchmarks import bench
from benchmarks.questions import make_questions
from opora.flows import Assistant

TARGET = 1 / 20
WARM_UP_QUESTIONS = 20


def main(work: Path, source: Path | None, count: int, commands: int) -> None:
    work.mkdir(parents=True, exist_ok=True)
    db = work / "live.duckdb"
    bench.forget(db)
    bench.opora("index", source or bench.django_checkout(work), db=db)
    # No question is asked twice, so none is answered from a cache of its own look-ups.
    questions = make_questions(db, WARM_UP_QUESTIONS + count)
    warm_up, measured = questions[:WARM_UP_QUESTIONS], questions[WARM_UP_QUESTIONS:]

    warm = []
    with Assistant(db) as assistant:
        for question in warm_up:
            assistant.ask(question)
        for question in measured:
            started = time.perf_counter()
            assistant.ask(question)
            warm.append(time.perf_counter() - started)
    whole = [bench.opora("ask", question, db=db).seconds for question in measured[:commands]]

    command = statistics.median(whole)
    figures = {
        "median": statistics.median(warm),
        "mean": statistics.mean(warm),
        "95th percentile": statistics.quantiles(warm, n=20)[-1],
    }
    bench.print_header(["Warm `ask`", "Time", "The command's median", "Ratio", "Target"])
    for name, seconds in figures.items():
        times = (f"{value * 1000:.1f} ms" for value in (seconds, command))
        bench.print_row(name, *times, f"{seconds / command:.3f}", f"≤ {TARGET}")


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, default=Path("build/benchmarks"))
    parser.add_argument("--source", type=Path, help="a repository other than Django")
    parser.add_argument("--questions", type=int, default=500)
    parser.add_argument("--commands", type=int, default=15, help="how many also go to the command")
    options = parser.parse_args()
    main(options.work.resolve(), options.source, options.questions, options.commands)
