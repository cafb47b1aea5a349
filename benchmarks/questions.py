"""Distinct questions about an indexed repository: every sub-intent, in both languages."""

import json
import random
import tomllib
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path

import duckdb

HERE = Path(__file__).parent


def make_questions(db: Path, count: int) -> list[str]:
    recipe = tomllib.loads((HERE / "questions.toml").read_text("utf-8"))
    with duckdb.connect(db, read_only=True) as warehouse:
        subjects = dict(warehouse.execute((HERE / "subjects.sql").read_text()).fetchall())
    subjects |= {kind: words.split() for kind, words in recipe["words"].items()}
    chance = random.Random(0)

    class Subjects(dict[str, str]):
        def __missing__(self, kind: str) -> str:
            return chance.choice(subjects[kind])

    questions: dict[str, None] = {}
    while len(questions) < count:
        questions[chance.choice(recipe["templates"]).format_map(Subjects())] = None
    return list(questions)


def write_log(file: Path, questions: Sequence[str], rows: int) -> Path:
    """A JSONL log that repeats the questions to fill its rows, each with an id and a time."""
    texts = cycle([json.dumps(question, ensure_ascii=False) for question in questions])
    with file.open("w", encoding="utf-8") as log:
        for row, text in enumerate(islice(texts, rows)):
            log.write(f'{{"id": "q{row}", "timestamp": {1_780_000_000 + row}, "query": {text}}}\n')
    return file
