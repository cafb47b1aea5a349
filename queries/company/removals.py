"""A name that is not there now, but that an earlier snapshot had."""

from opora.layers.core.words import fold
from opora.layers.warehouse.archive import FormerSymbol
from opora.queries.answers.markdown import code, span
from opora.queries.company.case import Case
from opora.queries.company.wording import blocks, day, state_name, titled
from opora.queries.contracts.evidence import GateCheck, Target
from opora.queries.contracts.outcome import Finding

_LACKING = ("absent", "misspelt", "mentioned")


def with_removals(case: Case, finding: Finding) -> Finding:
    if finding.gate.verdict == "sufficient" and case.request.route.sub_intent != "EXPLAIN":
        return finding
    for target in finding.retrieval.targets:
        is_lacking = target.essential and target.status in _LACKING
        if is_lacking and (former := _former(case, target)):
            return _removed(case, finding, target, former)
    return finding


def _former(case: Case, target: Target) -> FormerSymbol | None:
    asked = fold(target.asked).removesuffix("()")
    by_name = case.repositories.former_symbols(case.member.repo)
    if target.kind == "path":
        files = by_name.get(asked.rpartition("/")[2], ())
        return next((f for f in files if f"/{fold(f.path)}".endswith(f"/{asked}")), None)
    *owners, last = asked.split(".")
    found = by_name.get(last, ()) if target.kind == "symbol" else ()
    return next((f for f in found if set(owners) <= set(fold(f.qualified_name).split("."))), None)


def _removed(case: Case, finding: Finding, target: Target, former: FormerSymbol) -> Finding:
    say, timeline = case.say, case.repositories.timeline(case.member.repo)
    place = max(n for n, s in enumerate(timeline) if s.snapshot_id == former.snapshot_id)
    last, after = timeline[place : place + 2]
    sentence = say(
        "removed",
        name=code(target.asked),
        where=code(span(former.path, former.line, former.line)),
        last=code(state_name(last)),
        last_day=day(last.committed_at or last.current_from),
        after=code(state_name(after)),
        after_day=day(after.committed_at or after.current_from),
    )
    left = finding.retrieval.evidence if target.status == "mentioned" else ()
    similar = target.status == "misspelt" and say.names(target.matches)
    answer = blocks(
        f"{sentence} {say.phrases('suggestion', names=similar)}" if similar else sentence,
        say.listing(say("still_mentioned"), [titled(item) for item in left]),
    )
    detail = f"{target.asked} was last in snapshot {last.snapshot_id}"
    reasons = [r for r in finding.gate.failure_reasons if r != "target_not_defined"]
    gate = {
        "verdict": "insufficient",
        "failure_reasons": ("target_removed", *reasons),
        "missing": finding.gate.missing or (target.asked,),
        "checks": (
            *finding.gate.checks,
            GateCheck(name="not_removed", passed=False, detail=detail),
        ),
        "p_right": 0.0,
    }
    return Finding(
        retrieval=finding.retrieval, gate=finding.gate.model_copy(update=gate), answer=answer
    )
