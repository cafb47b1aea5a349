"""Builds the prompt for a question from its sub-intent's contract, under data/prompts/."""

import re
from functools import cache
from typing import NamedTuple

import msgspec

from opora.data import DATA
from opora.layers.core.ids import digest
from opora.layers.core.masking import mask_secrets
from opora.queries.contracts.answers import AnswerSynthesisInput
from opora.queries.contracts.routing import Language, SubIntent

# A coordinator's report is held to this, and no answer needs more.
MAX_WORDS = 500

# A local server reads these as the end of a turn, wherever in a message they stand.
_TURN_MARKS = re.compile(r"<(?=[|｜][^\s<>]{1,40}[|｜]>|(?:start|end)_of_turn>)|\[(?=/?INST\])")


class Prompt(NamedTuple):
    system: str
    user: str


class PromptContract(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    task: str
    sections: list[tuple[str, str]]  # a heading, and what goes under it
    title: str = ""
    shows_evidence: bool = False  # the extractive answer follows the reply

    @property
    def headings(self) -> list[str]:
        return [heading for heading, _ in self.sections]


class _Wording(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    rules: str
    format_rule: str
    data_rule: str
    labels: dict[str, str]
    contracts: dict[SubIntent, PromptContract]


def contract_for(sub_intent: SubIntent, language: Language) -> PromptContract:
    contracts = _wording(language).contracts
    return contracts.get(sub_intent, contracts["GENERAL_QA"])


def build_prompt(synthesis: AnswerSynthesisInput) -> Prompt:
    wording, bundle = _wording(synthesis.language), synthesis.bundle
    labels, data = wording.labels, _data_blocks(synthesis)
    # Named after a hash of the data, which therefore cannot contain its own closing tag.
    tag = f"data-{digest(*data.values())}"
    contract = contract_for(bundle.sub_intent, synthesis.language)
    system = [
        contract.task,
        wording.rules.format(max_words=MAX_WORDS),
        f"{wording.format_rule}\n{_template(contract)}",
        wording.data_rule.format(tag=tag),
    ]
    asked = labels["idea" if bundle.sub_intent == "ANALYZE_IDEA" else "question"]
    user = [
        *(f"{labels[name]}:\n<{tag}>\n{text}\n</{tag}>" for name, text in data.items() if text),
        labels[bundle.gate.verdict],
        f"{asked}: {mask_secrets(synthesis.question)}",
    ]
    return Prompt("\n\n".join(system), _TURN_MARKS.sub(r"\g<0> ", "\n\n".join(user)))


def prompt_over_data(task: str, label: str, data: str, question: str) -> Prompt:
    """A task of any other kind, with the same guards around the repository's text."""
    wording, tag = _wording("en"), f"data-{digest(data)}"
    user = f"{label}:\n<{tag}>\n{data}\n</{tag}>\n\n" if data else ""
    user += f"{wording.labels['question']}: {mask_secrets(question)}"
    system = f"{task}\n\n{wording.data_rule.format(tag=tag)}"
    return Prompt(system, _TURN_MARKS.sub(r"\g<0> ", user))


def _data_blocks(synthesis: AnswerSynthesisInput) -> dict[str, str]:
    tasks = [f"- {part.agent} ({part.role}): {part.task}" for part in synthesis.contributions]
    return {
        "earlier_ideas": mask_secrets("\n".join(f"- {idea}" for idea in synthesis.earlier_ideas)),
        "contributions": mask_secrets("\n".join(tasks)),
        "fast_context": synthesis.bundle.fast_context,
        "deep_context": synthesis.bundle.deep_context.removesuffix("\n"),
    }


def _template(contract: PromptContract) -> str:
    title = [f"## {contract.title}"] if contract.title else []
    return "\n".join(title + [f"### {heading}\n({hint})" for heading, hint in contract.sections])


@cache
def _wording(language: Language) -> _Wording:
    source = DATA / "prompts" / f"{language}.toml"
    return msgspec.toml.decode(source.read_bytes(), type=_Wording)
