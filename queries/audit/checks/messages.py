"""Messages that an answer quotes as the code's own."""

import re

from opora.queries.audit.claims import Place, Ruling
from opora.queries.audit.codebase import Codebase, remembered

_MIN_WORDS = 3


@remembered
def message_ruling(code: Codebase, text: str) -> Ruling | None:
    """Values are put into a message, so half of its words in a row will do."""
    words = re.findall(r"\w+", text)
    if len(words) < _MIN_WORDS:
        return None
    half = max(len(words) // 2 + 1, _MIN_WORDS)
    for run in (words, *(words[at : at + half] for at in range(len(words) - half + 1))):
        pattern = re.compile(r"\W+".join(run), re.IGNORECASE)
        for file in code.files_with(" ".join(run)):
            if found := pattern.search(whole := code.text(file)):
                place = Place(code.path(file), whole.count("\n", 0, found.start()) + 1)
                if run is words:
                    return Ruling("supported", "quoted from here", place)
                return Ruling("unchecked", "a part of it is here", place)
    return Ruling("invented", "the code has no such message", grounds={"is_a_message": 1})
