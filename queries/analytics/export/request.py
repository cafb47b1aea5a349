"""What to export, and the files that it goes to."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from opora.layers.core.errors import InputError

Format = Literal["parquet", "jsonl", "csv", "chat", "yandex", "ragas"]
Answerer = Literal["opora", "logged"]

FOR_TUNING: tuple[Format, ...] = ("chat", "yandex")
# These leave out chatter and notices, which a model should neither learn from nor be judged on.
FOR_MODELS: tuple[Format, ...] = (*FOR_TUNING, "ragas")

_FORMAT_OF_SUFFIX: dict[str, Format] = {
    ".chat.jsonl": "chat",
    ".yandex.jsonl": "yandex",
    ".ragas.jsonl": "ragas",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".parquet": "parquet",
    ".csv": "csv",
}


@dataclass(frozen=True)
class ExportRequest:
    run: str
    # A file, or a folder if it is one already or ends with a slash.
    out: str
    format: Format | None = None
    verdicts: tuple[str, ...] = ()
    where: str | None = None
    dedupe: bool = False
    test_share: float | None = None
    mask_contacts: bool = False
    card: bool = True
    answer: Answerer = "opora"
    drop_false_claims: bool = False

    @property
    def is_logged(self) -> bool:
        return self.answer == "logged"


class Layout(NamedTuple):
    format: Format
    # By split. Hugging Face calls the whole of an unsplit dataset "train".
    files: dict[str, Path]
    card: Path


def lay_out(request: ExportRequest) -> Layout:
    out = Path(request.out).expanduser()
    splits = ("train", "test") if request.test_share else ("train",)
    if request.out in ("", "-"):
        raise InputError("a dataset goes to a file or a folder", "Name one, as in answers.jsonl.")
    if request.out.endswith("/") or out.is_dir():
        form = request.format or "parquet"
        suffix = "jsonl" if form in FOR_MODELS else form
        return Layout(form, {s: out / f"{s}.{suffix}" for s in splits}, out / "README.md")
    files = {s: out.with_stem(f"{out.stem}.{s}") if request.test_share else out for s in splits}
    return Layout(request.format or _format_of(out), files, out.with_name(f"{out.name}.card.md"))


def _format_of(file: Path) -> Format:
    for suffix, form in _FORMAT_OF_SUFFIX.items():
        if file.name.lower().endswith(suffix):
            return form
    raise InputError(
        "the name does not say which format to write",
        f"End it with one of {', '.join(_FORMAT_OF_SUFFIX)}, or with / for a folder, "
        "or add --format.",
        where=file,
    )
