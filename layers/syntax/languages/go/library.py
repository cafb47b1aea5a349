"""What linking needs to know of Go's built-in names and standard library."""

_BASIC_TYPES = """any bool byte comparable complex64 complex128 float32 float64 int int8 int16 int32
    int64 rune string uint uint8 uint16 uint32 uint64 uintptr"""
_BASIC_FUNCTIONS = "append cap clear close copy delete len make max min new recover"
BASIC_TYPES = frozenset(_BASIC_TYPES.split())
BASIC_FUNCTIONS = BASIC_TYPES | frozenset(_BASIC_FUNCTIONS.split())
BUILTINS = {"error": "builtin.error"}

_RETURN_THEIR_ARGUMENT = "maps.Clone slices.Clone sync.OnceValue sync.OnceValues"
RESULTS = dict.fromkeys(_RETURN_THEIR_ARGUMENT.split(), "same")
