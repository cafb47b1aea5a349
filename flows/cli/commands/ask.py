"""opora ask"""

import json
import logging
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from typing import Any

from opora.flows.cli.terminal import printable
from opora.flows.settings import Settings
from opora.layers.build.search_folders import ready_search_folder
from opora.layers.core.errors import InputError
from opora.layers.core.masking import mask_secrets
from opora.layers.core.workspace import Workspace
from opora.layers.search.index import SearchIndex
from opora.layers.warehouse.history import read_history
from opora.queries.contracts.outcome import Finding, Outcome, Query
from opora.queries.diagnostics import diagnose, explain
from opora.queries.pipeline import Pipeline, model_chain, with_replies
from opora.queries.retrieval.retriever import Retriever

log = logging.getLogger(__name__)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("question", nargs="+", metavar="QUESTION")
    parser.add_argument("--repo", help="default: the only one")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument("--explain", action="store_true", help="add the diagnostics")
    parser.add_argument("--current-file", metavar="PATH", help="the file that the asker has open")
    parser.add_argument("--role", help="the asker's role (default: told from the question)")


def run(args: Namespace, settings: Settings) -> int:
    text = mask_secrets(" ".join(args.question).strip().encode(errors="replace").decode())
    if not text:
        raise InputError("the question is empty", 'Try: opora ask "where is main defined?"')
    workspace = Workspace.at(args.db)
    history = read_history(workspace)
    repo = history.choose(args.repo)
    index = SearchIndex(ready_search_folder(workspace, repo, history.heads[repo]))
    asked = Query(text=text, current_file=args.current_file, role=args.role)
    outcome = Pipeline(settings).work_out(asked, Retriever(index, settings.retrieval))
    if settings.providers:
        with model_chain(settings, workspace) as chain:
            (outcome,) = with_replies([outcome], chain)
        _tell_why_no_reply(outcome)
    assert outcome.finding, "a retriever was given"

    if args.json:
        result = {"repo": repo, "snapshot_id": history.heads[repo]}
        result |= _as_json(outcome, outcome.finding, args.explain)
        print(json.dumps(result, ensure_ascii=False, indent=2))
        return 0
    print(printable(outcome.finding.answer))
    labels = (outcome.route.sub_intent, outcome.finding.gate.verdict, outcome.finding.answer_source)
    print(f"\n[{', '.join(labels)}]")
    if args.explain:
        print(f"\n{printable(explain(outcome))}")
    return 0


def _as_json(outcome: Outcome, finding: Finding, with_diagnostics: bool) -> dict[str, Any]:
    """The columns of `results` under their own names, and the rows of `evidence`."""
    evidence = enumerate(finding.retrieval.evidence, 1)
    optional = {
        "analysis": finding.analysis,
        "reply": finding.reply,
        "diagnostics": diagnose(outcome) if with_diagnostics else None,
    }
    return {
        "query": outcome.asked.text,
        **outcome.route.model_dump(
            mode="json", exclude={"constraints", "reasons", "self_contained"}
        ),
        **outcome.assignment.model_dump(mode="json"),
        **finding.gate.model_dump(mode="json", exclude={"checks"}),
        "answer": finding.answer,
        "answer_source": finding.answer_source,
        "evidence": [{"rank": rank, **asdict(item)} for rank, item in evidence],
        **{name: part.model_dump(mode="json") for name, part in optional.items() if part},
    }


def _tell_why_no_reply(outcome: Outcome) -> None:
    reply = outcome.finding.reply if outcome.finding else None
    if reply and reply.error:
        log.warning("No model answered: %s %s", printable(reply.error), reply.retry_suggestion)
    elif reply and not reply.shown:
        log.warning("The model's reply failed a check and is not shown; --json has it.")
