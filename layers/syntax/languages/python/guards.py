"""Tests of the interpreter and the platform, which pick one of several definitions of a name."""

import operator
import re

# Fixed, so that every machine gives the same index: a recent CPython, not on Windows.
_VERSION = (3, 12)
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}
_VERSION_TEST = re.compile(r"(?:sys\.)?version_info\S* ?([<>=!]=?) ?\(?(\d{1,2})(?:, ?(\d{1,2}))?")
_UNUSUAL = re.compile(
    r"""(?:\w+\.)*_?(?:is_?)?(?:py2k?|python2|win(?:32|dows)?|pypy|jython|type_checking)\b
    |sys\.platform(?:\ ==\ |\.startswith\()['"](?:win|cygwin)
    |os\.name\ ==\ ['"]nt
    |platform\.system\(\)\ ==\ ['"]windows""",
    re.IGNORECASE | re.VERBOSE,
)


def usual_outcome(condition: str) -> bool | None:
    """None for a condition that is not such a test."""
    if " or " in condition:
        return None
    first, has_more, _ = condition.partition(" and ")
    outcome = _outcome(first.removeprefix("not "))
    if outcome is not None and first.startswith("not "):
        outcome = not outcome
    return None if outcome and has_more else outcome


def _outcome(test: str) -> bool | None:
    if (version := _VERSION_TEST.match(test)) and version[1] in _COMPARISONS:
        asked = tuple(int(number) for number in version.groups()[1:] if number)
        return bool(_COMPARISONS[version[1]](_VERSION[: len(asked)], asked))
    if _UNUSUAL.match(test.replace("!=", "==")):
        return "!=" in test
    return True if test.rpartition(".")[2].upper() in ("PY3", "PY3K") else None
