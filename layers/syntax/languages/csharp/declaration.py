"""C#."""

import posixpath
import re

from opora.layers.syntax import braces, branching, control_flow
from opora.layers.syntax.language import Language
from opora.layers.syntax.languages.csharp import definitions, library, preprocessor, types, values
from opora.layers.syntax.walker import skip

_KINDS = ("class", "interface", "struct", "enum", "record")
_METHODS = ("method", "constructor", "destructor", "operator", "conversion_operator")
_LITERALS = ("integer", "real", "character", "boolean", "null")
_PATTERNS = ("declaration_pattern", "recursive_pattern", "var_pattern")
_WRAPPERS = (
    "parenthesized_expression",
    "postfix_unary_expression",
    "prefix_unary_expression",
    "checked_expression",
    "ref_expression",
    "collection_element",
    "expression_element",
)
_SOURCE_ROOT = re.compile(r"^(?:.*?/)??(?:src|source|tests?)/", re.IGNORECASE)


def _module_name(path: str) -> str:
    """The folder, which by convention is the namespace."""
    return posixpath.dirname(_SOURCE_ROOT.sub("", path)).replace("/", ".")


CSHARP = Language(
    name="csharp",
    suffixes=(".cs",),
    grammar="tree_sitter_c_sharp:language",
    prepare=preprocessor.with_all_branches,
    handlers={
        "compilation_unit": types.file,
        "using_directive": types.using,
        "namespace_declaration": types.namespace,
        "file_scoped_namespace_declaration": types.namespace,
        **dict.fromkeys(("attribute_list", "global_attribute", "preproc_if"), skip),
        **{f"{kind}_declaration": definitions.type_ for kind in _KINDS},
        "delegate_declaration": definitions.delegate,
        **{f"{kind}_declaration": definitions.method for kind in _METHODS},
        "local_function_statement": definitions.method,
        "arrow_expression_clause": definitions.arrow,
        "property_declaration": definitions.property_,
        "indexer_declaration": definitions.property_,
        "event_declaration": definitions.property_,
        "field_declaration": definitions.variables,
        "event_field_declaration": definitions.variables,
        "variable_declaration": definitions.variables,
        "enum_member_declaration": definitions.enum_member,
        **dict.fromkeys(_PATTERNS, values.declaration),
        "declaration_expression": values.declaration,
        "catch_declaration": values.declaration,
        "assignment_expression": values.assignment,
        **dict.fromkeys(("from_clause", "join_clause", "let_clause"), values.range_variable),
        "if_statement": control_flow.if_,
        "switch_body": control_flow.cases,
        **dict.fromkeys(("for_statement", "while_statement", "do_statement"), control_flow.loop),
        "foreach_statement": values.for_each,
        "try_statement": control_flow.try_,
        "return_statement": values.return_,
        "throw_statement": control_flow.throw,
        "throw_expression": braces.throw_expression,
        "break_statement": branching.jump,
        "continue_statement": branching.jump,
        "identifier": braces.identifier,
        "this": braces.identifier,
        "base": braces.super_,
        "generic_name": values.generic_name,
        **dict.fromkeys(("predefined_type", "qualified_name", "alias_qualified_name"), types.read),
        "member_access_expression": values.member,
        "member_binding_expression": values.member,
        "element_access_expression": values.item,
        "element_binding_expression": values.item,
        "conditional_access_expression": values.if_not_null,
        "invocation_expression": values.invocation,
        "constructor_initializer": values.constructor_initializer,
        "object_creation_expression": values.creation,
        "implicit_object_creation_expression": values.creation,
        "anonymous_object_creation_expression": values.anonymous_object,
        "with_expression": values.copy,
        "lambda_expression": values.lambda_,
        "anonymous_method_expression": values.lambda_,
        "argument": values.argument,
        "array_creation_expression": values.array,
        "implicit_array_creation_expression": values.array,
        "initializer_expression": values.items,
        "collection_expression": values.items,
        "tuple_expression": values.items,
        "spread_element": braces.spread,
        "string_literal": braces.quoted,
        "verbatim_string_literal": values.verbatim,
        "raw_string_literal": values.raw,
        "interpolated_string_expression": values.interpolated,
        **{f"{kind}_literal": braces.constant for kind in _LITERALS},
        "cast_expression": values.cast,
        "as_expression": values.cast,
        "default_expression": values.cast,
        "typeof_expression": values.type_of,
        "is_expression": values.is_,
        "is_pattern_expression": values.is_,
        "await_expression": values.awaited,
        "switch_expression": values.switch,
        "conditional_expression": braces.ternary,
        "binary_expression": braces.typed_binary("bool"),
        **dict.fromkeys(_WRAPPERS, braces.inner),
    },
    module_name=_module_name,
    test_globs=("*Tests.cs", "*Test.cs", "*.Tests/*.cs", "*.UnitTests/*.cs"),
    inline_tests=True,
    set_up_methods=("SetUp", "Setup", "InitializeAsync"),
    declared_namespaces=True,
    file_per_name=True,
    reexports=0,
    builtins=library.BUILTINS,
    implicit_members=True,
    overloads=True,
    checks_members=True,
    constructors=(definitions.CONSTRUCTOR,),
    protocols={"item": (definitions.INDEXER,), "call": (definitions.INVOKE,)},
    type_forms=library.TYPE_FORMS,
    results=library.RESULTS,
    library_types=library.TYPES,
)
