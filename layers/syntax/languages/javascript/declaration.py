"""JavaScript, TypeScript and TSX, and the components of Vue and Svelte."""

from dataclasses import replace

from opora.layers.syntax import braces, branching, control_flow
from opora.layers.syntax.language import Language
from opora.layers.syntax.languages.javascript import (
    calls,
    classes,
    components,
    exports,
    functions,
    library,
    modules,
    naming,
    narrowing,
    types,
    values,
    variables,
)
from opora.layers.syntax.walker import skip

_TEST_MARKS = (".test", ".spec", "-spec", "_test", ".cy", "/test/*", "/e2e/*", "/__mocks__/*")
_TEST_SUFFIXES = (".[jt]s", ".[jt]sx", ".[cm][jt]s")

JAVASCRIPT = Language(
    name="javascript",
    suffixes=(".js", ".jsx", ".mjs", ".cjs"),
    interpreters=("node", "nodejs", "zx"),
    grammar="tree_sitter_javascript:language",
    handlers={
        "program": exports.program,
        "import_statement": exports.import_,
        "export_statement": exports.export,
        "class_declaration": classes.declaration,
        "class": classes.expression,
        "function_declaration": variables.function_declaration,
        "generator_function_declaration": variables.function_declaration,
        **dict.fromkeys(functions.FUNCTION_VALUES, functions.inline),
        "lexical_declaration": variables.declaration,
        "using_declaration": variables.declaration,
        "variable_declaration": variables.declaration,
        "assignment_expression": variables.assignment,
        "augmented_assignment_expression": variables.augmented_assignment,
        "statement_block": variables.block,
        "if_statement": narrowing.if_,
        "for_in_statement": variables.for_in,
        **dict.fromkeys(("for_statement", "while_statement", "do_statement"), control_flow.loop),
        "switch_body": control_flow.cases,
        "try_statement": control_flow.try_,
        "catch_clause": variables.catch,
        "return_statement": control_flow.return_,
        "throw_statement": control_flow.throw,
        "break_statement": branching.jump,
        "continue_statement": branching.jump,
        "call_expression": calls.call,
        "new_expression": calls.new,
        "jsx_opening_element": calls.jsx_element,
        "jsx_self_closing_element": calls.jsx_element,
        "jsx_closing_element": skip,
        "jsx_expression": braces.inner,
        "identifier": values.identifier,
        "shorthand_property_identifier": braces.identifier,
        "this": braces.identifier,
        "meta_property": braces.identifier,
        "super": braces.super_,
        "member_expression": values.member,
        "subscript_expression": braces.item("object", "index"),
        "string": braces.quoted,
        "template_string": values.template,
        **dict.fromkeys(("number", "true", "false", "null", "undefined", "regex"), braces.constant),
        "array": values.array,
        "object": naming.object_,
        "spread_element": braces.spread,
        "binary_expression": narrowing.binary,
        "ternary_expression": narrowing.ternary,
        "parenthesized_expression": braces.inner,
        "sequence_expression": braces.inner,
        "await_expression": braces.inner,
        "yield_expression": values.yield_,
    },
    module_name=modules.module_name,
    test_globs=tuple(f"*{mark}{suffix}" for mark in _TEST_MARKS for suffix in _TEST_SUFFIXES),
    locate=modules.locate,
    neighbours=modules.auto_imported,
    ambient=modules.auto_imported_component,
    exports=exports.EXPORTS,
    builtins=library.BUILTINS,
    detached_methods=True,
    keys_are_members=True,
    constructors=("constructor",),
    protocols={"class": ("constructor",), "call": (classes.CALL,)},
    type_forms=library.TYPE_FORMS,
    results=library.RESULTS,
    common_members=library.common_members,
)

TYPESCRIPT = replace(
    JAVASCRIPT,
    name="typescript",
    suffixes=(".ts", ".mts", ".cts"),
    grammar="tree_sitter_typescript:language_typescript",
    interpreters=("ts-node", "tsx", "deno", "bun"),
    prepare=types.prepare,
    common_members=None,  # where types are written, an untyped value is not guessed at
    handlers={
        **JAVASCRIPT.handlers,
        "abstract_class_declaration": classes.declaration,
        "interface_declaration": classes.interface,
        "type_alias_declaration": classes.type_alias,
        "enum_declaration": classes.enum,
        "function_signature": variables.function_declaration,
        "internal_module": variables.namespace,
        "module": variables.namespace,
        "as_expression": types.cast,
        "type_assertion": types.cast,
        "satisfies_expression": types.first_value,
        "instantiation_expression": types.first_value,
        "non_null_expression": braces.inner,
        "type_identifier": braces.identifier,
        "nested_type_identifier": braces.member("module", "name"),
        "generic_type": types.generic,
        "array_type": types.array,
        "tuple_type": types.tuple_,
        "union_type": types.union,
        "intersection_type": types.union,
        "conditional_type": types.conditional,
        "object_type": classes.object_type,
        "function_type": types.function,
        "constructor_type": types.constructor,
        "lookup_type": types.lookup,
        "this_type": types.this,
        "type_query": types.query,
        **dict.fromkeys(("literal_type", "predefined_type", "index_signature"), skip),
        **dict.fromkeys(("call_signature", "construct_signature"), types.function),
        **dict.fromkeys(("type_annotation", "type_arguments", "constraint"), braces.inner),
        **dict.fromkeys(("parenthesized_type", "readonly_type", "optional_type"), braces.inner),
    },
)

TSX = replace(
    TYPESCRIPT, name="tsx", suffixes=(".tsx",), grammar="tree_sitter_typescript:language_tsx"
)

VUE = replace(
    TYPESCRIPT,
    name="vue",
    suffixes=(".vue",),
    interpreters=(),
    prepare=components.vue_as_script,
    handlers={**TYPESCRIPT.handlers, "program": components.component},
)

SVELTE = replace(VUE, name="svelte", suffixes=(".svelte",), prepare=components.svelte_as_script)
