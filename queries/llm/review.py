"""Judges a model's reply, and decides which answer the row shows."""

from opora.queries.answers.extractive import extractive_answer, what_is_missing
from opora.queries.answers.markdown import cite
from opora.queries.answers.phrases import phrases_for
from opora.queries.audit.grounding import Grounding, check_grounding
from opora.queries.contracts.answers import AnswerSynthesisInput, ModelReply
from opora.queries.contracts.outcome import Finding
from opora.queries.contracts.team import Analysis
from opora.queries.llm.prompts import contract_for
from opora.queries.llm.settings import ModelSettings
from opora.queries.llm.structure import read_items, read_sections
from opora.queries.team.report import render_report

MAX_SOURCES = 5
# What confidence is multiplied by when the evidence is partial, or the reply cannot be checked.
DOUBT = 0.5


def review(
    finding: Finding, synthesis: AnswerSynthesisInput, reply: ModelReply, settings: ModelSettings
) -> Finding:
    """The finding with its checked reply, and with the model's answer if that may be shown."""
    reply = reply.model_copy(update={"extractive_answer": finding.answer})
    if reply.text is None:
        return finding.model_copy(update={"reply": reply})
    if reply.truncated:
        # Its last word may be half of a real name.
        whole_words = " ".join(reply.text.split(" ")[:-1])
        unknowns = _unknowns(check_grounding(whole_words, synthesis))
        return finding.model_copy(update={"reply": reply.model_copy(update=unknowns)})

    grounding = check_grounding(reply.text, synthesis)
    sections = _sections(reply.text, synthesis)
    may_show = settings.show_unverified or not _invents(grounding, finding.analysis)
    changes = _shown(reply.text, finding, synthesis, grounding, sections) if may_show else {}
    checks = {
        "structure_kept": sections is not None,
        "grounded": grounding.verified_share == 1,
        **_unknowns(grounding),
        "confidence": _confidence(finding, grounding),
        "shown": bool(changes),
    }
    return finding.model_copy(update={**changes, "reply": reply.model_copy(update=checks)})


def _unknowns(grounding: Grounding) -> dict[str, object]:
    return {
        "unknown_citations": grounding.unknown_citations,
        "unknown_identifiers": grounding.unknown_identifiers,
    }


def _sections(text: str, synthesis: AnswerSynthesisInput) -> list[str] | None:
    # A model that slips into the other language's headings has still kept the structure.
    sub_intent = synthesis.bundle.sub_intent
    english, russian = contract_for(sub_intent, "en"), contract_for(sub_intent, "ru")
    return read_sections(text, english.headings) or read_sections(text, russian.headings)


def _invents(grounding: Grounding, analysis: Analysis | None) -> bool:
    # An idea is about what does not exist yet, so its report may propose names.
    may_propose = analysis is not None and analysis.kind == "idea"
    return bool(grounding.unknown_citations or (grounding.unknown_identifiers and not may_propose))


def _shown(
    text: str,
    finding: Finding,
    synthesis: AnswerSynthesisInput,
    grounding: Grounding,
    sections: list[str] | None,
) -> dict[str, object]:
    """The finding's fields as the reply changes them; none for a report that cannot be read."""
    analysis = finding.analysis
    if analysis is None:
        old, new = extractive_answer(synthesis), _framed(text, synthesis, grounding)
    elif sections:
        old = render_report(analysis, synthesis.language)
        analysis = _rewritten(analysis, sections)
        new = render_report(analysis, synthesis.language)
    else:
        return {}
    # The team may have put a word of its own first, such as that the addressee is away.
    preface = finding.answer.removesuffix(old) if finding.answer.endswith(old) else ""
    return {"answer": preface + new + _warning(grounding, synthesis), "analysis": analysis}


def _rewritten(analysis: Analysis, sections: list[str]) -> Analysis:
    summary, aspects, recommendations = sections
    return analysis.model_copy(
        update={
            "summary": " ".join(read_items(summary)),
            "key_aspects": read_items(aspects),
            "recommendations": read_items(recommendations),
        }
    )


def _framed(text: str, synthesis: AnswerSynthesisInput, grounding: Grounding) -> str:
    """The reply, with what must not depend on the model: the gate's caveat, and citations."""
    bundle = synthesis.bundle
    if contract_for(bundle.sub_intent, synthesis.language).shows_evidence:
        return f"{text}\n\n{extractive_answer(synthesis)}"
    blocks = [what_is_missing(synthesis), text]
    if bundle.evidence and not grounding.known_citations:
        sources = list(dict.fromkeys(map(cite, bundle.evidence)))[:MAX_SOURCES]
        blocks.append(phrases_for(synthesis.language)("sources", places=", ".join(sources)))
    return "\n\n".join(filter(None, blocks))


def _warning(grounding: Grounding, synthesis: AnswerSynthesisInput) -> str:
    say = phrases_for(synthesis.language)
    unknown = grounding.unknown_citations + grounding.unknown_identifiers
    return f"\n\n{say('unverified', names=say.names(unknown))}" if unknown else ""


def _confidence(finding: Finding, grounding: Grounding) -> float:
    if finding.analysis is not None:
        support = finding.analysis.confidence
    else:
        support = 1 if finding.gate.verdict == "sufficient" else DOUBT
    share = grounding.verified_share
    return round(support * (DOUBT if share is None else share), 3)
