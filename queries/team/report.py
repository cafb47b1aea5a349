"""The coordinator's report as Markdown."""

from collections.abc import Iterable

from opora.queries.answers.markdown import clip, code
from opora.queries.contracts.routing import Language
from opora.queries.contracts.team import AgentPart, Analysis
from opora.queries.team.phrases import say

# With these few citations for each agent, the report on an idea stays well under 500 words.
MAX_CITED = 3


def render_report(analysis: Analysis, language: Language) -> str:
    """The report, before or after a model has written its recommendations."""
    sections = {
        "summary": analysis.summary,
        "earlier_ideas": _bullets(map(one_line, analysis.earlier_ideas[-MAX_CITED:])),
        "questions": _numbered(analysis.clarifying_questions),
        "key_aspects": _numbered(analysis.key_aspects),
        "tasks": _bullets(_task_line(part, language) for part in analysis.parts),
        "recommendations": _bullets(analysis.recommendations),
    }
    if analysis.kind == "idea" and not analysis.recommendations:
        sections["recommendations"] = say(language, "needs_a_model")
    title = say(language, "parts_title" if analysis.kind == "several_parts" else "idea_title")
    blocks = [f"### {say(language, name)}\n{text}" for name, text in sections.items() if text]
    answers = [f"### {part.task}\n{part.answer}" for part in analysis.parts if part.answer]
    return "\n\n".join([f"## {title}", *blocks, *answers])


def one_line(text: str) -> str:
    return clip(" ".join(text.split()), 300)


def _task_line(part: AgentPart, language: Language) -> str:
    line = f"{part.display_name or part.agent} ({part.role}): {part.task} — "
    places = ", ".join(map(code, part.evidence[:MAX_CITED]))
    return line + say(language, part.status) + (f": {places}" if places else "")


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def _numbered(lines: Iterable[str]) -> str:
    return "\n".join(f"{number}. {line}" for number, line in enumerate(lines, 1))
