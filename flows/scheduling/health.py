"""Whether each schedule and repository has succeeded as lately as it should have."""

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal, NamedTuple
from zoneinfo import ZoneInfo

from opora.flows.schedules import ScheduleSettings
from opora.flows.settings import Settings
from opora.flows.steps.last_ends import Job, last_end
from opora.layers.core.errors import InputError
from opora.layers.core.workspace import Workspace
from opora.layers.sources.checkout import source_name

_ALIASES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}


class Check(NamedTuple):
    job: Job
    name: str
    state: Literal["ok", "overdue", "failed"]
    succeeded_at: datetime | None
    due_by: datetime
    failure: str | None


def check_health(
    workspace: Workspace,
    settings: Settings,
    config: Path,
    published: Mapping[tuple[Job, str], datetime],
    max_age: timedelta | None,
    now: datetime,
) -> Iterator[Check]:
    """`published` is when each last changed the warehouse, which outlives the work folder."""
    configured = [entry.name or source_name(entry.source) for entry in settings.repositories]
    indexed_by = {
        schedule: schedule.repositories or configured
        for schedule in settings.schedules
        if schedule.flow == "reindex"
    }
    repos = sorted({*configured, *(name for job, name in published if job == "repository")})
    jobs: list[tuple[Job, str, list[ScheduleSettings]]] = [
        *(("schedule", schedule.name, [schedule]) for schedule in settings.schedules),
        *(("repository", r, [s for s in indexed_by if r in indexed_by[s]]) for r in repos),
    ]
    for job, name, schedules in jobs:
        end = last_end(workspace, job, name)
        succeeded_at = max(
            filter(None, (end.succeeded_at, published.get((job, name)))), default=None
        )
        # A job that has never succeeded counts as due from when the settings last changed.
        since = succeeded_at or _changed_at(config)
        limits = [_due_by(schedule, since, config) for schedule in schedules]
        if max_age is not None and job == "repository":
            limits.append(succeeded_at + max_age if succeeded_at else since)
        if not limits:
            continue
        due_by = min(limits)
        if end.failure:
            yield Check(job, name, "failed", succeeded_at, due_by, end.failure)
        else:
            yield Check(job, name, "overdue" if due_by < now else "ok", succeeded_at, due_by, None)


def _due_by(schedule: ScheduleSettings, since: datetime, config: Path) -> datetime:
    """The first firing after `since`, and the time that it has to finish."""
    from cronsim import CronSim, CronSimError

    cron = _ALIASES.get(schedule.cron.strip(), schedule.cron)
    try:
        local = since.replace(tzinfo=UTC).astimezone(ZoneInfo(schedule.timezone))
        firing = next(CronSim(cron, local))
    except (CronSimError, KeyError, OSError, StopIteration, ValueError):
        raise unusable_timing(schedule, config) from None
    return firing.astimezone(UTC).replace(tzinfo=None) + timedelta(seconds=schedule.grace_s)


def unusable_timing(schedule: ScheduleSettings, config: Path) -> InputError:
    return InputError(
        f"schedule {schedule.name}: cannot run at {schedule.cron!r} in {schedule.timezone!r}",
        'Write them like cron = "0 3 * * *" and timezone = "Europe/Moscow".',
        where=config,
    )


def _changed_at(file: Path) -> datetime:
    return datetime.fromtimestamp(file.stat().st_mtime, UTC).replace(tzinfo=None)
