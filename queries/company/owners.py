"""FIND_OWNERS: what CODEOWNERS says of a file, a symbol or a service."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from opora.layers.sources.patterns import Patterns
from opora.queries.answers.markdown import cite, code
from opora.queries.company.case import Case, Subject
from opora.queries.company.changes import commits_behind
from opora.queries.company.decisions import failed, passed
from opora.queries.company.wording import MAX_LISTED, blocks
from opora.queries.contracts.outcome import Finding

# The first that exists is the one in force.
PLACES = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS")
# Of a folder's files, evenly spread. Each is tried against every rule.
MAX_FILES = 400
MAX_AUTHORS = 3
# GitLab's heading, with the owners of those of its rules that name none.
_SECTION = re.compile(r"\^?\[([^\]]+)\](?:\[\d+\])?(?=\s|$)(.*)")


class Rule(NamedTuple):
    line: int
    section: str
    pattern: str
    owners: tuple[str, ...]
    patterns: Patterns

    def covers(self, path: str) -> bool:
        # Unlike in .gitignore, `docs/*` stops at the folder's own files.
        is_shallow = self.pattern.endswith("/*")
        return bool(self.patterns.verdict(path)) if is_shallow else self.patterns.covers(path)


def read_rules(text: str) -> Iterator[Rule]:
    section, usual = "", list[str]()
    for number, written in enumerate(text.split("\n"), 1):
        line = re.split(r"(?:^|\s)#", written.strip())[0]
        if heading := _SECTION.match(line):
            section, usual = heading[1].lower(), heading[2].split()
        elif line:
            pattern, *owners = re.split(r"(?<!\\)\s+", line.rstrip())
            yield Rule(number, section, pattern, tuple(owners or usual), Patterns([pattern]))


def rules_in_force(rules: list[Rule], path: str) -> list[Rule]:
    """In each section, the last that covers the file."""
    found: dict[str, Rule] = {}
    for rule in reversed(rules):
        if rule.section not in found and rule.covers(path):
            found[rule.section] = rule
    return list(found.values())


def find_owners(case: Case) -> Finding:
    subject, member, say = case.subject(), case.member, case.say
    if isinstance(subject, Finding):
        return subject
    name = code(subject.name)
    for place in PLACES:
        if (file := member.index.paths.find(place)) is not None:
            break
    else:
        return _by_commits(case, subject, say("no_codeowners"))

    rules = list(read_rules(member.index.text(file, 1, member.index.file(file).line_count)))
    paths = [path for path in member.paths if subject.holds(path)]
    paths = paths[:: len(paths) // MAX_FILES + 1]
    counts = Counter(rule for path in paths for rule in rules_in_force(rules, path) if rule.owners)
    if not counts:
        return _by_commits(case, subject, say("no_rule", file=code(place), name=name))

    evidence, lines = [], []
    for rule, files in counts.most_common(MAX_LISTED):
        fields = {"title": rule.pattern, "kind": "owners", "detail": " ".join(rule.owners)}
        share = round(files / len(paths), 3)
        for item in member.cite("C0", "match", place, rule.line, score=share, **fields):
            evidence.append(item)
            blanks = {"owners": say.names(rule.owners), "rule": code(rule.pattern)}
            lines.append(say("owned_by", **blanks, where=cite(item)))
    answer = say.listing(say("owners", name=name), lines, len(counts))
    return case.finding(subject, passed("owners_listed"), answer, evidence)


def _by_commits(case: Case, subject: Subject, reason: str) -> Finding:
    """Who works on it is no statement of who owns it, so this is never sufficient."""
    commits = commits_behind(case, case.member.snapshot.commit)
    own = (c for c in commits if any(map(subject.holds, c.paths or ())))
    authors = Counter(c.author for c in own if not re.search(r"(?i)\bbot\b|renovate", c.author))
    lines = [
        case.say("author", name=code(name), count=count)
        for name, count in authors.most_common(MAX_AUTHORS)
    ]
    gate = failed(
        "owners_listed", "partial" if lines else "insufficient", "owners_not_found", reason
    )
    heading = case.say("authors", name=code(subject.name))
    return case.finding(subject, gate, blocks(reason, case.say.listing(heading, lines)))
