"""An answer's Markdown as HTML that can neither run nor fetch anything."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup, escape


def rendered(markdown: str, marked: Iterable[str] = ()) -> Markup:
    """HTML, links and images stay as they were written. Each `marked` text is highlighted."""
    texts = sorted({part for text in marked for part in _parts(text)}, key=lambda t: (-len(t), t))
    pattern = re.compile(rf"(?<!\w)({'|'.join(map(re.escape, texts))})(?!\w)") if texts else None
    return Markup(_MARKDOWN.render(markdown, {"marked": pattern}))


def _parts(claim: str) -> list[str]:
    """A claim such as "`pay` in `cart.py`" spans several of Markdown's tokens."""
    return [part for part in re.findall("`([^`]+)`", claim) or [claim.strip("` ")] if part]


def _text(_: object, tokens: Sequence[Token], at: int, __: object, env: dict[str, Any]) -> str:
    token, marked = tokens[at], env["marked"]
    parts = marked.split(token.content) if marked else [token.content]
    html = "".join(
        f"<mark>{escape(part)}</mark>" if number % 2 else escape(part)
        for number, part in enumerate(parts)
    )
    if token.type == "text":
        return html
    return f"<code>{html}</code>" if token.type == "code_inline" else f"<pre>{html}</pre>"


def _heading(_: object, tokens: Sequence[Token], at: int, *__: object) -> str:
    """An answer's headings are no part of the page's outline."""
    return '<p class="heading">' if tokens[at].nesting > 0 else "</p>"


_MARKDOWN = (
    MarkdownIt("commonmark", {"html": False, "breaks": True})
    .enable("table")
    .disable(["link", "image", "autolink", "reference"])
)
for _rule in ("text", "code_inline", "code_block", "fence"):
    _MARKDOWN.add_render_rule(_rule, _text)
for _rule in ("heading_open", "heading_close"):
    _MARKDOWN.add_render_rule(_rule, _heading)
