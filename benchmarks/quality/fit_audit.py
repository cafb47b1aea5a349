"""Fit the audit's weights: those of an answer's wording, then those of a false claim.

    uv run --group benchmarks python -m benchmarks.quality.fit_audit --keep DIR

It writes stance.tsv and claims.tsv in data/weights, in about five minutes.
"""

import argparse
import re
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.quality.score import SETS, Row, Warehouse, read_rows, split_of
from opora.layers.core.workspace import Workspace
from opora.layers.warehouse.history import read_history
from opora.queries.audit import context, stance
from opora.queries.audit.auditor import open_codebase
from opora.queries.audit.checks import CHECKS
from opora.queries.audit.claims import Ruling
from opora.queries.audit.codebase import Codebase
from opora.queries.audit.excuses import WEIGHED
from opora.queries.audit.negation import may_deny
from opora.queries.audit.reading import Answer, read_answer
from opora.queries.audit.signs import signs_of
from opora.queries.audit.stance import STANCES
from opora.queries.audit.statements import Statement, statements_of
from opora.queries.tuning.regression import Observation, fit_sparse
from opora.queries.weights import ANY, BUNDLED, Weights

TAGGED = Path(__file__).with_name("stances")
TAGS = dict(zip("plntef", STANCES[1:], strict=True))
FOLDS = 4
# A word that fewer answers have gets no weight.
MIN_ANSWERS = 5
# Smaller ones would triple the file, and change no figure.
MIN_WEIGHT = 0.07
STANCE_PENALTY, CLAIM_PENALTY = 5.0, 1.5
# Real things are mentioned far more often than the tagged answers have them.
REAL_MENTION_WEIGHT = 0.5
ORIGIN = "Fitted by `python -m benchmarks.quality.fit_audit` to {} (benchmarks/quality/README.md)."

_TAG = re.compile(rf"\^([{''.join(TAGS)}])(?![a-z])")
_TAGGED_ANSWER = re.compile(r"(?ms)^Q: .*?\n(.*?)\n---$(?=\n*(?:Q: |\Z))")


class Labelled(NamedTuple):
    """An `audit` set."""

    name: str
    code: Codebase
    cases: list[Row]


class Checked(NamedTuple):
    said: Statement
    ruling: Ruling
    answer: Answer
    is_false: bool  # by the labels
    is_in_a_flawed_answer: bool


def load(folder: Path, scratch: Path) -> Labelled:
    workspace = Workspace.at(Warehouse(folder, scratch).db)
    code = open_codebase(workspace, "subject", read_history(workspace).heads["subject"])
    return Labelled(folder.name, code, read_rows(folder / "audit.jsonl"))


def check(labelled: Labelled) -> Iterator[Checked]:
    for case in labelled.cases:
        answer = read_answer(case["answer"], case["query"])
        for said in statements_of(answer):
            if ruling := CHECKS[said.kind](said, answer, labelled.code):
                labels = (
                    own for own in case["false_claims"] if own in said.text or said.text in own
                )
                # The lines of a file that is at fault are no fault of their own.
                is_false = any(said.kind != "lines" or re.search(r"\d", own) for own in labels)
                yield Checked(said, ruling, answer, is_false, case["flawed"])


def observed(features: set[str], wanted: str, weight: float, answer: Answer) -> Observation:
    return Observation(
        dict.fromkeys(features, 1), [s == wanted for s in STANCES], weight, answer.text
    )


def observe_tagged() -> Iterator[Observation]:
    texts = (file.read_text("utf-8") for file in sorted(TAGGED.glob("*.txt")))
    for tagged in (found for text in texts for found in _TAGGED_ANSWER.findall(text)):
        # By where each would be in the text without them.
        tags = {tag.start() - 2 * n: TAGS[tag[1]] for n, tag in enumerate(_TAG.finditer(tagged))}
        answer = read_answer(_TAG.sub("", tagged))
        mentions = (own for own in answer.mentions if own.term.form not in ("address", "lines"))
        seen = [(context.of_mention(own), own.end) for own in mentions]
        seen += [(context.of_block(own), own.start - 1) for own in answer.blocks]
        yield from (observed(own, tags.get(end, "claimed"), 1, answer) for own, end in seen)


def observe_labelled(labelled: Labelled) -> Iterator[Observation]:
    """A label tells only whether a thing was claimed. If not, the likeliest other stance stands."""
    seen = set()
    for checked in check(labelled):
        said, answer, is_claimed = checked.said, checked.answer, was_claimed(checked)
        if is_claimed is None or (answer.text, said.subject.start) in seen:
            continue
        seen.add((answer.text, said.subject.start))
        features = context.of_block(said.block) if said.block else context.of_mention(said.subject)
        totals = dict(zip(STANCES, stance.weights().totals(features), strict=True))
        wanted = "claimed" if is_claimed else max(STANCES[1:], key=totals.__getitem__)
        weight = 1 if checked.ruling.is_false else REAL_MENTION_WEIGHT
        yield observed(features, wanted, weight, answer)


def was_claimed(checked: Checked) -> bool | None:
    said, ruling, _, is_false, is_flawed = checked
    if said.kind not in WEIGHED or (said.kind == "quote") != bool(said.block):
        return None
    if said.kind == "denial":
        if is_false or not ruling.is_false:
            return False if is_false or ruling.status == "supported" else None
        return None if is_flawed else True
    if ruling.is_false:
        return is_false if is_false or not is_flawed else None
    may_be_denied = is_flawed and may_deny(said.subject.sentence.words)
    return True if ruling.status == "supported" and not may_be_denied else None


def observe_faults(labelled: Labelled) -> Iterator[Observation]:
    """The statements that the code contradicts, and whether each is labelled as false."""
    for said, ruling, answer, is_false, is_flawed in check(labelled):
        if is_flawed and not is_false:
            continue  # it may have more false claims than are listed
        if said.kind == "lines" and ruling.grounds:
            yield Observation(ruling.grounds, [is_false], 1, labelled.name)
        elif ruling.is_false and said.kind in WEIGHED:
            signs = signs_of(said, ruling, answer, labelled.code)
            yield Observation(signs, [is_false], 1, labelled.name)


def install_stances(seen: Sequence[Observation]) -> None:
    fitted = fit_sparse(seen, Weights(STANCES), STANCE_PENALTY, MIN_ANSWERS)
    rows = {name: [w if abs(w) >= MIN_WEIGHT else 0 for w in row] for name, row in fitted.items()}
    origin = ORIGIN.format(f"{len(seen):,} mentions in {len({o.group for o in seen}):,} answers")
    Weights.of(STANCES, rows, 2).write(BUNDLED / "stance.tsv", origin)
    stance.weights.cache_clear()


def fit(sets: Sequence[Labelled]) -> None:
    tagged = list(observe_tagged())
    install_stances(tagged)
    claimed = {own.name: list(observe_labelled(own)) for own in sets}
    faults: list[Observation] = []
    # Stances look surer in the answers that they were fitted to than they will in a user's.
    for fold in (sets[number::FOLDS] for number in range(FOLDS)):
        others = sorted(claimed.keys() - {own.name for own in fold})
        install_stances([*tagged, *(own for name in others for own in claimed[name])])
        faults += (own for labelled in fold for own in observe_faults(labelled))
    install_stances([*tagged, *(own for seen in claimed.values() for own in seen)])
    rows = fit_sparse(faults, Weights([ANY]), CLAIM_PENALTY, 1)
    origin = ORIGIN.format(f"{len(faults):,} statements about {len(sets)} repositories")
    Weights.of([ANY], rows, 2).write(BUNDLED / "claims.tsv", origin)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--keep", type=Path, help="a folder for the warehouses, to use them again")
    scratch = parser.parse_args().keep or Path(tempfile.mkdtemp())
    scratch.mkdir(parents=True, exist_ok=True)
    folders = (file.parent for file in sorted(SETS.glob("*/audit.jsonl")))
    fit([load(folder, scratch) for folder in folders if split_of(folder) == "train"])


if __name__ == "__main__":
    main()
