"""What a partial answer lacks, or why there is no answer."""

from opora.queries.answers.markdown import code
from opora.queries.answers.sheet import Sheet
from opora.queries.contracts.evidence import Target


def say_what_is_missing(sheet: Sheet) -> None:
    say, gate = sheet.say, sheet.bundle.gate
    sentences = [_unresolved(sheet, t) for t in sheet.bundle.targets if t.status != "found"]
    if not sentences and gate.missing:
        sentences.append(say("missing", names=say.names(gate.missing)))
    sheet.write(" ".join([say(gate.verdict), *sentences]))


def _unresolved(sheet: Sheet, target: Target) -> str:
    say, name = sheet.say, code(target.asked)
    if target.status == "ambiguous":
        return say("ambiguous", name=name, names=say.names(target.matches, "or"))
    absent = say(f"absent_{target.kind}", name=name)
    if target.matches:
        return f"{absent} {say('suggestion', names=say.names(target.matches, 'or'))}"
    return absent
