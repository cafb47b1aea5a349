"""Scores `answers` sets with `[models] search = true`, through batch files.

    python -m benchmarks.model_search SET_FOLDER... --keep DIR

Have a model that has not seen the labels answer each DIR/SET/requests-*.jsonl, put its replies in
the same folder, and repeat until the figures are printed. For replies that come as plain text,
`--reply FILE` takes lines of `<start of a custom_id> <reply>`, with ` ; ` for a line break.
"""

import argparse
import json
from collections.abc import Iterable
from pathlib import Path

from benchmarks.quality.score import Row, Warehouse, means, read_rows, score_answers, show

SETTINGS = """
[[providers]]
kind = "openai"
base_url = "http://127.0.0.1/never-called"
model = "{model}"

[models]
search = true
write_answers = false
"""


class StillWaitingError(Exception):
    """Some requests have no reply yet."""


class AssistedWarehouse(Warehouse):
    def run(self, rows: Iterable[Row], *flags: str) -> str:
        batch, config = self.db.with_suffix(""), self.db.with_name("search.toml")
        run = super().run(rows, *flags, "--batch", str(batch), "--config", str(config))
        if waiting := requests_in(batch):
            raise StillWaitingError(f"{len(waiting)} requests wait in {batch}")
        return run


def requests_in(batch: Path) -> list[Row]:
    return [row for file in sorted(batch.glob("requests-*.jsonl")) for row in read_rows(file)]


def add_replies(batch: Path, texts: dict[str, str]) -> None:
    with (batch / "replies.jsonl").open("a") as replies:
        for custom_id in (request["custom_id"] for request in requests_in(batch)):
            for text in (text for start, text in texts.items() if custom_id.startswith(start)):
                body = {"choices": [{"message": {"content": text.replace(" ; ", "\n")}}]}
                reply = {"custom_id": custom_id, "response": {"status_code": 200, "body": body}}
                print(json.dumps(reply), file=replies)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sets", nargs="+", type=Path)
    parser.add_argument("--keep", type=Path, required=True, help="for warehouses and batch files")
    parser.add_argument("--model", default="any", help="the name to write into the requests")
    parser.add_argument("--reply", type=Path, help="replies in plain text")
    args = parser.parse_args()
    args.keep.mkdir(parents=True, exist_ok=True)
    (args.keep / "search.toml").write_text(SETTINGS.format(model=args.model))
    lines = args.reply.read_text("utf-8").splitlines() if args.reply else []
    texts = dict(line.split(" ", 1) for line in lines if line)
    for folder in args.sets:
        cases = read_rows(folder / "answers.jsonl")
        if texts:
            add_replies(args.keep / folder.name, texts)
        try:
            assisted = means(score_answers(AssistedWarehouse(folder, args.keep), cases), False)
        except StillWaitingError as waiting:
            print(waiting)
            continue
        default = means(score_answers(Warehouse(folder, args.keep), cases), False)
        print(f"{folder.name}\n  default: {show(default)}\n  with a model: {show(assisted)}")


if __name__ == "__main__":
    main()
