"""HTML pages and Word files, as the text that a reader sees.

That text is what is stored, searched and quoted. It has a block on each line, marked as in
Markdown but with no blank lines or fences, so that a page's blocks can keep their lines:

    Title: Backups
    ## Restoring
    1. Stop the `worker`.
        shop restore --all
    | Setting | Default |
    > [!WARNING] This drops the tables.
"""

HTML_SUFFIXES = (".html", ".htm", ".xhtml")
TITLE = "Title: "
CODE_INDENT = " " * 4
# Shallower than code, however deep the list.
NESTED_ITEM_INDENT = " " * 2


def heading(level: int) -> str:
    return "#" * min(level, 6) + " "


def item(number: int, is_nested: bool) -> str:
    """The mark of a list's item; 0 is a bullet."""
    return NESTED_ITEM_INDENT * is_nested + (f"{number}. " if number else "- ")


def row(cells: list[str]) -> str:
    texts = [" ".join(cell.replace("|", "¦").split()) for cell in cells]
    return f"| {' | '.join(texts)} |" if any(texts) else ""


def is_page_text(text: str) -> bool:
    """Whether an HTML file was stored as its text, as only documents are."""
    return text.lstrip("\n").startswith((TITLE, heading(1)))
