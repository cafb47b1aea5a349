"""Whether an answer states that a thing exists, or only proposes or imagines it.

Most mentions are true, and for those nobody needs to know, so little here runs for them.
"""

import re
from itertools import islice, takewhile
from typing import Literal

from opora.queries.audit.codebase import holds
from opora.queries.audit.cues import MENTION, cue
from opora.queries.audit.negation import is_negated
from opora.queries.audit.reading import SHELLS, Answer, Block, Mention, Sentence, suffix_of
from opora.queries.audit.wording import (
    after_list,
    before_list,
    clause_before,
)

# How firmly an answer gives a thing as the repository's. The firmer, the plainer a proposal must be
# to excuse it. An order does not excuse a setting, which has to exist to be of use, and nothing
# excuses what is taken for granted: "add § from pay.py".
Footing = Literal["loose", "placed", "setting", "granted"]

_EXAMPLE = r"(?:<example>[.,:]?(?: [^\s,;]+){0,3}|\b(?:your|ваш\w*) \w+ §) *$"
_INTO = r"\b(?:to|in|into|of|from|в|из)(?: the| файл\w*| класс\w*)? $"
# Whoever extends, copies or opens a thing has it already.
_PRESUPPOSED = r"<presupposing>(?: the| от| из| с)?(?: <nouns.type>| <nouns.function>| файл\w*)? $"
_A_NEW_ONE = r"\b(?:an?|new|нов\w+|сво\w+|introduce|define|завед\w+|введите)(?: \w+){0,3},? $"
_ORDER = (
    r"(?:^\W*\d*\W*|[,:;] (?:and |or )?|\b(?:then|just|first|simply|please|or) )<order> |<making>"
)
# A name is introduced in one of its first mentions, and a way out in one of the first sentences.
_MAX_LOOKS = 8


def instructs(words: str) -> bool:
    """Whether some words tell the reader what to do."""
    order = r"(?:^\W*\d*\W*|[,:;] (?:and |or |so )?|\b(?:then|just|also|and|or) )<instruction> "
    # But not "в лимите".
    russian = r"(?<!лим)(?<!комм)(?<!ауд)(?<!защ)(?<!са)[иьй]те(?:сь)?\b"
    return bool(cue(rf"{order}|{russian}").search(words))


def advises(words: str) -> bool:
    """Whether some words tell what could be done, as against what the code does."""
    return instructs(words) or bool(cue("<purpose>|<advice>|<remedy>").search(words))


def _suggests(words: str) -> bool:
    return instructs(words) or bool(cue("<purpose>|<advice>|<can>").search(words))


def is_present(mention: Mention) -> bool:
    """As in "the existing check is §"."""
    return bool(
        cue(r"<present>(?: [^\W\d]+){0,3} $").search(before_list(mention))
        or cue(r",?(?: \w+){0,2}? <precedent>").match(mention.after)
        or (mention.term.form == "path" and mention.before.endswith(("§ from ", "§ из ")))
    )


def is_described(mention: Mention) -> bool:
    """Whether it is part of an account of the code, with no advice or denial leading up to it."""
    sentence = mention.sentence
    near = filter(None, (sentence, sentence.lead, sentence.previous))
    return not any(
        advises(own.words) or cue("<lack>|<condition>").search(own.words) for own in near
    )


def is_said_to_be_used(mention: Mention) -> bool:
    """As in "it signs the token with §"."""
    used = r"(?:<calls>|<running>|\b(?:with|via|using|через|использует|с помощью))(?: \w+)? $"
    return bool(cue(used).search(before_list(mention))) and not advises(mention.sentence.words)


def _points_at(words: str) -> bool:
    """Whether some words send the reader to what is there, and not to write something."""
    rest, count = cue("<seeing>|<altering>").subn(" ", words)
    return bool(count) and not cue(f"<proposal>|{_ORDER}").search(rest)


def why_not_placed(name: Mention, holder: Mention) -> str | None:
    """Why the answer is not at fault if a real name is not in the real place beside it."""
    first, last = sorted((name, holder), key=lambda mention: mention.start)
    start = first.clause[0] if first.sentence is last.sentence else last.clause[0]
    if first.sentence is last.sentence and (comma := first.before.rfind(", ")) > start:
        # Advice about something else may come first: "you can pass a path, § in § tells which".
        start = comma if first.at - comma > 3 else start
    words = last.sentence.words[start : last.at]
    if _points_at(words) or (first is name and cue("<defined>").search(last.before[-25:])):
        return None
    if _suggests(words) or proposes(last.sentence, last.at):
        is_a_place = first is name and cue(r"\b(?:in|of|at|to|from|в|из) $").search(name.before)
        return None if is_a_place or is_present(name) else "proposed"
    if cue("<past>").search(words):
        return "said of an earlier version"
    is_negated = any(
        cue(r"(?:<negation>|<exclusion>)(?: [^\s§]+){0,3} $").search(clause_before(mention))
        for mention in (name, holder)
    )
    return "said not to be there" if is_negated else None


def excuse(mention: Mention, answer: Answer, question: str, footing: Footing) -> str | None:
    """Why the answer is not at fault if what it mentions is not there."""
    value = mention.term.value
    # To explain a class only because someone asked about it is to invent it all the same.
    if holds(question, value) and (
        "\n" in question or cue("<askers_own>").search(question.lower())
    ):
        return "the asker's own"
    same = (other for other in answer.mentions if value and _is_about(value, other.term.value))
    for other in (mention, *islice(same, _MAX_LOOKS)):
        if reason := _own_excuse(other, answer, footing):
            return reason
    name = value.partition(".")[0]
    for block in answer.blocks if mention.term.form == "name" and footing != "granted" else ():
        if holds(block.code, name) and is_proposal(block):
            return "proposed"
    return None


def _is_about(value: str, other: str) -> bool:
    return bool(other) and (
        value == other
        or value.startswith((f"{other}.", f"{other}/"))
        or other.endswith(f"/{value}")
        or value.endswith(f".{other}")
    )


def _own_excuse(mention: Mention, answer: Answer, footing: Footing) -> str | None:
    before, after, term = before_list(mention), after_list(mention), mention.term
    if footing != "granted" and _is_proposed(mention, answer, footing):
        return "proposed"
    if term.form == "path":
        made = r"\b(?:generates|creates|produces|создаст|создает|сгенерирует|появится)(?: \w+)? $"
        if cue(made if suffix_of(term.value) else "<filled>").search(before):
            return "made by a program"
    # "It has plugins like §" names a real one, where the folder is real and nothing is advised.
    is_listed = term.form == "path" and footing == "placed" and not _suggests(before)
    is_real = footing != "loose" and (is_listed or (term.form == "name" and "-" not in term.value))
    may_be_any = not is_real or cue("<condition>").search(before)
    if (
        (footing == "loose" and re.match(r"(?i:my|your)_?[A-Za-z]{3}|foo\b", term.value))
        or (may_be_any and cue(_EXAMPLE).search(f"{before}{MENTION}"))
        or cue(r",? (?:for example|for instance|say|например)(?:[,.)]|$)(?! §)").match(after)
    ):
        return "an example"
    # A variable that goes in "your .env" is still read by the repository.
    is_yours = cue(r" (?:from|in|to|of|из|в) (?:your|ваш\w+|сво\w+)\b").match(after)
    if is_yours and not term.value.isupper():
        return "in the asker's own code"
    opening = mention.before[mention.clause[0] :]
    if cue("<past>(?! обычного| чем)").search(opening) or cue(r"(?: \w+)? <past>").match(after):
        return "said of an earlier version"
    return "said not to be there" if is_negated(mention, footing in ("placed", "granted")) else None


def _is_proposed(mention: Mention, answer: Answer, footing: Footing) -> bool:
    before, term = before_list(mention), mention.term
    if cue(_PRESUPPOSED).search(before) and not cue("<proposal>").search(before[-12:]):
        return False
    # "Add the field to §" proposes the field, and takes the file for granted.
    if cue(_INTO).search(before):
        if term.form == "name" and not cue("<change>").search(before):
            return _follows_a_way_out(mention, answer)
        own_clause = re.split(" and | и ", before[mention.clause[0] - mention.at :])[-1]
        if suffix_of(term.value) and not cue("<creation>|<change>").search(own_clause):
            return False
    if footing == "setting" and not cue(_A_NEW_ONE).search(before):
        words = mention.sentence.words[: mention.at + 1].rpartition(";")[2]
        return bool(cue("<proposal>").search(words)) or _follows_a_way_out(mention, answer)
    is_code = term.form == "name" and not term.value.isupper() and not term.value.islower()
    is_hinted = cue("<purpose>").search(before) or (
        is_code and cue(r"<advice>[^,;:]{0,40}$").search(before)
    )
    return bool(
        proposes(mention.sentence, mention.at + 1)
        or (is_hinted and footing == "loose")
        or cue(r"(?: \w+)? (?:would|could|is an? \S* ?(?:alternative|option))\b").match(
            mention.after
        )
        or _follows_a_way_out(mention, answer)
    )


def _follows_a_way_out(mention: Mention, answer: Answer) -> bool:
    """Once an answer has said "no, but you could", the rest of it is about what could be."""
    sentences = list(takewhile(lambda s: s is not mention.sentence, answer.sentences[:_MAX_LOOKS]))
    if not sentences or not cue(r"^\W*<refusal>|<absence>").search(sentences[0].words):
        return False
    return any(proposes(s) or cue("<purpose>").search(s.words) for s in sentences)


def proposes(sentence: Sentence, stop: int | None = None) -> bool:
    """Whether a sentence, as far as `stop`, speaks of what is yet to be written."""
    words = sentence.words[:stop].rpartition(";")[2] if stop else sentence.words
    if cue(f"<proposal>|{_ORDER}").search(words):
        return True
    if sentence.lead and sentence.lead.words.rstrip().endswith(":") and proposes(sentence.lead):
        return True
    earlier = sentence.previous
    while earlier and cue(r"\W*<sequel>").match(words):
        if cue(f"<proposal>|{_ORDER}").search(words := earlier.words):
            return True
        earlier = earlier.previous
    return False


def is_proposal(block: Block) -> bool:
    lead = block.lead
    # "It looks like this:" leaves it to the sentence before to say what "it" is.
    is_bare = not lead.mentions and lead.previous is not None
    if cue("<purpose>").search(lead.words) and block.language not in SHELLS:
        return True
    return proposes(lead) or (is_bare and lead.previous is not None and proposes(lead.previous))
