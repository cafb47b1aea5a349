"""What linking needs to know of Java's standard library, Mockito and Spring Data."""

from opora.layers.syntax.language import TypeForm
from opora.layers.syntax.type_syntax import SYNTAX_FORMS

# An Optional or a Stream is read as a list: each holds elements, and hands them to lambdas.
_FORMS: dict[str, dict[TypeForm, str]] = {
    "java.lang": {"list": "Iterable ThreadLocal", "any": "Object", "marker": "Cloneable"},
    "java.io": {"marker": "Serializable"},
    "java.util": {
        "list": """List ArrayList LinkedList Set HashSet LinkedHashSet TreeSet SortedSet Collection
            Queue Deque ArrayDeque PriorityQueue Iterator Optional""",
        "dict": "Map HashMap LinkedHashMap TreeMap SortedMap EnumMap",
        "tuple": "Map.Entry",
    },
    "java.util.concurrent": {
        "list": "BlockingQueue CopyOnWriteArrayList Future CompletableFuture",
        "dict": "ConcurrentMap ConcurrentHashMap",
    },
    "java.util.concurrent.atomic": {"list": "AtomicReference"},
    "java.util.function": {"list": "Supplier"},
    "java.util.stream": {"list": "Stream"},
    "org.springframework.data.domain": {"list": "Page"},
}
_LISTED = [
    (package, name, form)
    for package, forms in _FORMS.items()
    for form, names in forms.items()
    for name in names.split()
]
TYPE_FORMS = SYNTAX_FORMS | {f"{package}.{name}": form for package, name, form in _LISTED}
CONTAINER_NAMES = frozenset(name for _, name, _ in _LISTED)

_JAVA_LANG = """AssertionError Boolean Byte CharSequence Character Class Comparable Double
    Deprecated Enum Error Exception Float IllegalArgumentException IllegalStateException Integer
    Long Math NullPointerException Number Override ProcessBuilder Runnable Runtime
    RuntimeException Short String StringBuilder SuppressWarnings System Thread
    Throwable UnsupportedOperationException"""
_PRIMITIVES = "boolean byte char double float int long short"
BUILTINS = (
    {name: f"java.lang.{name}" for name in _JAVA_LANG.split()}
    | {name: name for name in _PRIMITIVES.split()}
    # A file with several wildcard imports does not say which of them gives `List`.
    | {name: f"{package}.{name}" for package, name, _ in _LISTED}
)

_OVER_ELEMENTS = """forEach map flatMap filter anyMatch allMatch noneMatch peek removeIf ifPresent
    ifPresentOrElse mapToInt mapToLong mapToDouble thenApply thenAccept"""
OVER_ELEMENTS = frozenset(_OVER_ELEMENTS.split())

_RULES = {
    "same": """java.util.Objects.requireNonNull java.util.Collections.unmodifiableList
        java.util.List.copyOf java.util.Arrays.stream org.mockito.Mockito.spy
        org.mockito.Mockito.verify""",
    "cast": "org.mockito.Mockito.mock",
    "receiver": """list.stream list.parallelStream list.iterator list.filter list.sorted list.limit
        list.distinct list.skip list.peek list.findFirst list.findAny list.toList list.subList
        list.getContent""",
    "held": """list.get list.getFirst list.getLast list.next list.poll list.pop list.take list.join
        list.orElse list.orElseGet list.orElseThrow dict.get dict.getOrDefault dict.remove
        tuple.getValue""",
    "transformed": "list.map list.thenApply",
    "keys": "dict.keySet",
    "values": "dict.values",
    "items": "dict.entrySet",
}
RESULTS = {name: rule for rule, names in _RULES.items() for name in names.split()}
