"""The public tables of an index, in the order of the documentation."""

from opora.layers.code.c0_source_chunks import C0
from opora.layers.code.c1_symbol_catalog import C1
from opora.layers.code.c2_symbol_relations import C2
from opora.layers.code.c3_entrypoints.layer import C3
from opora.layers.code.c4_execution_paths.layer import C4
from opora.layers.code.c5_test_mappings.layer import C5
from opora.layers.code.c6_code_facts.layer import C6
from opora.layers.core.files import FILES
from opora.layers.documents.d0_doc_chunks import D0
from opora.layers.documents.d1_document_catalog import D1
from opora.layers.documents.d2_doc_facts import D2
from opora.layers.documents.d3_doc_entities import D3
from opora.layers.documents.d4_doc_workflows import D4
from opora.layers.documents.d5_doc_relations import D5
from opora.layers.documents.d6_doc_code_links import D6
from opora.layers.services.endpoints import ENDPOINTS

LAYERS = {
    table.name: table
    for table in (FILES, C0, C1, C2, C3, C4, C5, C6, D0, D1, D2, D3, D4, D5, D6, ENDPOINTS)
}
