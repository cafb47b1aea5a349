"""FIND_CHANGES: the commits that touched something, and how its snapshots differ."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from opora.layers.sources.commits import CommitRecord
from opora.layers.warehouse.archive import FileChange
from opora.layers.warehouse.history import Snapshot
from opora.queries.answers.markdown import cite, code
from opora.queries.company.case import Case, Subject
from opora.queries.company.company import MIN_COMMIT_DIGITS
from opora.queries.company.decisions import failed, passed
from opora.queries.company.periods import Period, Point, read_period
from opora.queries.company.wording import MAX_LISTED, blocks, day, state_name
from opora.queries.contracts.evidence import Evidence
from opora.queries.contracts.outcome import Finding

MAX_NAMES = 6


def find_changes(case: Case) -> Finding:
    say, snapshot = case.say, case.member.snapshot
    period = read_period(case.request.question, snapshot.current_from, partial(_find_ref, case))
    subject = case.subject(ignoring=period.words)
    if isinstance(subject, Finding):
        return subject
    if unknown := [point.name for point in (period.start, period.end) if point and not point.time]:
        return _from_changelog(case, subject, say("unknown_ref", name=code(unknown[0])))
    if period.end and not period.start:
        period = period._replace(start=_tag_before(case, period.end))

    commits, is_whole = _commits_in(case, period)
    files = _between_snapshots(case, period, has_commits=commits is not None)
    if commits is None and files is None:
        return _from_changelog(case, subject, say("no_history"))
    commits = [c for c in commits or () if any(map(subject.holds, c.paths or ()))]
    changes = [change for change in (files[1] if files else ()) if subject.holds(change.path)]

    name, when = code(subject.name), _in_words(case, period)
    evidence = _touched_files(case, subject, commits, changes)
    lines = [
        f"{code(c.commit[:8])} {day(c.committed_at)}, {code(c.author)}: {code(c.subject or '…')}"
        for c in commits[:MAX_LISTED]
    ]
    heading = say("commits" if when else "latest_commits", name=name, when=when, count=len(commits))
    answer = blocks(
        say.listing(heading, lines, len(commits)),
        say.listing(say("file_changes", state=code(files[0])), _described(case, changes))
        if files and changes
        else say.listing(say("touched_files"), [cite(item) for item in evidence if commits]),
    )
    answer = answer or say("no_changes", name=name, when=when and f" {when}")
    gate = passed("history_read")
    if not (is_whole or (commits and not when) or (files and period.start)):
        answer = blocks(say("history_cut"), answer)
        gate = failed("history_read", "partial", "history_not_found", "older commits are not kept")
    elif subject.symbols and (commits or changes):
        answer = blocks(say("whole_file", name=name, file=code(subject.paths[0])), answer)
        gate = failed("history_read", "partial", "history_not_found", "history is kept by file")
    return case.finding(subject, gate, answer, evidence)


def commits_behind(case: Case, commit: str | None) -> list[CommitRecord]:
    """The commit and those of its ancestors that are kept, newest first."""
    known = case.repositories.commits(case.member.repo)
    pending, reached = [commit or ""], set()
    while pending:
        if (each := pending.pop()) in known and each not in reached:
            reached.add(each)
            pending += known[each].parents
    return [record for record in known.values() if record.commit in reached]


def _commits_in(case: Case, period: Period) -> tuple[list[CommitRecord] | None, bool]:
    """The commits, if any are kept, and whether they reach back to the period's start."""
    start, end = period.start, period.end
    commits = commits_behind(case, end and end.commit)
    # The end may be a date, or a tag too old to be kept, whose time then stands for it.
    until = end.time if end and not commits else None
    if not (commits := commits or commits_behind(case, case.member.snapshot.commit)):
        return None, True
    known = case.repositories.commits(case.member.repo)
    before = {c.commit for c in commits_behind(case, start and start.commit)}
    if before:
        commits = [c for c in commits if c.commit not in before]
    elif start and start.time:
        commits = [c for c in commits if c.committed_at > start.time]
    is_cut = any(c.paths is None or not known.keys() >= set(c.parents) for c in commits)
    return [c for c in commits if not until or c.committed_at <= until], not is_cut


def _between_snapshots(
    case: Case, period: Period, has_commits: bool
) -> tuple[str, list[FileChange]] | None:
    """The earlier snapshot's name and the differences, if the period's ends were indexed."""
    timeline = case.repositories.timeline(case.member.repo)

    def at(point: Point) -> Snapshot | None:
        exact = (
            s for s in timeline if point.name == s.ref or (s.commit and s.commit == point.commit)
        )
        by_time = (s for s in reversed(timeline) if point.time and s.current_from <= point.time)
        return next(exact, None) or (None if has_commits else next(by_time, None))

    after = at(period.end) if period.end else timeline[-1]
    if after is None:
        return None
    if period.start:
        before = at(period.start)
    else:
        earlier = [
            s for s in timeline[: timeline.index(after)] if s.snapshot_id != after.snapshot_id
        ]
        before = earlier[-1] if earlier and not has_commits else None
    if before is None:
        return None
    changes = case.repositories.archive.file_changes(before.snapshot_id, after.snapshot_id)
    return state_name(before), changes


def _find_ref(case: Case, name: str) -> Point | None:
    repo, spellings = case.member.repo, (name, f"v{name}", name.removeprefix("v"))
    tags = {tag.tag: tag for tag in case.repositories.tags(repo)}
    if tag := next(filter(None, map(tags.get, spellings)), None):
        return Point(tag.tag, tag.committed_at, tag.commit)
    for snapshot in case.repositories.timeline(repo):
        if snapshot.ref and snapshot.ref in spellings:
            return Point(snapshot.ref, snapshot.current_from, snapshot.commit)
    commits = case.repositories.commits(repo).values() if len(name) >= MIN_COMMIT_DIGITS else ()
    found = (c for c in commits if c.commit.startswith(name.lower()))
    return next((Point(name, c.committed_at, c.commit) for c in found), None)


def _tag_before(case: Case, point: Point) -> Point | None:
    """Where "what changed in v2" starts: at the tag before it, or at a commit's parent."""
    tags = case.repositories.tags(case.member.repo)
    if not any(tag.tag == point.name for tag in tags):
        parents = [p for c in commits_behind(case, point.commit)[:1] for p in c.parents]
        return _find_ref(case, parents[0][:8]) if parents else None
    earlier = (tag for tag in tags if point.time and tag.committed_at < point.time)
    return next((Point(tag.tag, tag.committed_at, tag.commit) for tag in earlier), None)


def _in_words(case: Case, period: Period) -> str:
    points = {"since": period.start, "until": period.end}
    return " ".join(case.say(word, name=code(p.name)) for word, p in points.items() if p)


def _touched_files(
    case: Case, subject: Subject, commits: Sequence[CommitRecord], changes: Sequence[FileChange]
) -> list[Evidence]:
    """Those that changed most often; where none did, the subject itself."""
    member = case.member
    counts = Counter(path for c in commits for path in c.paths or () if subject.holds(path))
    counts.update(change.path for change in changes)
    latest = {path: c for c in reversed(commits) for path in c.paths or ()}
    paths = [path for path, _ in counts.most_common() if member.index.paths.find(path) is not None]
    if not counts:
        paths = [path for path in member.paths if subject.holds(path)][:1]
    evidence = []
    for path in paths[:MAX_LISTED]:
        commit = latest.get(path)
        detail = (
            f"{commit.commit[:8]} {day(commit.committed_at)} {commit.subject}" if commit else ""
        )
        evidence += member.cite("C0", "file", path, 1, title=path, kind="changed", detail=detail)
    return evidence


def _described(case: Case, changes: Sequence[FileChange]) -> list[str]:
    say, lines = case.say, []
    for change in sorted(changes, key=lambda c: not (c.added_names or c.removed_names)):
        names = {"names_added": change.added_names, "names_removed": change.removed_names}
        parts = [say(key, names=say.names(own, MAX_NAMES)) for key, own in names.items() if own]
        lines.append("; ".join([say(f"file_{change.change}", path=code(change.path)), *parts]))
    return lines


def _from_changelog(case: Case, subject: Subject, reason: str) -> Finding:
    """With no record of its own, a repository may still have written its changes down."""
    finding, index = case.examine("FIND_DOCS"), case.member.index
    leading = [index.paths.find(item.path) for item in finding.retrieval.evidence[:1]]
    is_changelog = any(f is not None and index.file(f).role == "changelog" for f in leading)
    if is_changelog and finding.gate.verdict != "insufficient":
        return case.investigator.answer(case.request, finding)
    gate = failed("history_read", "insufficient", "history_not_found", reason)
    return case.finding(subject, gate, reason)
