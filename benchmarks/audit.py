"""How much longer a replay takes when every question has its own logged answer to audit.

    python benchmarks/audit.py SOURCE [--rows 100000]

Questions and answers are made from the source's own definitions. Each answer has about ten claims,
a quotation among them, and one in four has a false one.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import duckdb

DEFINITIONS = """
    SELECT s.name, s.path, s.line, s.end_line, coalesce(s.signature, s.name)
    FROM c1_symbol_catalog AS s
    WHERE s.kind IN ('function', 'method', 'class') AND length(s.name) > 4
    ORDER BY ALL
"""
QUESTIONS = (
    "How does {a} work together with {b}?",
    "where is {a} used, and does it need {b}",
    "как работает {a} и при чём тут {b}?",
    "what happens to the {words} when {b} fails?",
    "где проверяется {words} перед {b}",
)
ANSWERS = (
    "The work is done by `{a.name}` in `{a.path}:{a.line}`. It checks its input, and then hands "
    "over to `{b.name}`, which is defined in `{b.path}`:\n\n```\n{b.signature}\n```\n\n"
    "If that fails, {c} is called, so nothing is lost. See also `{d.name}` (`{d.path}`, lines "
    "{d.line}-{d.end_line}). You could add a `retry_{a.name}` helper if you need more.",
    "За это отвечает `{a.name}` из `{a.path}` (строки {a.line}–{a.end_line}). Она проверяет "
    "аргументы, потом вызывает `{b.name}` в `{b.path}:{b.line}`:\n\n```\n{b.signature}\n```\n\n"
    "Ошибки обрабатывает `{c}`, а результат попадает в `{d.name}` из `{d.path}`. Отдельной "
    "настройки `RETRY_{d.line}_LIMIT` в проекте нет.",
)


class Definition(NamedTuple):
    name: str
    path: str
    line: int
    end_line: int
    signature: str


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float


def opora(*arguments: object) -> Cost:
    started, before = time.perf_counter(), os.times()
    command = [sys.executable, "-m", "opora.flows.cli", *map(str, arguments)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    after = os.times()
    used = (
        after.children_user + after.children_system - before.children_user - before.children_system
    )
    return Cost(time.perf_counter() - started, used)


def rows(definitions: list[Definition], count: int) -> Iterator[dict[str, str]]:
    chance = random.Random(0)
    for number in range(count):
        a, b, c, d = chance.choices(definitions, k=4)
        words = c.name.replace("_", " ").strip()
        third = f"{c.name}_{d.name}" if number % 4 == 0 else c.name
        yield {
            "query": chance.choice(QUESTIONS).format(a=a.name, b=b.name, words=words),
            "answer": chance.choice(ANSWERS).format(a=a, b=b, c=third, d=d),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("source")
    parser.add_argument("--rows", type=int, default=100_000)
    args = parser.parse_args()
    with TemporaryDirectory() as name:
        folder = Path(name)
        db = folder / "audit.duckdb"
        opora("index", args.source, "--db", db)
        with duckdb.connect(db, read_only=True) as warehouse:
            definitions = [Definition(*row) for row in warehouse.execute(DEFINITIONS).fetchall()]
        costs = {}
        for run, fields in {"questions": ["query"], "audited": ["query", "answer"]}.items():
            with (folder / f"{run}.jsonl").open("w", encoding="utf-8") as log:
                for row in rows(definitions, args.rows):
                    print(json.dumps({field: row[field] for field in fields}), file=log)
            costs[run] = opora("replay", log.name, "--run", run, "--db", db)
        with duckdb.connect(db, read_only=True) as warehouse:
            counts = "SELECT count(DISTINCT logged_answer), sum(claims) FROM audited_answers"
            answers, claims = warehouse.execute(counts).fetchall()[0]
    print(f"{answers:,} distinct answers, {claims:,} claims")
    for title, alone, audited in zip(("wall", "CPU"), *costs.values(), strict=True):
        print(f"{title}: {alone:.1f} s without, {audited:.1f} s with them, {audited / alone:.2f}x")


if __name__ == "__main__":
    main()
