"""What linking needs to know of Python's standard library."""

import builtins
from functools import cache
from importlib import import_module

from opora.layers.syntax.language import TypeForm, by_name

# The underscored ones depend on how the interpreter was started.
BUILTINS = {name: f"builtins.{name}" for name in dir(builtins) if not name.startswith("_")}

_TYPE_MODULES = ("abc", "builtins", "collections", "collections.abc", "contextlib", "typing")
_FORMS: dict[TypeForm, str] = {
    "any": "Any object Hashable TypeAlias NoReturn Never",
    "marker": "ABC Generic Protocol",
    "union": "Union Optional",
    "first": "Annotated Final ClassVar Required NotRequired ReadOnly Awaitable",
    "class": "type Type",
    "self": "Self",
    "callable": "Callable",
    "tuple": "tuple Tuple",
    "list": """list List set Set frozenset FrozenSet deque Deque Sequence MutableSequence
        AbstractSet MutableSet Collection Iterable Iterator Generator Reversible AsyncIterable
        AsyncIterator AsyncGenerator ValuesView KeysView""",
    "dict": "dict Dict defaultdict DefaultDict OrderedDict ChainMap Mapping MutableMapping",
    "context": "ContextManager AbstractContextManager AsyncContextManager",
}
TYPE_FORMS: dict[str, TypeForm] = {
    f"{module}.{name}": form
    for module in (*_TYPE_MODULES, "typing_extensions")
    for name, form in by_name(_FORMS).items()
}

_RULES = {
    "same": """copy.copy copy.deepcopy dataclasses.replace weakref.proxy functools.partial
        contextlib.closing builtins.staticmethod builtins.classmethod""",
    "elements": """builtins.list builtins.set builtins.frozenset builtins.tuple builtins.sorted
        builtins.reversed builtins.iter collections.deque itertools.islice""",
    "filtered": "builtins.filter",
    "mapped": "builtins.map",
    "one_element": "builtins.next builtins.min builtins.max random.choice heapq.heappop",
    "dictionary": "builtins.dict collections.OrderedDict",
    "default_dictionary": "collections.defaultdict",
    "numbered": "builtins.enumerate",
    "zipped": "builtins.zip",
    "cast": "typing.cast typing_extensions.cast",
    "class_of": "builtins.type",
    "named_attribute": "builtins.getattr",
    "super": "builtins.super",
    "chained": "itertools.chain",
    "new": "builtins.object.__new__",
    "property": "builtins.property functools.cached_property",
    "entered": "contextlib.ExitStack.enter_context contextlib.AsyncExitStack.enter_async_context",
    "receiver": "list.copy dict.copy",
    "held": "list.pop list.popleft dict.get dict.pop dict.setdefault",
    "keys": "dict.keys",
    "values": "dict.values",
    "items": "dict.items",
    "type_argument": "contextvars.ContextVar.get queue.Queue.get asyncio.Queue.get",
}
RESULTS = by_name(_RULES)

_COMMON_TYPES = """builtins.str builtins.bytes builtins.list builtins.dict builtins.set builtins.int
    builtins.float builtins.type builtins.BaseException builtins.property collections.deque
    collections.OrderedDict io.TextIOWrapper io.BytesIO re.Pattern re.Match pathlib.Path
    datetime.datetime logging.Logger threading.Thread threading.Condition threading.Event
    queue.Queue socket.socket subprocess.Popen argparse.ArgumentParser concurrent.futures.Future
    contextvars.ContextVar"""


@cache
def common_members() -> frozenset[str]:
    places = (name.rsplit(".", 1) for name in _COMMON_TYPES.split())
    return frozenset(
        member for module, name in places for member in dir(getattr(import_module(module), name))
    )
