"""One parse of a file's text, giving its facts."""

from collections import defaultdict
from functools import cache
from importlib import import_module
from itertools import count
from time import thread_time

import tree_sitter

from opora.layers.syntax.facts import FileFacts, pack_facts
from opora.layers.syntax.language import Language
from opora.layers.syntax.registry import languages
from opora.layers.syntax.walker import Handlers, Walker

_READ_BYTES = 16_384
# The parser reports progress every few microseconds, and reading the clock is a system call.
_REPORTS_PER_CLOCK_READ = 64


def extract(text: str, language: str, time_limit_s: float = 10.0) -> FileFacts:
    """Never fails on bad source: it keeps what parsed, and `problem` says what did not."""
    declared = languages().get(language)
    if declared is None:
        return pack_facts(language, [])
    source = (declared.prepare(text) if declared.prepare else text).encode("utf-8", "replace")
    line_count = text.count("\n") + (not text.endswith("\n"))
    if declared.scan:
        walker = Walker(declared, {}, source, line_count)
        declared.scan(walker)
        return pack_facts(language, walker.scopes, walker.problem)
    walker = Walker(declared, _handlers(declared), source, line_count)
    tree = _parse(source, declared, time_limit_s)
    if tree is None:
        return pack_facts(language, walker.scopes, too_slow(time_limit_s))
    walker.walk(tree.root_node)
    return pack_facts(language, walker.scopes, _syntax_error(tree.root_node) or walker.problem)


def too_slow(time_limit_s: float) -> str:
    return f"parsing took over {time_limit_s:g} s"


def _parse(source: bytes, language: Language, time_limit_s: float) -> tree_sitter.Tree | None:
    # CPU time, so that a busy machine gives the same facts as an idle one.
    deadline = thread_time() + time_limit_s
    reports = count(1)
    was_cut = False

    def out_of_time(_offset: int, _has_error: bool) -> bool:
        return next(reports) % _REPORTS_PER_CLOCK_READ == 0 and thread_time() > deadline

    def read(offset: int, _point: object) -> bytes:
        # A grammar's scanner may read far ahead for every token, and reports no progress meanwhile.
        nonlocal was_cut
        was_cut = was_cut or thread_time() > deadline
        return b"" if was_cut else source[offset : offset + _READ_BYTES]

    try:
        tree = tree_sitter.Parser(_grammar(language)).parse(read, progress_callback=out_of_time)
    except ValueError:
        return None
    return None if was_cut else tree


def _syntax_error(node: tree_sitter.Node) -> str | None:
    if not node.has_error:
        return None
    while inner := next((child for child in node.children if child.has_error), None):
        node = inner
    return f"syntax error at line {node.start_point[0] + 1}"


@cache
def _grammar(language: Language) -> tree_sitter.Language:
    package, function = language.grammar.split(":")
    return tree_sitter.Language(getattr(import_module(package), function)())


@cache
def _handlers(language: Language) -> Handlers:
    """Keyed by the grammar's numbers for node types, which are quicker to read than names.

    A node of any other type is only looked into.
    """
    grammar = _grammar(language)
    declared = {
        kind: handler
        for kind in range(grammar.node_kind_count)
        if (handler := language.handlers.get(grammar.node_kind_for_id(kind) or ""))
    }
    return defaultdict(lambda: Walker.visit_children, declared)
