"""One check for each kind of statement. A check gives no ruling on what is no claim after all."""

from collections.abc import Callable

from opora.queries.audit.checks import (
    commands,
    denials,
    lines,
    members,
    places,
    quotes,
    routes,
    symbols,
    tables,
    variables,
)
from opora.queries.audit.claims import Kind, Ruling
from opora.queries.audit.codebase import Codebase
from opora.queries.audit.reading import Answer
from opora.queries.audit.statements import Statement

Check = Callable[[Statement, Answer, Codebase], Ruling | None]

CHECKS: dict[Kind, Check] = {
    "path": places.path,
    "location": places.location,
    "lines": lines.lines,
    "symbol": symbols.symbol,
    "member": members.member,
    "variable": variables.variable,
    "table": tables.table,
    "column": tables.column,
    "quote": quotes.quote,
    "route": routes.route,
    "command": commands.command,
    "denial": denials.denial,
}
