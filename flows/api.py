"""`Assistant`: the pipeline that a replay evaluates, one live question at a time.

One `opora ask` is mostly start-up, so nothing here imports Prefect, Polars or DuckDB unless the
warehouse has changed.
"""

from __future__ import annotations

import threading
from collections import OrderedDict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from opora.flows.settings import Settings, default_warehouse, load_settings
from opora.layers.core.errors import InputError
from opora.layers.core.workspace import Workspace
from opora.layers.warehouse.history import History, copied_history, read_history
from opora.queries.company.company import Company, Scope
from opora.queries.company.member import Member
from opora.queries.contracts.evidence import Evidence, Verdict
from opora.queries.contracts.outcome import Outcome, Query
from opora.queries.contracts.routing import RouterResult, SubIntent
from opora.queries.diagnostics import diagnose, explain
from opora.queries.logs.live import LiveLog, as_typed
from opora.queries.pipeline import Pipeline, model_chain
from opora.queries.replay.turns import Past

if TYPE_CHECKING:
    from opora.queries.assisted import ModelSearch
    from opora.queries.audit.auditor import Auditor
    from opora.queries.audit.claims import Claim

# A conversation keeps its last route and a few questions: some 5 KB.
MAX_CONVERSATIONS = 10_000


@dataclass(frozen=True)
class Reply:
    """The fields are those of `results`, and `evidence` has that view's rows, best first."""

    query: str
    repo: str | None  # none if no repository has anything on the question
    snapshot_id: str | None
    sub_intent: SubIntent
    verdict: Verdict
    p_right: float | None
    failure_reasons: tuple[str, ...]
    answer: str
    answer_source: str
    evidence: tuple[Evidence, ...]
    outcome: Outcome = field(repr=False)  # every stage's decision; its shape may change

    @classmethod
    def of(cls, query: str, outcome: Outcome, scope: Scope) -> Self:
        repo, snapshot_id = scope.repo or outcome.repo, scope.snapshot_id or outcome.snapshot_id
        finding = outcome.finding
        assert finding, "a retriever was given"
        return cls(
            query=query,
            repo=repo,
            snapshot_id=snapshot_id,
            sub_intent=outcome.route.sub_intent,
            verdict=finding.gate.verdict,
            p_right=finding.gate.p_right,
            failure_reasons=finding.gate.failure_reasons,
            answer=finding.answer,
            answer_source=finding.answer_source,
            # Copies, since the retriever keeps its items and the caller may change these.
            evidence=tuple(
                replace(item)
                if item.repo
                else replace(item, repo=repo or "", snapshot_id=snapshot_id or "")
                for item in finding.retrieval.evidence
            ),
            outcome=outcome,
        )

    def explain(self) -> str:
        return explain(self.outcome)

    def as_dict(self, *, diagnostics: bool = False) -> dict[str, Any]:
        """What `opora ask --json` prints."""
        outcome, finding = self.outcome, self.outcome.finding
        assert finding
        optional = {
            "analysis": finding.analysis,
            "reply": finding.reply,
            "diagnostics": diagnose(outcome) if diagnostics else None,
        }
        return {
            "repo": self.repo,
            "snapshot_id": self.snapshot_id,
            "query": self.query,
            **outcome.route.model_dump(
                mode="json", exclude={"constraints", "reasons", "self_contained"}
            ),
            **outcome.assignment.model_dump(mode="json"),
            **finding.gate.model_dump(mode="json", exclude={"checks"}),
            "answer": self.answer,
            "answer_source": self.answer_source,
            "evidence": [{"rank": n, **asdict(item)} for n, item in enumerate(self.evidence, 1)],
            **{name: part.model_dump(mode="json") for name, part in optional.items() if part},
        }


@dataclass(frozen=True)
class Lines:
    """Lines of a file as they were indexed, secrets masked."""

    repo: str
    snapshot_id: str
    path: str
    start_line: int
    end_line: int
    line_count: int  # of the whole file
    text: str


class _Turn(NamedTuple):
    """A question in the light of its conversation."""

    asked: Query
    route: RouterResult
    scope: Scope
    past: Past  # with this turn in it


class Assistant:
    """Answers as a replay of the same questions would, from each repository's latest snapshot.

    Keep one for the life of the process, and share it between threads. It holds no lock on the
    warehouse between questions, so an index may run at any time.
    """

    def __init__(
        self,
        db: Path | str | None = None,
        config: Path | str | Settings | None = None,
        *,
        log: Path | str | None = None,
        max_conversations: int = MAX_CONVERSATIONS,
    ) -> None:
        """`db` and `config` default as on the command line. Questions are appended to `log`."""
        if max_conversations < 1:
            raise InputError("max_conversations must be at least 1")
        self._settings = config if isinstance(config, Settings) else load_settings(config)
        self._workspace = Workspace.at(db or default_warehouse())
        self._history = read_history(self._workspace)
        self._pipeline = Pipeline(self._settings)
        self._log = LiveLog(Path(log)) if log else None
        self._company = Company(self._workspace, self._history, self._settings)
        self._auditor: Auditor | None = None
        self._conversations: OrderedDict[str, Past] = OrderedDict()  # least recent first
        self._max_conversations = max_conversations
        # Threads take turns, as the GIL would make them anyway. Models are awaited without it.
        self._lock = threading.Lock()
        self._is_closed = False
        self._chain = None
        if self._settings.providers:
            self._chain = model_chain(self._settings, self._workspace)
            self._chain.check()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self._company = Company(self._workspace, History(), self._settings)  # frees the indexes
            self._auditor = None
            self._conversations.clear()
        if self._chain:
            self._chain.close()

    def ask(
        self,
        question: str,
        *,
        conversation: str | None = None,
        previous: Sequence[str] = (),
        repo: str | None = None,
        ref: str | None = None,
        current_file: str | None = None,
        role: str | None = None,
        user: str | None = None,
    ) -> Reply:
        """Answer a question, as the next turn of `conversation` if that is given.

        A caller that keeps the turns itself gives them as `previous`, oldest first; they then
        stand for all that the conversation remembers. With no `repo`, the question finds its own.
        `ref` is a branch, tag or commit that was indexed. `user` only goes to the log.
        """
        typed = Query(
            text=self._question(question),
            current_file=as_typed(current_file),
            role=as_typed(role),
        )
        repo = as_typed(repo)  # as in a log, an empty one is none
        turns = [previous] if isinstance(previous, str) else previous or ()
        # An empty turn is passed over, as a log's empty row is.
        earlier = [self._question(text) for text in turns if as_typed(text)]
        with self._lock:
            scope = self._latest_company().scope(repo, ref=ref)
            past = Past() if earlier else self._conversations.get(conversation or "", Past())
            for text in earlier:
                turn = typed.model_copy(update={"text": text})
                past = self._follow(turn, past, scope, repo).past
            asked, route, scope, past = self._follow(typed, past, scope, repo)
            if conversation:
                self._remember(conversation, past)
            # Read under the lock, since a replay orders a conversation's turns by their times.
            asked_at = datetime.now(UTC)
        reply = Reply.of(typed.text, self._work_out(asked, scope, route), scope)
        if self._log:
            self._log.append(
                {
                    "timestamp": asked_at.isoformat(),
                    "query": typed.text,
                    "repo": repo,
                    "ref": as_typed(ref),
                    "conversation_id": as_typed(conversation),
                    "user": as_typed(user),
                    "current_file": typed.current_file,
                    "role": typed.role,
                    "sub_intent": reply.sub_intent,
                    "verdict": reply.verdict,
                    "logged_answer": reply.answer,
                }
            )
        return reply

    def check_answer(
        self, answer: str, *, repo: str | None = None, question: str = ""
    ) -> list[Claim]:
        """What any text says of files, names and lines, each claim held against the code.

        With the `question`, the asker's own examples are left alone. This checks references,
        not reasoning.
        """
        from opora.queries.audit.auditor import Auditor

        with self._lock:
            repo = self._latest_company().scope(as_typed(repo)).repo
            self._auditor = self._auditor or Auditor(
                self._workspace, self._history, self._settings.audit
            )
            return self._auditor.check(as_typed(answer) or "", repo, as_typed(question) or "")

    def read_lines(
        self,
        path: str,
        start_line: int = 1,
        end_line: int | None = None,
        *,
        repo: str | None = None,
        snapshot_id: str | None = None,
    ) -> Lines:
        """Lines of an indexed file. A reply's `snapshot_id` keeps its line numbers true."""
        with self._lock:
            company = self._latest_company()
            if snapshot_id and all(s.snapshot_id != snapshot_id for s in self._history.snapshots):
                raise InputError(f"there is no snapshot {snapshot_id!r}", "Leave it out.")
            scope = company.scope(as_typed(repo), ref=snapshot_id)
            members = scope.repositories.members
            member, file = _file_at(path, [members[scope.repo]] if scope.repo else members.values())
        index = member.index
        count = index.file(file).line_count
        last = count if end_line is None else min(end_line, count)
        if not 1 <= start_line <= last:
            raise InputError("no such lines", f"The file has lines 1 to {count}.", where=path)
        text = index.text(file, start_line, last)
        return Lines(
            member.repo, member.snapshot_id, index.paths[file], start_line, last, count, text
        )

    def _work_out(self, asked: Query, scope: Scope, route: RouterResult) -> Outcome:
        def work_out(search: ModelSearch | None) -> Outcome:
            # Called again for each round of a model's replies, which are awaited with no lock.
            with self._lock:
                return self._pipeline.work_out(asked, scope, route, search)

        if not self._chain:
            return work_out(None)
        from opora.queries.assisted import with_models

        (outcome,) = with_models([work_out], self._chain) or [work_out(None)]
        return outcome

    def _question(self, question: str) -> str:
        limit = self._settings.log.max_question_chars
        if len(question or "") > limit:
            raise InputError(
                f"the question is over {limit:,} characters", "Raise [log] max_question_chars."
            )
        if not (text := as_typed(question)):
            raise InputError("the question is empty", 'Try: "where is main defined?"')
        return text

    def _follow(self, typed: Query, past: Past, scope: Scope, repo: str | None) -> _Turn:
        """Route a question as the next turn after `past`."""
        message = past.complete(typed.text, self._pipeline)
        text = self._pipeline.team.address(message).text
        route = self._pipeline.route(text, typed.current_file, past.route)
        context = past.context(text, route, is_placed=scope.repo is not None)
        known = {
            "text": message,
            "history": context.history,
            "earlier_ideas": context.earlier_ideas,
        }
        return _Turn(
            typed.model_copy(update=known),
            route,
            scope._replace(earlier=context.earlier),
            past.after(text, route, repo, message),
        )

    def _remember(self, conversation: str, past: Past) -> None:
        self._conversations[conversation] = past
        self._conversations.move_to_end(conversation)
        if len(self._conversations) > self._max_conversations:
            self._conversations.popitem(last=False)

    def _latest_company(self) -> Company:
        if self._is_closed:
            raise InputError("this assistant is closed", "Make another.")
        history = copied_history(self._workspace) or _history_unless_held(self._workspace)
        if history and history != self._history:
            self._history, self._company = history, self._company.updated(history)
            self._auditor = None
        return self._company


def _history_unless_held(workspace: Workspace) -> History | None:
    """None while a writer has the warehouse: the snapshots that we know go on answering."""
    from opora.layers.warehouse.connections import ONE_THREAD, HeldError, attach

    if not ONE_THREAD.acquire(blocking=False):
        return None
    try:
        attach(workspace.warehouse, read_only=True).close()
        return read_history(workspace)
    except HeldError:
        return None
    finally:
        ONE_THREAD.release()


def _file_at(path: str, members: Iterable[Member]) -> tuple[Member, int]:
    """By its whole path, or by an ending that only one file has."""
    asked = (as_typed(path) or "").replace("\\", "/").removeprefix("./")
    like = [(member, file) for member in members for file in member.files_like(asked)]
    found = [(member, file) for member, file in like if member.index.paths[file] == asked] or like
    if not found:
        raise InputError("no indexed file has this path", "Give one from the evidence.", asked)
    if len(found) > 1:
        places = ", ".join(
            f"{member.index.paths[file]} in {member.repo}" for member, file in found[:5]
        )
        raise InputError(f"{len(found)} files match, such as {places}", "Say which.", asked)
    member, file = found[0]
    if (record := member.index.file(file)).is_skipped:
        raise InputError(f"its text was not indexed: {record.reason}", where=asked)
    return member, file
