"""What linking needs to know of .NET's libraries.

A `using` does not say which names it gives, so a library's type goes by its bare name.
"""

from opora.layers.syntax.language import TypeForm, by_name
from opora.layers.syntax.type_syntax import SYNTAX_FORMS, LibraryTypes, ancestry

# A `context` holds one value, which `await` or a property takes out.
_FORMS: dict[TypeForm, str] = {
    "list": """IEnumerable IAsyncEnumerable IEnumerator ICollection IList IReadOnlyCollection
        IReadOnlyList ISet IReadOnlySet List HashSet SortedSet LinkedList Queue Stack Collection
        ReadOnlyCollection ObservableCollection ConcurrentBag ConcurrentQueue ConcurrentStack
        BlockingCollection ImmutableArray ImmutableList ImmutableHashSet Span ReadOnlySpan
        IQueryable IOrderedQueryable IOrderedEnumerable DbSet""",
    "dict": """IDictionary IReadOnlyDictionary Dictionary SortedDictionary SortedList
        ConcurrentDictionary ImmutableDictionary ReadOnlyDictionary FrozenDictionary""",
    "tuple": "KeyValuePair Tuple ValueTuple",
    "context": """Task ValueTask Lazy AsyncLocal ThreadLocal IOptions IOptionsSnapshot
        IOptionsMonitor Mock""",
    "first": "Expression Nullable",
    "marker": "IDisposable IAsyncDisposable IEquatable IComparable ICloneable",
}
TYPE_FORMS: dict[str, TypeForm] = SYNTAX_FORMS | by_name(_FORMS)

_ALIASES = """object Object string String bool Boolean char Char byte Byte sbyte SByte short Int16
    ushort UInt16 int Int32 uint UInt32 long Int64 ulong UInt64 float Single double Double
    decimal Decimal void Void""".split()  # noqa: SIM905
# Both names of each pair stand for the first, which is the keyword.
BUILTINS = {name: _ALIASES[place - place % 2] for place, name in enumerate(_ALIASES)}

_SAME_ITEMS = """Where OrderBy OrderByDescending ThenBy ThenByDescending Skip Take SkipWhile
    TakeWhile Distinct DistinctBy Concat Union Except Intersect Append Prepend Reverse ToList
    ToArray ToHashSet AsEnumerable AsQueryable AsReadOnly AsSpan GetEnumerator FindAll Include
    AsNoTracking ToListAsync ToArrayAsync"""
_ONE_ITEM = """First FirstOrDefault Last LastOrDefault Single SingleOrDefault ElementAt Find MinBy
    MaxBy Peek Pop Dequeue FirstAsync FirstOrDefaultAsync SingleAsync SingleOrDefaultAsync
    FindAsync"""
_OF_TYPE_ARGUMENT = """GetService GetRequiredService Resolve Deserialize DeserializeObject
    DeserializeAsync ReadFromJsonAsync GetFromJsonAsync Get Map CreateInstance"""
RESULTS = by_name(
    {
        "receiver": " ".join(f"list.{each}" for each in _SAME_ITEMS.split())
        + " context.ConfigureAwait context.GetAwaiter",
        "one_held": " ".join(f"list.{each}" for each in _ONE_ITEM.split())
        + " dict.GetValueOrDefault dict.GetOrAdd context.GetResult",
        "transformed": "list.Select list.ConvertAll",
        "flattened": "list.SelectMany",
        "of_type_argument": " ".join(f"*.{each}" for each in _OF_TYPE_ARGUMENT.split())
        + " Assert.IsType Assert.IsAssignableFrom Assert.Throws Mock.Of Substitute.For A.Fake",
        "list_of_type_argument": "*.OfType *.Cast *.Set *.GetServices Enumerable.Empty Array.Empty",
        "one_element": "Assert.Single",
        "same": "Task.FromResult",
        "last_type_argument": "Func.Invoke",
    }
)

TYPES = LibraryTypes(
    top="object",
    text="string",
    truth="bool",
    supertypes=ancestry(
        """byte>short>int>long>float>double  sbyte>short  char>ushort>int  ushort>uint>ulong>float
        uint>long>decimal  bool  string>IEnumerable  string>ReadOnlySpan  Type>MemberInfo  object
        Guid  DateTime>DateTimeOffset  TimeSpan  Uri  CancellationToken  StringBuilder  Exception
        CultureInfo>IFormatProvider  MemoryStream>Stream  StringWriter>TextWriter  Assembly
        StreamWriter>TextWriter  StringReader>TextReader  StreamReader>TextReader  Regex
        []>IList>ICollection>IEnumerable  []>IReadOnlyList>IReadOnlyCollection>IEnumerable
        []>Span>ReadOnlySpan  []>Array  List>IList  List>IReadOnlyList  HashSet>ISet>ICollection
        Dictionary>IDictionary>ICollection  Dictionary>IReadOnlyDictionary>IReadOnlyCollection
        DbSet>IQueryable>IEnumerable  Task  ValueTask  void  Func>Delegate  Action>Delegate"""
    ),
    primitives=frozenset(BUILTINS.values()) - {"object", "string"},
    functions={"Action": 0, "Func": -1, "Predicate": 0, "Comparison": 1, "EventHandler": 1},
    results=by_name(
        {
            "string": """ToString Format Substring Trim TrimEnd TrimStart Replace ToLower ToUpper
                ToLowerInvariant ToUpperInvariant string.Join string.Concat string.Empty Message
                FullName Type.Name NewLine Path.Combine""",
            "int": "Length Count IndexOf GetHashCode int.MaxValue int.MinValue int.Parse",
            "bool": "Equals Contains ContainsKey Any All StartsWith EndsWith IsNullOrEmpty",
            "Type": "GetType",
            "Task": "Task.CompletedTask Task.Delay",
            "Guid": "Guid.NewGuid Guid.Empty Guid.Parse",
            "DateTime": "DateTime.Now DateTime.UtcNow DateTime.Today",
            "DateTimeOffset": "DateTimeOffset.Now DateTimeOffset.UtcNow",
            "TimeSpan": """FromSeconds FromMilliseconds FromMinutes FromHours FromDays FromTicks
                InfiniteTimeSpan TimeSpan.Zero""",
            "CultureInfo": "InvariantCulture CurrentCulture",
            "CancellationToken": "CancellationToken.None CancellationTokenSource.Token",
        }
    ),
    properties=by_name(
        {
            "one_held": """context.Result context.Value context.CurrentValue context.Object
                list.Current tuple.Value tuple.Item2""",
            "first_held": "tuple.Key tuple.Item1",
            "keys": "dict.Keys",
            "values": "dict.Values",
        }
    ),
    common_members=frozenset(
        f"""{_SAME_ITEMS} {_ONE_ITEM} {_OF_TYPE_ARGUMENT} Add AddRange All Any Clear Clone Contains
        ContainsKey CopyTo Count Create Dispose Equals ForEach Format GetValue GroupBy IndexOf
        Insert Invoke Join Max Min Parse Read Remove Replace Select SelectMany Set SetValue Split
        StartsWith EndsWith Substring Sum ToDictionary ToString Trim TryAdd TryGetValue TryParse
        Write WriteLine""".split()
    ),
    erases_generics=False,
)
