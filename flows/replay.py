"""The order of the replay steps, written once for every engine."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from opora.flows.engines.local import Engine
from opora.flows.engines.progress import progress
from opora.flows.settings import Settings
from opora.flows.steps.requests import ReplayRequest
from opora.flows.steps.run_names import claim_run
from opora.flows.steps.stopwatch import Stopwatch, utc_now
from opora.layers.build.search_folders import ready_search_folder, searching
from opora.layers.core.errors import InputError
from opora.layers.core.ids import digest
from opora.layers.core.versions import LAYERS, code_version
from opora.layers.core.workspace import Workspace, delete
from opora.layers.warehouse import runs
from opora.layers.warehouse.connections import connect
from opora.layers.warehouse.history import read_history
from opora.layers.warehouse.publisher import publishing
from opora.layers.warehouse.reader import open_warehouse
from opora.layers.warehouse.storage import Run
from opora.queries.analytics import metrics
from opora.queries.logs.staging import stage_log
from opora.queries.pipeline import Pipeline, model_chain
from opora.queries.replay.answering import AnswerJob, answer_shard, shard_outcomes
from opora.queries.replay.attempts import Attempt, read_attempt
from opora.queries.replay.conversations import ConversationJob, follow_conversations
from opora.queries.replay.plan import Plan
from opora.queries.replay.workers import Recipe

log = logging.getLogger(__name__)

# About a second of work each: much beside a task's cost, and little for idle workers to wait on.
QUESTIONS_PER_SHARD = 512
ROUTES_PER_SHARD = 2_560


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
        if request.dry_run and not self.asks_models:
            raise InputError(
                "--dry-run estimates what models would cost, and none would be asked",
                "Add [[providers]] to the settings, and leave out --route-only.",
            )
        if self.asks_models and not request.dry_run:
            with model_chain(settings, workspace) as chain:
                chain.check()
        delete(self.scratch)
        (self.scratch / "log").mkdir(parents=True)
        self.staged = stage_log(request.logs, settings.log, self.scratch / "log")
        self.watch.lap("read")

    def finish(self) -> str | None:
        """Work the questions out; return the run's name if there was something to publish."""
        recipe = self._recipe()
        with connect(self.scratch / "spill") as db:
            plan = Plan(db, self.staged, self.scratch)
            attempt = self._place(plan)
            jobs = [
                ConversationJob(recipe, turns, self.scratch / "followed" / str(number))
                for number, turns in enumerate(plan.conversation_shards())
            ]
            plan.write(self.engine.map("conversations", follow_conversations, jobs))
            counts, snapshots = plan.counts(), plan.snapshots()
        self.watch.lap("plan")

        answer_jobs = self._answer_jobs(recipe, plan, counts["distinct_questions"], snapshots)
        if self.request.dry_run:
            log.info("%s", self._estimate(answer_jobs))
            delete(self.scratch if read_attempt(self.folder) else self.folder)
            return None
        if not any(counts.values()):
            log.info("The log has no new rows.")
            delete(self.folder)
            return None
        attempt.save(self.folder)
        self._publish(attempt, plan, self._answer(answer_jobs), counts)
        delete(self.folder)
        return self.run

    def _recipe(self) -> Recipe:
        settings = self.pipeline.settings
        fingerprint = digest(
            code_version(LAYERS, metrics.sql.folder.parent.parent),
            # Raising the budget of an interrupted run must not discard its finished shards.
            settings.model_dump_json(exclude={"models": {"token_budget"}}),
            self.pipeline.router.version,
            self.pipeline.team.roster(),
            self.request.route_only,
        )
        return Recipe(settings, fingerprint)

    def _place(self, plan: Plan) -> Attempt:
        request = self.request
        history = read_history(self.workspace, or_empty=request.route_only)
        is_optional = len(history.heads) > 1 or (request.route_only and not history.heads)
        repo = None if request.repo is None and is_optional else history.choose(request.repo)
        attempt = Attempt(
            self.run,
            request.log_name,
            request.route_only,
            self.started_at,
            history.heads,
        )
        earlier = None if request.replace else read_attempt(self.folder)
        if earlier and earlier.log == attempt.log:
            log.info("Resuming run %s.", self.run)
            attempt = attempt.resuming(earlier, {s.snapshot_id for s in history.snapshots})
        plan.place(repo, attempt.heads, route_only=request.route_only)
        if request.as_of:
            plan.go_back_in_time(history.snapshots)
        if request.schedule and self.workspace.warehouse.exists():
            with open_warehouse(self.workspace.warehouse, self.scratch / "spill") as db:
                runs.export_replayed(db, request.schedule, self.scratch / "replayed.parquet")
            plan.leave_out(self.scratch / "replayed.parquet")
        return attempt

    def _answer_jobs(
        self, recipe: Recipe, plan: Plan, queries: int, snapshots: list[tuple[str, str]]
    ) -> list[AnswerJob]:
        size = ROUTES_PER_SHARD if self.request.route_only else QUESTIONS_PER_SHARD
        search = {
            snapshot_id: ready_search_folder(self.workspace, repo, snapshot_id)
            for repo, snapshot_id in snapshots
            if not self.request.route_only
        }
        return [
            AnswerJob(recipe, plan.queries, start, size, search, self.folder / "shards")
            for start in range(0, queries, size)
        ]

    def _answer(self, jobs: list[AnswerJob]) -> list[Path]:
        if not self.asks_models:
            shards = self.engine.map("answering", answer_shard, jobs)
        else:
            # One process, so that the providers' limits and the token budget hold for the run.
            shards = []
            with (
                model_chain(self.pipeline.settings, self.workspace) as chain,
                progress("asking models", len(jobs)) as advance,
            ):
                chain.keep_ledger(self.folder / "tokens_spent")
                for job in jobs:
                    shards.append(answer_shard(job, chain))
                    advance()
        self.engine.release()
        self.watch.lap("answer")
        return shards

    def _estimate(self, jobs: list[AnswerJob]) -> str:
        with model_chain(self.pipeline.settings, self.workspace) as chain:
            total = chain.estimate([])
            for job in jobs:
                total += chain.estimate([o.finding for o in shard_outcomes(job) if o.finding])
        return str(total)

    def _publish(
        self, attempt: Attempt, plan: Plan, shards: list[Path], counts: dict[str, int]
    ) -> None:
        request = self.request
        with publishing(self.workspace, metrics.query_views()) as db:
            if self.run in runs.run_names(db):
                runs.drop_runs(db, [self.run])
            runs.add_rows(db, self.run, plan.rows, plan.unused, shards)
            if request.schedule:
                runs.remember_replayed(db, request.schedule, [plan.rows, plan.unused])
            self.watch.lap("publish")
            run = Run(
                run=self.run,
                started_at=attempt.started_at,
                finished_at=utc_now(),
                engine=self.engine.name,
                log=request.log_name,
                schedule=request.schedule,
                route_only=request.route_only,
                router_version=self.pipeline.router.version,
                settings=self._settings_json(),
                agents=json.dumps(self.pipeline.team.roster(), ensure_ascii=False),
                timings=json.dumps(self.watch.laps),
                **counts,
            )
            runs.add_run(db, run)
        log.info(
            "%s",
            f"run {self.run}: {run.questions:,} questions ({run.distinct_questions:,} distinct), "
            f"{run.rejected:,} rejected, {run.skipped:,} skipped, "
            f"{sum(self.watch.laps.values()):.1f} s",
        )

    def _settings_json(self) -> str:
        settings = self.pipeline.settings.model_dump(mode="json")
        return json.dumps({**settings, "as_of": self.request.as_of}, ensure_ascii=False)
