"""The order of the replay steps, written once for every engine."""

import json
import logging
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import msgspec

from opora.flows.engines.local import Engine
from opora.flows.engines.progress import progress
from opora.flows.settings import Settings
from opora.flows.steps.requests import ReplayRequest
from opora.flows.steps.run_names import claim_run
from opora.flows.steps.stopwatch import Stopwatch, utc_now
from opora.layers.build.search_folders import ready_search_folder, searching
from opora.layers.core.errors import InputError, OporaError
from opora.layers.core.ids import digest
from opora.layers.core.versions import LAYERS, code_version
from opora.layers.core.workspace import Workspace, delete
from opora.layers.warehouse import runs
from opora.layers.warehouse.connections import Connection, connect
from opora.layers.warehouse.history import History, read_history
from opora.layers.warehouse.publisher import publishing
from opora.layers.warehouse.reader import open_warehouse
from opora.layers.warehouse.storage import Run
from opora.queries.analytics import metrics
from opora.queries.company.staleness import stale_snapshots
from opora.queries.logs.rotation import sift
from opora.queries.logs.staging import StagedLog, stage_log
from opora.queries.pipeline import Pipeline, model_chain
from opora.queries.replay.answering import answer_shard, shard_work
from opora.queries.replay.attempts import Attempt, read_attempt
from opora.queries.replay.auditing import audit_shard, write_topics
from opora.queries.replay.conversations import ConversationJob, follow_conversations
from opora.queries.replay.limits import Losses
from opora.queries.replay.plan import Counts, Plan, sql
from opora.queries.replay.repo_names import RepoNames
from opora.queries.replay.workers import Recipe, ShardJob

log = logging.getLogger(__name__)

# About a second of work each: much beside a task's cost, and little for idle workers to wait on.
QUESTIONS_PER_SHARD = 512
ROUTES_PER_SHARD = 2_560
ANSWERS_PER_SHARD = 1_024


@contextmanager
def prepared_replay(
    request: ReplayRequest, workspace: Workspace, settings: Settings, engine: Engine
) -> Iterator["Replay"]:
    """A replay whose name, settings and log have been checked, and that has changed nothing."""
    with claim_run(request, workspace) as run, searching(workspace):
        folder = workspace.run_folder(run)
        try:
            yield Replay(run, request, workspace, settings, engine)
        except BaseException:
            if read_attempt(folder):
                log.info("Finished work is kept; run %s resumes from it.", run)
                delete(folder / "scratch")
            else:
                delete(folder)
            raise


class Replay:
    def __init__(
        self,
        run: str,
        request: ReplayRequest,
        workspace: Workspace,
        settings: Settings,
        engine: Engine,
    ) -> None:
        self.run, self.request, self.workspace, self.engine = run, request, workspace, engine
        self.watch, self.started_at = Stopwatch(), utc_now()
        self.folder = workspace.run_folder(run)
        self.scratch = self.folder / "scratch"
        self.pipeline = Pipeline(settings.for_queries())
        self.asks_models = bool(settings.providers) and not request.route_only
        if (request.dry_run or request.batch) and not self.asks_models:
            purpose = (
                "--batch writes requests to models"
                if request.batch
                else "--dry-run estimates what models would cost"
            )
            raise InputError(
                f"{purpose}, and none would be asked",
                "Add [[providers]] to the settings, and leave out --route-only.",
            )
        if self.asks_models and not (request.dry_run or request.batch):
            engine.run("check models", self._check_models)
        self.staged = engine.run("read log", partial(self._read_log, settings))
        self.watch.lap("read")

    def finish(self) -> str | None:
        """Work the questions out; return the run's name if there was something to publish."""
        engine = self.engine
        if not self.staged.rows:
            self._end_with_nothing_new()
            return None
        attempt, recipe, remembered = engine.run("read warehouse", self._read_warehouse)
        with connect(self.scratch / "spill") as db:
            plan = Plan(db, self.staged, self.scratch)
            conversations = engine.run("place", partial(self._place, plan, recipe, remembered))
            followed = engine.map("conversations", follow_conversations, conversations)
            counts = engine.run("plan", partial(plan.write, followed, shuffled=self.asks_models))
            snapshots = plan.snapshots()
        self.watch.lap("plan")
        if not counts.questions and not counts.rejected:
            self._end_with_nothing_new()
            return None

        engine.run("search indexes", partial(self._ready_indexes, recipe, snapshots))
        size = ROUTES_PER_SHARD if recipe.route_only else QUESTIONS_PER_SHARD
        questions = self._shards(recipe, plan.queries, counts.distinct_questions, size)
        if self.request.dry_run:
            log.info("%s", self._estimate(questions))
            delete(self.scratch if read_attempt(self.folder) else self.folder)
            return None
        attempt.save(self.folder)
        if self.asks_models:
            outcomes = engine.run("ask models", partial(self._ask_models, questions))
        else:
            outcomes = engine.map("answering", answer_shard, questions)
        if outcomes is None:
            delete(self.scratch)  # the attempt stays, so that the same command resumes it
            return None
        self.watch.lap("answer")

        answers = self._shards(recipe, plan.answers, counts.distinct_answers, ANSWERS_PER_SHARD)
        claims = engine.map("auditing", audit_shard, answers) if answers else []
        engine.release()
        topics = self.scratch / "topics.parquet"
        if outcomes:
            engine.run("topics", partial(write_topics, plan.queries, outcomes, topics))
        if answers:
            self.watch.lap("audit")

        staged = runs.StagedRun(plan.rows, plan.unused, outcomes, topics, claims)
        losses, audited = engine.run(
            "publish", partial(self._publish, attempt, plan, staged, counts)
        )
        delete(self.folder)
        self._report(counts, losses, audited)
        return self.run

    def _check_models(self) -> None:
        with model_chain(self.pipeline.settings, self.workspace) as chain:
            chain.check()

    def _read_log(self, settings: Settings) -> StagedLog:
        delete(self.scratch)
        (self.scratch / "log").mkdir(parents=True)
        # A schedule's log is empty just after it was rotated.
        may_be_empty = bool(self.request.schedule)
        return stage_log(
            self.request.logs, settings.log, self.scratch / "log", may_be_empty=may_be_empty
        )

    def _end_with_nothing_new(self) -> None:
        log.info("The log has no new rows.")
        delete(self.folder)

    def _read_warehouse(self) -> tuple[Attempt, Recipe, Path | None]:
        """This attempt, how it works questions out, and what its schedule has replayed."""
        request = self.request
        history = read_history(self.workspace, or_empty=request.route_only)
        attempt = Attempt(
            self.run, request.log_name, request.route_only, self.started_at, history.heads
        )
        earlier = None if request.replace else read_attempt(self.folder)
        if earlier and earlier.log == attempt.log:
            log.info("Resuming run %s.", self.run)
            attempt = attempt.resuming(earlier, {s.snapshot_id for s in history.snapshots})
        remembered = None
        if request.schedule and self.workspace.warehouse.exists():
            with open_warehouse(self.workspace.warehouse, self.scratch / "spill") as db:
                remembered = self.scratch / "replayed.parquet"
                runs.export_replayed(db, request.schedule, remembered)
        recipe = self._recipe(msgspec.structs.replace(history, heads=attempt.heads))
        return attempt, recipe, remembered

    def _recipe(self, history: History) -> Recipe:
        settings = self.pipeline.settings
        fingerprint = digest(
            code_version(LAYERS, metrics.sql.folder.parent.parent),
            # Raising the budget of an interrupted run must not discard its finished shards.
            settings.model_dump_json(exclude={"models": {"token_budget"}}),
            self.pipeline.router.version,
            self.pipeline.team.roster(),
            self.request.route_only,
            # An answer about one repository may cite any other.
            sorted(history.heads.items()),
        )
        return Recipe(settings, self.workspace, history, self.request.route_only, fingerprint)

    def _place(self, plan: Plan, recipe: Recipe, remembered: Path | None) -> list[ConversationJob]:
        request, history = self.request, recipe.history
        is_optional = len(history.heads) > 1 or (request.route_only and not history.heads)
        repo = None if request.repo is None and is_optional else history.choose(request.repo)
        plan.recognise_repos(RepoNames(history.heads, recipe.settings.aliases))
        plan.place(repo, history.heads, route_only=request.route_only)
        if request.as_of:
            plan.go_back_in_time(history.snapshots)
            for warning in stale_snapshots(self.workspace, history, plan.spans()):
                log.warning("%s", warning)
        if request.schedule:
            sifted = sift(self.staged, remembered, self.scratch)
            plan.leave_out(sifted.replayed, sifted.marks)
        return [
            ConversationJob(recipe, turns, self.scratch / "followed" / str(number))
            for number, turns in enumerate(plan.conversation_shards())
        ]

    def _ready_indexes(self, recipe: Recipe, snapshots: list[tuple[str, str]]) -> None:
        """Restore here any that is missing, rather than in every worker at once."""
        if not recipe.route_only:
            for repo, snapshot_id in {*snapshots, *recipe.history.heads.items()}:
                ready_search_folder(self.workspace, repo, snapshot_id)

    def _shards(self, recipe: Recipe, file: Path, rows: int, size: int) -> list[ShardJob]:
        folder = self.folder / "shards"
        return [ShardJob(recipe, file, start, size, folder) for start in range(0, rows, size)]

    def _ask_models(self, jobs: list[ShardJob]) -> list[Path] | None:
        """None while requests wait in a batch's files."""
        # One process, so that the providers' limits and the token budget hold for the run.
        shards = []
        with (
            model_chain(self.pipeline.settings, self.workspace) as chain,
            progress("asking models", len(jobs)) as advance,
        ):
            if self.request.batch:
                chain.use_batch(self.request.batch)
            chain.keep_ledger(self.folder / "tokens_spent")
            for job in jobs:
                shards.append(answer_shard(job, chain))
                advance()
            return None if chain.write_batch() else shards

    def _estimate(self, jobs: list[ShardJob]) -> str:
        from opora.queries.assisted import estimate

        with model_chain(self.pipeline.settings, self.workspace) as chain:
            return str(estimate((work for job in jobs for work in shard_work(job)), chain))

    def _publish(
        self, attempt: Attempt, plan: Plan, staged: runs.StagedRun, counts: Counts
    ) -> tuple[list[Losses], str | None]:
        request = self.request
        with publishing(self.workspace, metrics.query_views()) as db:
            if self.run in runs.run_names(db):
                runs.drop_runs(db, [self.run])
            runs.add_rows(db, self.run, staged)
            if request.schedule:
                runs.remember_replayed(db, request.schedule, plan.to_remember)
            losses = list(self._losses(db, counts))
            self.watch.lap("publish")
            settings = {**self.pipeline.settings.model_dump(mode="json"), "as_of": request.as_of}
            run = Run(
                run=self.run,
                started_at=attempt.started_at,
                finished_at=utc_now(),
                status="failed" if any(loss.is_over_limit for loss in losses) else "finished",
                engine=self.engine.name,
                log=request.log_name,
                schedule=request.schedule,
                route_only=request.route_only,
                router_version=self.pipeline.router.version,
                settings=json.dumps(settings, ensure_ascii=False),
                agents=json.dumps(self.pipeline.team.roster(), ensure_ascii=False),
                questions=counts.questions,
                distinct_questions=counts.distinct_questions,
                rejected=counts.rejected,
                skipped=counts.skipped,
                timings=json.dumps(self.watch.laps),
            )
            runs.add_run(db, run)
            return losses, _audit_summary(db, self.run) if staged.claims else None

    def _losses(self, db: Connection, counts: Counts) -> Iterator[Losses]:
        request, rows = self.request, counts.questions + counts.rejected
        reason = counts.commonest_rejection or ""
        yield Losses(
            "rows were rejected", counts.rejected, rows, reason, "rejects", request.max_rejected
        )
        if self.asks_models:
            [(failed, asked, error)] = db.execute(sql("failed_requests"), [self.run]).fetchall()
            limit = request.max_model_failures
            yield Losses("model requests failed", failed, asked, error, "model_failures", limit)

    def _report(self, counts: Counts, losses: list[Losses], audited: str | None) -> None:
        """Sum the run up. One that is over a limit stays in the warehouse, to be looked into."""

        def listing(loss: Losses) -> str:
            return f"`opora sql {loss.view} --run {shlex.quote(self.run)}` lists them."

        log.info(
            "%s",
            f"run {self.run}: {counts.questions:,} questions "
            f"({counts.distinct_questions:,} distinct), {counts.rejected:,} rejected, "
            f"{counts.skipped:,} skipped, {sum(self.watch.laps.values()):.1f} s",
        )
        if audited:
            log.info("%s", audited)
        for loss in losses:
            if loss.deserves_a_warning and not loss.is_over_limit:
                log.warning("WARNING: %s. %s", str(loss).rstrip("."), listing(loss))
        if fatal := [loss for loss in losses if loss.is_over_limit]:
            raise OporaError(
                f"run {self.run} failed: {'; and '.join(map(str, fatal))}",
                " ".join(map(listing, fatal)),
            )


def _audit_summary(db: Connection, run: str) -> str:
    counted = "SELECT with_false_claim, answers FROM audit_summary WHERE run = ?"
    flawed, answers = db.execute(counted, [run]).fetchall()[0]
    return (
        f"{flawed:,} of {answers:,} logged answers have a false claim: "
        "see `opora sql false_claims`. The audit checks references, not reasoning."
    )
