"""Kotlin's standard library, under the names that it has for Java, so that overloads can tell."""

from opora.layers.syntax.language import by_name
from opora.layers.syntax.languages.java import library as java
from opora.layers.syntax.type_syntax import ARRAY

TYPE_FORMS = java.TYPE_FORMS
_COMMON_MEMBERS = """add all any apply contains count filter find first forEach get isEmpty last let
    map remove run set toList toString"""
TYPES = java.TYPES._replace(common_members=frozenset(_COMMON_MEMBERS.split()))
BUILTINS = (
    {name: dotted for name, dotted in java.BUILTINS.items() if name != dotted}
    | {name.capitalize(): name for name in TYPES.primitives}
    | {f"Mutable{name}": f"java.util.{name}" for name in ("List", "Set", "Map", "Collection")}
    | {"Any": "java.lang.Object", "Array": ARRAY, "Sequence": "java.util.stream.Stream"}
)
RESULTS = java.RESULTS | by_name(
    {
        "receiver": """list.sortedBy list.filterNot list.filterNotNull list.take list.drop
            list.toSet list.toMutableList list.asSequence""",
        "one_held": """list.first list.firstOrNull list.last list.lastOrNull list.single
            list.singleOrNull list.find""",
        "transformed": "list.mapNotNull",
        "entity": "JpaRepository.findByIdOrNull CrudRepository.findByIdOrNull",
        "of_type_argument": "*.mockk",
    }
)
