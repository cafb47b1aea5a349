"""Where a term may stand in a passage: beside its text, or on its lines of each kind."""

# The places, beside its text. They are bits of one byte.
IN_NAME = 1  # the name of what it defines, or its own heading
IN_CONTEXT = 2  # its folders, the class around it, or the headings above it
IN_SUMMARY = 4  # the first paragraph of its docstring
IN_FILE_NAME = 8

# The lines on which a term stands are the bits of one number. In a longer passage, neighbouring
# lines share a bit.
LINE_BITS = 64

_MODIFIERS = r"(?:(?:const|var|let|export|static|final|private|public|readonly|int|long|String) +)*"
_LITERAL = r"""(?:["'`]|-?[0-9]|[Tt]rue|[Ff]alse|timedelta|Duration|time\.)"""
_SQL_TYPE = "VARCHAR|varchar|TEXT|INTEGER|BIGINT|TIMESTAMP|BOOLEAN|NOT NULL"
_PROGRAM = r"npm|yarn|pnpm|pip|python3?|docker|go|make|mvn|\./[a-z]+|dotnet|git|uv|curl|npx|sudo"

# What a line declares or does, in whatever language or format. People ask for these things by
# kind, so each kind is indexed as a term of its own. The patterns suit both Polars and `re`.
LINE_KINDS = {
    "column": (
        r"(?i:create table|alter table|add column)|[Cc]olumn\(|models\.[A-Za-z]+\(|Field\(|gorm:"
        rf'|db:"|{_SQL_TYPE}|@(?:Column|Entity|Table|default|id)|^model |table\.[a-zA-Z]+\('
        r"|Schema\(|__tablename__| (?:String|DateTime|Boolean|Int)\?? *(?:@|$)"
    ),
    "step": rf"^[ \t]*(?:\$ |(?:- )?run:|RUN |CMD |ENTRYPOINT |resource \"|`?(?:{_PROGRAM}) )",
    "version": r"[0-9]\.[0-9]|^FROM |[Vv]ersion.{1,6}[0-9]|[=>^~][0-9]+\"|image: .*:",
    "setting": (
        rf"""^[ \t#-]*{_MODIFIERS}[A-Za-z0-9_."'-]+ *(?:: *[A-Za-z0-9_.]+ *)?"""
        rf"(?::=|=|:) *{_LITERAL}"
        r"|[Dd]efault[A-Za-z]* *[=:(]|^(?:ENV|ARG) |^[A-Za-z0-9_.-]+=[^ =]*$"
    ),
    "variable": r"[Gg]etenv|environ|process\.env|\$\{[A-Z_]|env[.(]|[A-Z]_[A-Z]",
    "error": (
        r"raise |throw |Error[a-z]*\(|errors\.New|abort\(|Exception\(|flash\(|[Ff]atal[a-z]*\("
        r"|[ (]4[0-9][0-9][ ,)]"
    ),
    "number": r"[ (=:\[,][0-9]+(?:[^0-9A-Za-z_.]|$)",
    "comment": r'^[ \t]*(?:#|//|/\*|\*|--|""")',
    "import": r"^[ \t]*(?:import |from [^ ]+ import|using |const .* = require\(|package )",
    "branch": r"^[ \t]*(?:\} else )?(?:if|elif|for|while|case|switch)[ (]",
    "table_row": r"^[ \t]*\|",
}


def kind_term(kind: str) -> str:
    """No word has a colon, so this is never a word's term."""
    return f":{kind}"


def lines_per_bit(line_count: int) -> int:
    return (line_count - 1) // LINE_BITS + 1
