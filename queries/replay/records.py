"""Outcomes as rows of the storage tables. Each is named by its content, and kept once."""

from collections.abc import Iterable
from hashlib import blake2b
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from opora.layers.core.seals import sealed_folder
from opora.layers.core.table import Key, Table
from opora.layers.warehouse.storage import EvidenceRow, OutcomeRow, Text
from opora.queries.audit.topics import subject_of
from opora.queries.contracts.base import Contract, Record, as_json
from opora.queries.contracts.evidence import Evidence
from opora.queries.contracts.outcome import Finding, Outcome
from opora.queries.contracts.team import Assignment
from opora.queries.diagnostics import diagnose


class QueryOutcome(NamedTuple):
    query_key: Key
    outcome_id: Key
    # Where the pipeline chose the repository.
    repo: str | None
    snapshot_id: str | None
    repo_source: str | None


class QuerySubject(NamedTuple):
    query_key: Key
    terms: tuple[str, ...]
    everyday: tuple[str, ...]
    anchor: str | None


def key_of(content: str | bytes) -> Key:
    encoded = content.encode() if isinstance(content, str) else content
    return Key(int.from_bytes(blake2b(encoded, digest_size=8).digest()))


class Records:
    def __init__(self) -> None:
        self._links: list[QueryOutcome] = []
        self._subjects: list[tuple[Any, ...]] = []
        self._outcomes: dict[Key, OutcomeRow] = {}
        self._evidence: dict[Key, list[tuple[Any, ...]]] = {}
        self._assignments: dict[int, tuple[Assignment, Key | None]] = {}
        self._text_keys: dict[str, Key] = {}

    def add(self, query_key: Key, query: str, outcome: Outcome, *, with_subject: bool) -> None:
        """Only a question that the log has an answer to, or a rating for, needs a subject."""
        asked, route, assignment = outcome.asked, outcome.route, outcome.assignment
        # The ranking is the `evidence` view.
        diagnostics = as_json(diagnose(outcome), exclude=("ranking",))
        fields: tuple[Any, ...] = (
            query,  # as typed: a reply to the team's own question is completed in `asked`
            asked.current_file,
            route.language,
            route.domain,
            route.intent,
            route.sub_intent,
            route.confidence,
            route.keyword_hints,
            route.path_scope,
            route.layers,
            route.conversation_mode,
            assignment.role,
            assignment.selected_agent,
            assignment.priority_score,
            self._text(diagnostics),
            self._assignment(assignment),
            *(self._finding(outcome.finding) if outcome.finding else ()),
        )
        outcome_id = key_of(msgspec.msgpack.encode(fields))
        self._outcomes[outcome_id] = OutcomeRow(outcome_id, *fields)
        place = outcome.repo, outcome.snapshot_id, outcome.repo_source
        self._links.append(QueryOutcome(query_key, outcome_id, *place))
        if with_subject:
            self._subjects.append((query_key, *subject_of(outcome)[1:]))

    def write(self, folder: Path) -> None:
        evidence = ((key, *item) for key, items in self._evidence.items() for item in items)
        tables: dict[Table, Iterable[tuple[Any, ...]]] = {
            Table("links", QueryOutcome): self._links,
            Table("subjects", QuerySubject): self._subjects,
            Table("outcomes", OutcomeRow): self._outcomes.values(),
            Table("evidence_lists", EvidenceRow): evidence,
            Table("texts", Text): ((key, text) for text, key in self._text_keys.items()),
        }
        with sealed_folder(folder) as draft:
            for table, rows in tables.items():
                file = draft / f"{table.name}.parquet"
                table.frame(rows).write_parquet(file, compression="lz4", statistics=False)

    def _finding(self, finding: Finding) -> tuple[Any, ...]:
        gate = finding.gate
        searches = ",".join(reply.model_dump_json() for reply in finding.searches)
        return (
            gate.verdict,
            gate.failure_reasons,
            gate.missing,
            gate.support,
            finding.answer_source,
            self._text(finding.answer),
            self._evidence_list(finding.retrieval.evidence),
            self._json(finding.analysis),
            self._json(finding.reply),
            gate.p_right,
            self._text(f"[{searches}]") if searches else None,
        )

    def _evidence_list(self, evidence: tuple[Evidence, ...]) -> Key | None:
        if not evidence:
            return None
        items = [
            (
                rank,
                item.layer,
                item.part,
                item.path,
                item.start_line,
                item.end_line,
                item.symbol_id,
                item.title,
                item.score,
                item.ranked_by,
                self._text(item.text),
                item.repo or None,
                item.snapshot_id or None,
                ",".join(item.features) if item.features else None,
                [*item.features.values()] if item.features else (),
            )
            for rank, item in enumerate(evidence, 1)
        ]
        self._evidence[key := key_of(msgspec.msgpack.encode(items))] = items
        return key

    def _assignment(self, assignment: Assignment) -> Key | None:
        """The team gives one object to many questions. It is held, so that its id stays its own."""
        if id(assignment) not in self._assignments:
            self._assignments[id(assignment)] = assignment, self._json(assignment)
        return self._assignments[id(assignment)][1]

    def _json(self, contract: Contract | Record | None) -> Key | None:
        return None if contract is None else self._text(as_json(contract))

    def _text(self, text: str) -> Key:
        key = self._text_keys.get(text)
        if key is None:
            key = self._text_keys[text] = key_of(text)
        return key
