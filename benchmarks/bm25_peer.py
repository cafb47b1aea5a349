"""The search baseline, as a process: index a folder's Python files and search a log's questions.

Stemmed BM25 over one chunk for each definition; a file ranks by its best chunk.
"""

import json
import re
import sys
from pathlib import Path

import bm25s
import Stemmer

DEFINITION = re.compile(r"^(?= {0,4}(?:def|class|async def) )", re.MULTILINE)
HITS = 100


def tokens(texts: list[str]) -> object:
    split = [re.sub(r"([a-z0-9])([A-Z])", r"\1 \2", text).replace("_", " ") for text in texts]
    stemmer = Stemmer.Stemmer("english")
    return bm25s.tokenize(split, stopwords="en", stemmer=stemmer, show_progress=False)


def ranked_files(root: Path, questions: list[str]) -> list[list[str]]:
    chunks = [
        (str(file.relative_to(root)), chunk)
        for file in sorted(root.rglob("*.py"))
        for chunk in DEFINITION.split(file.read_text("utf-8", errors="replace"))
    ]
    index = bm25s.BM25()
    index.index(tokens([f"{path}\n{chunk}" for path, chunk in chunks]), show_progress=False)
    found, _ = index.retrieve(tokens(questions), k=HITS, show_progress=False)
    return [list(dict.fromkeys(chunks[hit][0] for hit in hits)) for hits in found]


if __name__ == "__main__":
    folder, log = map(Path, sys.argv[1:])
    ranked_files(folder, [json.loads(line)["query"] for line in log.read_bytes().splitlines()])
