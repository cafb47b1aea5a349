-- One row for each mention, in a repository of documents, of a symbol, file or route that exactly
-- one other repository has. Mentions of a repository's own code are in d6_doc_code_links.
WITH mentions AS (
    SELECT *, row_number() OVER () AS id FROM service_endpoints WHERE kind = 'mention'
),
product AS (FROM files WHERE NOT is_test),
found AS (
    SELECT m.id, s.repo, s.path, s.line, s.symbol_id
    FROM mentions AS m
    JOIN c1_symbol_catalog AS s ON s.name = string_split(m.name, '.')[-1]
    SEMI JOIN product AS f ON (f.repo, f.path) = (s.repo, s.path)
    WHERE m.hints = 'symbol' AND s.kind <> 'module'
        AND list_has_all(string_split(s.qualified_name, '.'), string_split(m.name, '.'))
    UNION ALL
    SELECT m.id, f.repo, f.path, 1, NULL
    FROM mentions AS m
    JOIN product AS f ON parse_filename(f.path) = parse_filename(m.name)
    WHERE m.hints = 'path' AND ends_with('/' || f.repo || '/' || f.path, '/' || m.name)
    UNION ALL
    SELECT m.id, s.repo, s.path, s.line, s.symbol_id
    FROM mentions AS m
    JOIN service_endpoints AS s
        ON regexp_replace(ltrim(s.name, '…'), '\{\w*\}', '{}', 'g')
        = regexp_replace(m.name, '\{\w*\}', '{}', 'g')
    WHERE m.hints = 'route' AND m.name <> '/' AND s.kind = 'http' AND s.role = 'server'
        AND (m.method = s.method OR '' IN (m.method, s.method))
)
SELECT DISTINCT
    m.hints AS kind,
    concat_ws(' ', nullif(m.method, ''), m.name) AS name,
    m.repo,
    m.path,
    m.line,
    found.repo AS target_repo,
    found.path AS target_path,
    found.line AS target_line,
    m.service,
    found.repo AS target_service,
    m.symbol_id,
    found.symbol_id AS target_symbol_id
FROM mentions AS m
JOIN found ON found.id = m.id AND found.repo <> m.repo
QUALIFY count(DISTINCT (found.repo, found.path)) OVER (PARTITION BY m.id) = 1
