"""Text that is safe to show on a terminal."""

import re


def printable(text: str) -> str:
    """Keep a repository's or a user's control characters from steering the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\N{REPLACEMENT CHARACTER}", text)
