"""Checks an answer against a warehouse's heads, and against their past for what they contradict."""

from contextlib import closing
from functools import lru_cache, partial
from typing import NamedTuple

from opora.layers.build.search_folders import ready_search_folder
from opora.layers.core.workspace import Workspace
from opora.layers.search.index import SearchIndex
from opora.layers.warehouse.history import History, Snapshot
from opora.queries.audit.checks import CHECKS
from opora.queries.audit.claims import FALSE, ONLY_IN_PROSE, Claim, Ruling
from opora.queries.audit.codebase import Codebase
from opora.queries.audit.excuses import excuse
from opora.queries.audit.past import Past
from opora.queries.audit.reading import Answer, read_answer
from opora.queries.audit.settings import AuditSettings
from opora.queries.audit.statements import Statement, statements_of

_MAX_OPEN_SNAPSHOTS = 64
# Each may be weighed against the whole answer, so a list of thousands would take minutes.
MAX_STATEMENTS = 400


class _Case(NamedTuple):
    answer: Answer
    is_placed: bool  # whether the log says which repository it is about


class Auditor:
    """Cheap to make: it opens a search index when an answer first needs it, and no connection."""

    def __init__(
        self, workspace: Workspace, history: History, settings: AuditSettings | None = None
    ) -> None:
        self._heads = history.heads
        self._settings = settings or AuditSettings()
        self._past = Past(workspace, history, self._settings.earlier_snapshots)
        self._codebase = lru_cache(_MAX_OPEN_SNAPSHOTS)(partial(open_codebase, workspace))

    def check(self, text: str, repo: str | None = None, question: str = "") -> list[Claim]:
        """An answer's claims, in its order. Without `repo`, of the one that it fits best."""
        limit = self._settings.max_answer_chars
        if len(text) > limit:
            detail = f"{len(text):,} characters is over audit.max_answer_chars ({limit:,})"
            return [Claim("answer", text[:80], "unchecked", repo, None, None, detail)]
        with closing(read_answer(text, question)) as answer:
            return self._claims(answer, repo)

    def _claims(self, answer: Answer, repo: str | None) -> list[Claim]:
        statements = statements_of(answer)
        if not statements or not self._heads:
            return []
        statements, unread = statements[:MAX_STATEMENTS], statements[MAX_STATEMENTS:]
        rulings = {
            name: self._rulings(statements, answer, name)
            for name in ([repo] if repo else self._heads)
        }
        case = _Case(answer, is_placed=repo is not None)
        repo = repo or max(rulings, key=lambda name: _confirmed(rulings[name]))
        claims: dict[tuple[str, str, str], Claim] = {}
        for said, ruling in zip(statements, rulings[repo], strict=True):
            if ruling is None:
                continue
            own = repo
            if ruling.status in FALSE or ruling.detail == ONLY_IN_PROSE:
                own, ruling = self._second_look(said, case, repo, ruling)
            path, line = ruling.place or (None, None)
            claim = Claim(said.kind, said.text, ruling.status, own, path, line, ruling.detail)
            claims.setdefault(claim[:3], claim)
        if not unread:
            return list(claims.values())
        detail = (
            f"this and {len(unread) - 1:,} later statements are past the first {MAX_STATEMENTS}"
        )
        return [
            *claims.values(),
            Claim("answer", unread[0].text, "unchecked", repo, None, None, detail),
        ]

    def _rulings(
        self, statements: list[Statement], answer: Answer, repo: str
    ) -> list[Ruling | None]:
        code = self._codebase(repo, self._heads[repo])
        return [CHECKS[said.kind](said, answer, code) for said in statements]

    def _second_look(
        self, said: Statement, case: _Case, repo: str, ruling: Ruling
    ) -> tuple[str, Ruling]:
        """What the head contradicts may be no assertion, once true, or true of another service."""
        code = self._codebase(repo, self._heads[repo])
        excused = excuse(said, ruling, case.answer, code) if ruling.is_false else None
        if excused and excused.status == "unchecked":
            return repo, excused
        for snapshot in self._past.snapshots_to_try(repo, said.subject.term.value):
            earlier = self._rule(said, case.answer, repo, snapshot.snapshot_id)
            if earlier and earlier.status == "supported":
                detail = f"true of {_title(snapshot)}; now {ruling.detail}"
                return repo, Ruling("outdated", detail, earlier.place or ruling.place)
        if said.kind == "denial":
            return repo, ruling
        is_missing = ruling.status == "invented"
        # Every repository has a README.md, so where the log names none, its lines may be any one's.
        for other, head in self._heads.items() if is_missing or not case.is_placed else ():
            elsewhere = self._rule(said, case.answer, other, head) if other != repo else None
            fitting = ("supported", "unchecked") if said.kind == "lines" else ("supported",)
            if elsewhere and elsewhere.status in fitting:
                return other, elsewhere
        return repo, excused or ruling

    def _rule(self, said: Statement, answer: Answer, repo: str, snapshot_id: str) -> Ruling | None:
        return CHECKS[said.kind](said, answer, self._codebase(repo, snapshot_id))


def open_codebase(workspace: Workspace, repo: str, snapshot_id: str) -> Codebase:
    return Codebase(SearchIndex(ready_search_folder(workspace, repo, snapshot_id)))


def _confirmed(rulings: list[Ruling | None]) -> int:
    return sum(ruling is not None and ruling.status == "supported" for ruling in rulings)


def _title(snapshot: Snapshot) -> str:
    name = (
        f"commit {snapshot.commit[:10]}" if snapshot.commit else f"snapshot {snapshot.snapshot_id}"
    )
    return f"{name} ({snapshot.current_from:%Y-%m-%d})"
