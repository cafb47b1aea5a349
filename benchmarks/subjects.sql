-- What the questions ask about, by the kind that a template names.
WITH code AS (SELECT s.* FROM c1_symbol_catalog AS s JOIN files USING (repo, path) WHERE NOT files.is_test),
subjects (kind, subject) AS (
    SELECT 'symbol', name FROM code WHERE kind IN ('function', 'method') AND name LIKE '%\_%' ESCAPE '\'
    UNION SELECT 'class', name FROM code WHERE kind = 'class'
    UNION SELECT 'path', path FROM files WHERE language = 'python'
    UNION SELECT 'route', route FROM c3_entrypoints WHERE kind = 'http'
    UNION SELECT 'heading', lower(headings[-1]) FROM d0_doc_chunks WHERE len(headings[-1]) BETWEEN 12 AND 60
    UNION SELECT 'sentence', lower(regexp_extract(doc, '^[A-Za-z ]{25,90}')) FROM code
)
SELECT kind, list(subject ORDER BY subject) FROM subjects WHERE subject <> '' GROUP BY kind
