"""What linking needs to know of the globals of JavaScript and the utility types of TypeScript."""

from functools import cache

from opora.layers.syntax.language import TypeForm, by_name
from opora.layers.syntax.type_syntax import SYNTAX_FORMS

_FORMS: dict[TypeForm, str] = {
    "first": "Promise PromiseLike Awaited Readonly Partial Required NonNullable Pick Omit",
    "list": """Array ReadonlyArray Set ReadonlySet WeakSet Iterable IterableIterator Iterator
        Generator AsyncIterable AsyncIterableIterator AsyncGenerator""",
    "dict": "Record Map ReadonlyMap WeakMap",
    "any": "Object Function",
}
TYPE_FORMS = SYNTAX_FORMS | by_name(_FORMS)

_GLOBALS = """Boolean Buffer Bun Date Deno Error JSON Math Number Proxy RangeError Reflect RegExp
    Request Response String Symbol SyntaxError TypeError URL URLSearchParams WebSocket
    XMLHttpRequest console document fetch globalThis import.meta localStorage process
    structuredClone window"""
BUILTINS = {name: name for names in (_GLOBALS, *_FORMS.values()) for name in names.split()}

_RULES = {
    "same": """Object.assign Object.freeze Object.seal Promise.resolve Promise.all structuredClone
        Proxy react.memo react.forwardRef react.useCallback pinia.storeToRefs
        vue.reactive vue.readonly vue.markRaw""",
    "elements": "Array.from Set",
    "applied": "react.useMemo",
    "receiver": """list.filter list.slice list.sort list.toSorted list.reverse list.concat
        tuple.filter""",
    "held": "list.find list.findLast list.pop list.shift list.at dict.get",
    "transformed": "list.map",
    "keys": "dict.keys",
    "values": "dict.values list.values",
    "items": "dict.entries",
}
RESULTS = by_name(_RULES)

_COMMON_MEMBERS = """abort add addEventListener append apply at bind body call catch charAt clear
    close code concat data debug delete destroy emit end endsWith entries error every fill filter
    finally find findIndex flat forEach get has hasOwnProperty headers id includes indexOf info join
    json keys length listen log map match message method name next off on once path pipe pop push
    read reduce remove removeListener replace resume reverse set shift size slice some sort splice
    split stack startsWith status substring test text then toJSON toLowerCase toString
    toUpperCase trim type unshift url value valueOf values warn write"""


@cache
def common_members() -> frozenset[str]:
    return frozenset(_COMMON_MEMBERS.split())
