"""What a partial answer lacks, or why there is no answer."""

from opora.queries.answers.markdown import clip, code
from opora.queries.answers.sheet import Sheet
from opora.queries.contracts.evidence import GateDecision, Target

# These only restate a target's status, which is told with the target's name.
_TOLD_BY_TARGETS = frozenset(
    {
        "target_symbol_not_found",
        "path_scope_empty",
        "target_misspelt",
        "target_ambiguous",
        "target_not_defined",
        "file_not_indexed",
        "phrase_not_found",
        "fact_not_found",
        "layer_c1_empty",
    }
)
# Said only when there is nothing more exact to say.
_VAGUE = frozenset({"insufficient_code_evidence", "subject_not_attested", "unlikely_to_answer"})
# These qualify whatever else is said.
_BLIND_SPOTS = ("router_not_read", "files_not_analysed")


def say_what_is_missing(sheet: Sheet) -> None:
    say, gate = sheet.say, sheet.bundle.gate
    if gate.verdict == "sufficient":
        return
    if sheet.bundle.sub_intent == "CHATTER":
        sheet.write(say("chatter"))
        return
    if _is_folder(sheet):
        heading = say("folder", name=sheet.subject)
        sheet.write_list(heading, sheet.take("candidate"), sheet.left_out("candidate"))
        return
    unresolved = [target for target in sheet.bundle.targets if _is_unresolved(target, gate)]
    candidates = sheet.take("candidate") if any(target.matches for target in unresolved) else []
    sentences = [_target(sheet, target, is_listed=bool(candidates)) for target in unresolved]
    reasons = [r for r in gate.failure_reasons if not (unresolved and r in _TOLD_BY_TARGETS)]
    if not any(target.essential and target.status != "mentioned" for target in unresolved):
        exact = [reason for reason in reasons if reason not in _VAGUE]
        sentences += [
            _reason(sheet, reason) for reason in (exact if exact or sentences else reasons)
        ]
    sentences += [_reason(sheet, reason) for reason in reasons if reason in _BLIND_SPOTS]
    sheet.write(" ".join([say(gate.verdict), *dict.fromkeys(filter(None, sentences))]))
    if candidates:
        is_choice = any(target.status == "ambiguous" for target in unresolved)
        sheet.write_list(
            say("candidates") if is_choice else "", candidates, sheet.left_out("candidate")
        )


def _is_folder(sheet: Sheet) -> bool:
    """Whether the path to open exists, and yet has several files under it."""
    bundle = sheet.bundle
    return (
        bundle.sub_intent == "OPEN_FILE"
        and "target_ambiguous" in bundle.gate.failure_reasons
        and {(target.kind, target.status) for target in bundle.targets} == {("path", "found")}
    )


def _is_unresolved(target: Target, gate: GateDecision) -> bool:
    # A setting or an option needs no definition, so only the gate can say that one is lacking.
    if target.status == "mentioned":
        return "target_not_defined" in gate.failure_reasons
    return target.status != "found"


def _target(sheet: Sheet, target: Target, is_listed: bool) -> str:
    # The URL may exist under another method.
    methods = "/".join(sheet.bundle.constraints.http_methods) if target.kind == "url" else ""
    say, name = sheet.say, code(clip(f"{methods} {target.asked}".lstrip()))
    if target.status == "mentioned":
        return say("mentioned", name=name)
    if target.status == "ambiguous":
        if is_listed or not target.matches:
            return say("ambiguous_listed", name=name)
        return say("ambiguous", name=name, names=say.names(target.matches, "or"))
    if target.kind == "path" and target.note:
        return say("not_indexed", name=name, reason=say.label("skip_reasons", target.note))
    absent = say(f"absent_{target.kind}", name=name)
    if target.matches:
        return f"{absent} {say('suggestion', names=say.names(target.matches, 'or'))}"
    return absent


def _reason(sheet: Sheet, reason: str) -> str:
    say, bundle = sheet.say, sheet.bundle
    named = {name for target in bundle.targets for name in (target.asked, *target.matches)}
    # These are the router's names for kinds, and not words of the question.
    named.update(bundle.constraints.entrypoint_kinds)
    words = [clip(word) for word in bundle.gate.missing if word not in named]
    end = bundle.constraints.flow_end
    blanks = {
        "name": sheet.subject,
        "words": words and ", ".join(say("quoted", text=word) for word in words),
        "scope": bundle.path_scope and say.names(bundle.path_scope),
        "files": bundle.unread_files and say.names(bundle.unread_files),
        "frameworks": ", ".join(bundle.unread_frameworks),
        "end": end and code(end),
    }
    known = {blank: text for blank, text in blanks.items() if text}
    return say.reason(f"{reason}.{bundle.sub_intent}", known) or say.reason(reason, known)
