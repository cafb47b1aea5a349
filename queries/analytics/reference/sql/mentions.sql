-- The first mention of each symbol in each document, changelogs aside.
SELECT m.symbol_id, m.path, min(m.line)
FROM d6_doc_code_links AS m
JOIN d1_document_catalog AS d USING (repo, path)
WHERE repo = $repo AND m.symbol_id IS NOT NULL AND d.kind <> 'changelog'
GROUP BY ALL
ORDER BY count(*) DESC, m.path
