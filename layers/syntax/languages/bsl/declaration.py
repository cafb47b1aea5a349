"""1C BSL."""

from opora.layers.syntax.language import Language
from opora.layers.syntax.languages.bsl import definitions, layout, modules, statements, values
from opora.layers.syntax.languages.bsl.repair import repair

BSL = Language(
    name="bsl",
    suffixes=(".bsl", ".os"),
    grammar="tree_sitter_bsl:language",
    prepare=repair,
    handlers={
        "source_file": definitions.module,
        "procedure_definition": definitions.procedure,
        "function_definition": definitions.procedure,
        "var_definition": definitions.variables,
        "var_statement": definitions.variables,
        "assignment_statement": statements.assignment,
        "if_statement": statements.branches,
        "for_statement": statements.branches,
        "for_each_statement": statements.branches,
        "while_statement": statements.branches,
        "try_statement": statements.branches,
        "return_statement": statements.return_,
        "rise_error_statement": statements.raise_,
        "expression": values.inner,
        "const_expression": values.constant,
        "string": values.string,
        "identifier": values.identifier,
        "binary_expression": values.binary,
        "ternary_expression": values.ternary,
        "method_call": values.call,
        "call_expression": values.chain,
        "property_access": values.chain,
    },
    module_name=layout.module_name,
    ignores_case=True,
    inline_tests=True,
    locate=modules.locate,
    submodule=modules.submodule,
    neighbours=modules.neighbours,
    ambient=modules.ambient,
)
