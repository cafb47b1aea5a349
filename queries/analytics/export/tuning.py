"""Rows as fine-tuning and evaluation tools take them: OpenAI's chat, Yandex AI Studio, RAGAS."""

from typing import NamedTuple

import polars as pl

from opora.data import read_toml

# Yandex allows 8,000 tokens for an example and 2,000 for its response. Three characters are
# counted to a token, which is about right for code and leaves room to spare in prose.
YANDEX_EXAMPLE_CHARS = 24_000
YANDEX_RESPONSE_CHARS = 6_000
YANDEX_LEAST_ROWS = 10

_TURNS = pl.List(pl.Struct({"role": pl.String, "content": pl.String}))


class _Past(NamedTuple):
    turns: list[dict[str, str]]
    unanswered: str  # questions that go before the next, since speakers must take turns
    chars: int


def as_chats(batch: pl.DataFrame) -> pl.DataFrame:
    metadata = pl.struct(pl.exclude("contexts", "answer", "history"))
    messages = pl.concat_list(_prompt(batch, None), _turn("assistant", pl.col("answer")))
    return batch.select(messages=messages, metadata=metadata)


def as_yandex(batch: pl.DataFrame) -> pl.DataFrame:
    field = pl.element().struct.field
    renamed = pl.struct(role=field("role"), text=field("content"))
    request = _prompt(batch, YANDEX_EXAMPLE_CHARS).list.eval(renamed)
    return batch.select(request=request, response="answer")


def as_ragas(batch: pl.DataFrame) -> pl.DataFrame:
    """Single-turn samples: only those have contexts, and a dataset cannot mix the two kinds."""
    field = pl.element().struct.field
    said = pl.concat_str(
        "User: " + field("question"),
        "Assistant: " + field("answer"),
        separator="\n",
        ignore_nulls=True,
    )
    past = pl.col("history").list.eval(said).list.join("\n")
    with_past = pl.when(past != "").then(past + "\nUser: " + pl.col("question"))
    files = pl.element().str.replace(r":\d+(-\d+)?$", "")
    expected = pl.col("expected_paths").list.eval(files).list.unique(maintain_order=True)
    return batch.select(
        user_input=pl.coalesce(with_past, "question"),
        retrieved_contexts=pl.col("contexts").list.eval(field("text").fill_null("")),
        retrieved_context_ids=pl.col("contexts").list.eval(field("path")),
        reference_context_ids=expected,
        response="answer",
    )


def _turn(role: str, content: pl.Expr) -> pl.Expr:
    return pl.struct(role=pl.lit(role), content=content)


def _worded(key: str) -> pl.Expr:
    words = {language: texts[key] for language, texts in read_toml("export/chat").items()}
    return pl.col("language").replace_strict(words, default=words["en"])


def _prompt(batch: pl.DataFrame, max_chars: int | None) -> pl.Expr:
    """The system's turn, the conversation so far, and the question after its evidence."""
    # Under a limit, the past may take a quarter, and the evidence what is left.
    pasts = [_past(turns, max_chars and max_chars // 4) for turns in batch["history"].to_list()]
    earlier = pl.Series([past.turns for past in pasts], dtype=_TURNS)
    question = pl.lit(pl.Series([past.unanswered for past in pasts])) + pl.col("question")

    field = pl.element().struct.field
    context = pl.format("[{}:{}-{}]\n{}", *map(field, ("path", "start_line", "end_line", "text")))
    evidence = pl.col("contexts").list.eval(context).list.join("\n\n")
    is_apart = _is_apart_from_its_evidence()
    evidence = pl.when(is_apart).then(pl.lit("")).otherwise(evidence)
    system = pl.when(is_apart).then(_worded("system_without_evidence")).otherwise(_worded("system"))

    def framed(text: pl.Expr) -> pl.Expr:
        words = _worded("evidence"), text, _worded("question"), question
        return pl.format("{}\n\n{}\n\n{} {}", *words)

    if max_chars:
        rest = pl.concat_str(system, framed(pl.lit("")), "answer").str.len_chars()
        room = max_chars - rest.cast(pl.Int64) - pl.Series([past.chars for past in pasts])
        evidence = evidence.str.head(room.clip(0))
    asked = pl.when(evidence != "").then(framed(evidence)).otherwise(question)
    return pl.concat_list(_turn("system", system), pl.lit(earlier), _turn("user", asked))


def _is_apart_from_its_evidence() -> pl.Expr:
    """A logged answer never saw Opora's evidence, which may be refused or lack what it cites.

    Put after that evidence, it would teach a model to cite what it was not shown.
    """
    path = pl.element().struct.field("path")
    cited, shown = pl.col("claims").list.eval(path.drop_nulls()), pl.col("contexts").list.eval(path)
    is_unsupported = pl.col("verdict") == "insufficient"
    is_unsupported |= cited.list.set_difference(shown).list.len() > 0
    return (pl.col("answer_source") == "logged") & (is_unsupported | (shown.list.len() == 0))


def _past(history: list[dict[str, str | None]], max_chars: int | None) -> _Past:
    sizes = [len(turn["question"] or "") + len(turn["answer"] or "") + 2 for turn in history]
    while max_chars and sum(sizes) > max_chars:
        history, sizes = history[1:], sizes[1:]
    turns, unanswered = [], ""
    for turn in history:
        if turn["answer"] is None:
            unanswered += f"{turn['question']}\n\n"
            continue
        turns.append({"role": "user", "content": f"{unanswered}{turn['question']}"})
        turns.append({"role": "assistant", "content": turn["answer"]})
        unanswered = ""
    return _Past(turns, unanswered, sum(sizes))
