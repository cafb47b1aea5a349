"""An answer's Markdown as HTML that can neither run nor fetch anything."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup, escape


def rendered(markdown: str, marked: Iterable[str] = ()) -> Markup:
    """HTML stays as it was written, and a link becomes text. Each `marked` text is highlighted."""
    texts = sorted({part for text in marked for part in _parts(text)}, key=lambda t: (-len(t), t))
    pattern = re.compile(rf"(?<!\w)({'|'.join(map(re.escape, texts))})(?!\w)") if texts else None
    return Markup(_MARKDOWN.render(markdown, {"marked": pattern}))


def _parts(claim: str) -> list[str]:
    """A claim such as "`pay` in `cart.py`" spans several of Markdown's tokens."""
    quoted = re.findall("`([^`]+)`", claim) + re.findall(r"\]\(([^)]+)\)", claim)
    return [part for part in quoted or [claim.strip("` ")] if part]


def _highlighted(text: str, env: dict[str, Any]) -> str:
    parts = env["marked"].split(text) if env["marked"] else [text]
    return "".join(
        f"<mark>{escape(part)}</mark>" if number % 2 else escape(part)
        for number, part in enumerate(parts)
    )


def _text(_: object, tokens: Sequence[Token], at: int, __: object, env: dict[str, Any]) -> str:
    token = tokens[at]
    html = _highlighted(token.content, env)
    if token.type == "text":
        return html
    return f"<code>{html}</code>" if token.type == "code_inline" else f"<pre>{html}</pre>"


def _link(_: object, tokens: Sequence[Token], at: int, __: object, env: dict[str, Any]) -> str:
    """Its text, and then its target if that says more."""
    if tokens[at].nesting > 0:
        return ""
    start = max(n for n in range(at) if tokens[n].type == "link_open")
    target = str(tokens[start].attrs["href"])
    is_shown = target in "".join(token.content for token in tokens[start:at])
    return "" if is_shown else f" (<code>{_highlighted(target, env)}</code>)"


def _underscore(state: StateInline, silent: bool) -> bool:
    """In an answer about code it is part of a name, as in `__init__.py`, and never emphasis."""
    if state.src[state.pos] != "_":
        return False
    state.pending += "" if silent else "_"
    state.pos += 1
    return True


class _Markdown(MarkdownIt):
    def normalizeLink(self, url: str) -> str:
        """A target is only read here, so it needs no percent-encoding."""
        return url


def _heading(_: object, tokens: Sequence[Token], at: int, *__: object) -> str:
    """An answer's headings are no part of the page's outline."""
    return '<p class="heading">' if tokens[at].nesting > 0 else "</p>"


_MARKDOWN = (
    _Markdown("commonmark", {"html": False, "breaks": True})
    .enable("table")
    .disable(["image", "autolink", "reference"])
)
_MARKDOWN.inline.ruler.before("emphasis", "underscore", _underscore)
for _rule in ("text", "code_inline", "code_block", "fence"):
    _MARKDOWN.add_render_rule(_rule, _text)
for _rule in ("link_open", "link_close"):
    _MARKDOWN.add_render_rule(_rule, _link)
for _rule in ("heading_open", "heading_close"):
    _MARKDOWN.add_render_rule(_rule, _heading)
