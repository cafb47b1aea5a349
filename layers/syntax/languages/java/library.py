"""What linking needs to know of Java's standard library, Mockito, Spring Data and MyBatis-Plus."""

from opora.layers.syntax.language import TypeForm, by_name
from opora.layers.syntax.type_syntax import SYNTAX_FORMS, LibraryTypes, ancestry

# An Optional or a Stream is read as a list: each holds elements, and hands them to lambdas.
_FORMS: dict[str, dict[TypeForm, str]] = {
    "java.lang": {"list": "Iterable ThreadLocal", "marker": "Cloneable"},
    "java.io": {"marker": "Serializable"},
    "java.util": {
        "list": """List ArrayList LinkedList Set HashSet LinkedHashSet TreeSet SortedSet Collection
            NavigableSet EnumSet Vector Stack ListIterator Enumeration Queue Deque ArrayDeque
            PriorityQueue Iterator Optional""",
        "dict": """Map HashMap LinkedHashMap TreeMap SortedMap NavigableMap EnumMap IdentityHashMap
            WeakHashMap""",
        "tuple": "Map.Entry",
    },
    "java.util.concurrent": {
        "list": "BlockingQueue CopyOnWriteArrayList Future CompletableFuture",
        "dict": "ConcurrentMap ConcurrentHashMap",
    },
    "java.util.concurrent.atomic": {"list": "AtomicReference"},
    "java.util.stream": {"list": "Stream"},
    "org.springframework.data.domain": {"list": "Page Slice"},
    "reactor.core.publisher": {"list": "Mono Flux"},
    "com.google.common.collect": {"list": "ImmutableList ImmutableSet", "dict": "ImmutableMap"},
}
_LISTED = [
    (package, name, form)
    for package, forms in _FORMS.items()
    for form, names in forms.items()
    for name in names.split()
]
TYPE_FORMS = SYNTAX_FORMS | {f"{package}.{name}": form for package, name, form in _LISTED}

_JAVA_LANG = """AssertionError Boolean Byte CharSequence Character Class Comparable Double
    Deprecated Enum Error Exception Float IllegalArgumentException IllegalStateException Integer
    Long Math NullPointerException Number Object Override ProcessBuilder Runnable Runtime
    RuntimeException Short String StringBuilder SuppressWarnings System Thread
    Throwable UnsupportedOperationException"""
_PRIMITIVES = "boolean byte char double float int long short void"
BUILTINS = (
    {name: f"java.lang.{name}" for name in _JAVA_LANG.split()}
    | {name: name for name in _PRIMITIVES.split()}
    # A file with several wildcard imports does not say which of them gives `List`.
    | {name: f"{package}.{name}" for package, name, _ in _LISTED}
)

_REPOSITORIES = """JpaRepository CrudRepository ListCrudRepository PagingAndSortingRepository
    JpaSpecificationExecutor MongoRepository ElasticsearchRepository"""
_REACTIVE_REPOSITORIES = "ReactiveCrudRepository ReactiveMongoRepository R2dbcRepository"
_MYBATIS_PLUS = "BaseMapper IService ServiceImpl"


def _methods(types: str, names: str) -> str:
    return "".join(f" {type_}.{name}" for type_ in types.split() for name in names.split())


_RULES = {
    "same": """java.util.Objects.requireNonNull java.util.Collections.unmodifiableList
        java.util.List.copyOf java.util.Arrays.stream org.mockito.Mockito.spy
        org.mockito.Mockito.verify""",
    "list_of_type_argument": "EnumSet.allOf EnumSet.noneOf",
    "of_type_argument": """*.mock *.getBean *.readValue *.fromJson *.getAnnotation *.convertValue
        *.getForObject *.postForObject *.getMapper *.assertThrows EntityManager.find""",
    "listed": """EnumSet.of Arrays.asList List.of Set.of Stream.of Optional.of Optional.ofNullable
        Collections.singletonList""",
    "last_type_argument": "Supplier.get Provider.get Callable.call Function.apply BiFunction.apply",
    "entity": _methods(_REPOSITORIES, "save saveAndFlush getOne getById getReferenceById")
    + _methods(_MYBATIS_PLUS, "selectById selectOne getById getOne"),
    "entities": _methods(_REPOSITORIES, "findById findOne findAll findAllById saveAll")
    + _methods(_REACTIVE_REPOSITORIES, "save findById findAll findAllById saveAll")
    + _methods(_MYBATIS_PLUS, "selectList selectBatchIds list listByIds"),
    "flattened": "list.flatMap",
    "receiver": """list.stream list.parallelStream list.iterator list.filter list.sorted list.limit
        list.distinct list.skip list.peek list.findFirst list.findAny list.toList list.subList
        list.getContent list.clone list.listIterator list.reversed""",
    "held": """list.get list.block list.getFirst list.getLast list.next list.poll list.pop list.take
        list.join list.orElse list.orElseGet list.orElseThrow dict.get dict.getOrDefault dict.remove
        tuple.getValue""",
    "one_held": "dict.computeIfAbsent dict.put list.remove list.set list.peekFirst list.peekLast",
    "first_held": "tuple.getKey",
    "transformed": "list.map list.thenApply",
    "keys": "dict.keySet",
    "values": "dict.values",
    "items": "dict.entrySet",
}
RESULTS = by_name(_RULES)

TYPES = LibraryTypes(
    top="Object",
    text="String",
    truth="boolean",
    supertypes=ancestry(
        """byte>short>int>long>float>double  char>int  byte>Byte>Number  short>Short>Number
        int>Integer>Number  long>Long>Number  float>Float>Number  double>Double>Number
        char>Character>char  boolean>Boolean>boolean  Byte>byte  Short>short  Integer>int  Long>long
        Float>float  Double>double  BigDecimal>Number>Serializable  BigInteger>Number  Object  []
        String>CharSequence  String>Comparable  String>Serializable  StringBuilder>CharSequence
        StringBuilder>Appendable  StringBuffer>CharSequence  StringBuffer>Appendable
        Enum>Comparable
        Class>Type  ParameterizedType>Type  Field  Method  File  Path>Iterable  URL  URI  UUID  Date
        Charset  Locale  Pattern  Duration  Instant  LocalDate  LocalDateTime  ByteBuffer  Optional
        StringReader>Reader>Closeable  StringWriter>Writer>Appendable  Writer>Closeable
        PrintStream>OutputStream>Closeable>AutoCloseable  PrintStream>Appendable
        InputStream>Closeable  IOException>Exception>Throwable  RuntimeException>Exception
        Error>Throwable  ArrayList>List>Collection>Iterable  LinkedList>List  LinkedList>Deque
        ArrayDeque>Deque>Queue>Collection  LinkedHashSet>HashSet>Set>Collection
        TreeSet>SortedSet>Set  LinkedHashMap>HashMap>Map  TreeMap>SortedMap>Map  Properties>Map
        Iterator  Stream"""
    ),
    primitives=frozenset(_PRIMITIVES.split()),
    functions=by_name(
        {
            -1: "Supplier Callable Function BiFunction",
            0: "Runnable Consumer BiConsumer Predicate BiPredicate UnaryOperator ToIntFunction",
            1: "BinaryOperator Comparator",
        }
    ),
    results=by_name(
        {
            "String": """toString substring trim strip replace replaceAll toLowerCase toUpperCase
                concat repeat formatted format getMessage getName getSimpleName name getProperty
                String.valueOf String.join""",
            "int": """size length indexOf lastIndexOf hashCode ordinal compareTo intValue parseInt
                Integer.MAX_VALUE Integer.MIN_VALUE""",
            "long": "longValue parseLong currentTimeMillis nanoTime Long.MAX_VALUE Long.MIN_VALUE",
            "double": """doubleValue parseDouble Double.NaN Double.MAX_VALUE Double.MIN_VALUE
                Double.POSITIVE_INFINITY Double.NEGATIVE_INFINITY""",
            "float": """floatValue parseFloat Float.NaN Float.MAX_VALUE Float.MIN_VALUE
                Float.POSITIVE_INFINITY Float.NEGATIVE_INFINITY""",
            "boolean": "equals contains containsKey isEmpty startsWith endsWith booleanValue",
            "byte": "byteValue",
            "short": "shortValue",
            "char": "charAt charValue",
            "[]": "getBytes toCharArray toByteArray toArray split",
            "Class": "getClass forName",
            "Type": "getGenericType getGenericSuperclass",
            "Integer": "Integer.valueOf",
            "Long": "Long.valueOf",
            "Double": "Double.valueOf",
            "Boolean": "Boolean.valueOf Boolean.TRUE Boolean.FALSE",
            "BigDecimal": "BigDecimal.valueOf BigDecimal.ZERO BigDecimal.ONE",
            "Charset": "UTF_8 Charset.forName",
            "Pattern": "Pattern.compile",
            "Path": "Paths.get Path.of toPath",
            "UUID": "randomUUID",
        }
    ),
)
