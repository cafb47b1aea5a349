-- One row for each call, message or import, and each place that serves it. Only the best fit
-- counts, and where that leaves several services to choose from, there is no row.
WITH endpoints AS (
    SELECT *, row_number() OVER () AS id, string_split(hints, ' ') AS names FROM service_endpoints
),
clients AS (FROM endpoints WHERE role = 'client'),
servers AS (FROM endpoints WHERE role = 'server'),

-- The names by which an address can single a service out. `backend` might be any.
telling AS (
    SELECT id, repo, service, word
    FROM (SELECT id, repo, service, unnest(names) AS word FROM servers WHERE kind IN ('http', 'grpc'))
    WHERE length(word) > 2 AND NOT regexp_full_match(
        word, 'api|app|src|server|service|backend|web|client|gateway|apigateway|proxy|main|base|http'
    )
),
named AS (
    SELECT DISTINCT c.id, t.repo, t.service
    FROM clients AS c
    JOIN (SELECT DISTINCT repo, service, word FROM telling) AS t ON contains(
        CASE WHEN c.host IN ('', '…', 'localhost') THEN c.hints
        ELSE regexp_replace(c.host, '[-_]', '', 'g') END,
        t.word
    )
    WHERE c.kind = 'http'
),

urls AS (
    SELECT
        *,
        starts_with(name, '…') AS is_open,
        [s FOR s IN string_split(regexp_replace(lower(name), '\{\w*\}', '{}', 'g'), '/')[2:] IF s <> '']
            AS segments,
        [s FOR s IN segments IF NOT regexp_full_match(s, '\{\}|api|rest|v\d+')] AS words
    FROM endpoints
    WHERE kind = 'http'
),
-- A route is met through its last word or, with none, through its service's name.
pairs AS (
    SELECT DISTINCT c.id AS client_id, s.id AS server_id
    FROM (
        SELECT id, unnest(words || [rtrim(w, 's') FOR w IN words] || CASE WHEN words = [] THEN [''] ELSE [] END) AS word
        FROM urls WHERE role = 'client'
    ) AS c
    JOIN (
        SELECT id, unnest(CASE WHEN words = [] THEN names || [''] ELSE words[-1:] END) AS word
        FROM urls WHERE role = 'server'
    ) AS s USING (word)
),
aligned AS (
    SELECT
        client_id,
        server_id,
        least(len(c.segments), len(s.segments)) AS shared,
        list_zip(list_reverse(c.segments)[:shared], list_reverse(s.segments)[:shared]) AS both_,
        -- What one has before the other starts: a base URL's path, or a proxy's.
        c.segments[:len(c.segments) - shared] || s.segments[:len(s.segments) - shared] AS extra,
        len([e FOR e IN extra IF list_contains(s.names, rtrim(e, 's'))]) AS naming_extra,
        len([e FOR e IN extra IF regexp_full_match(e, 'api|rest|internal|public|v\d+')]) AS usual_extra,
        len([p FOR p IN both_ IF p[1] = p[2] AND list_contains(s.words, p[1]) AND NOT regexp_full_match(
            p[1], '_?(health|ready|live|status|metrics|ping|version|info)\w*'
        )]) AS same_words,
        n.id IS NOT NULL AS is_named,
        c.repo = s.repo AND c.service = s.service
            AND split_part(c.path, '/', 1) = split_part(s.path, '/', 1) AS is_own
    FROM pairs
    JOIN urls AS c ON c.id = client_id
    JOIN urls AS s ON s.id = server_id
    LEFT JOIN named AS n ON (n.id, n.repo, n.service) = (c.id, s.repo, s.service)
    WHERE (c.method = s.method OR '' IN (c.method, s.method))
        AND len([p FOR p IN both_ IF p[2] NOT IN (p[1], '{}')]) = 0
        AND (
            extra = []
            OR (len(c.segments) > shared AND s.is_open AND s.segments[1] <> '{}')
            OR (len(c.segments) = shared + 1 AND is_named AND same_words > 0)
            OR ((len(c.segments) > shared OR c.is_open) AND naming_extra + usual_extra >= len(extra))
        )
        AND (
            is_named
            OR (
                -- The path must then speak for itself, and the address for no other service.
                (same_words > 0 OR (naming_extra > 0 AND len(c.segments) > shared))
                AND (same_words > 1 OR regexp_full_match(
                    c.host, '|…|localhost|host|api|app|server|backend|web|nginx|.*(gateway|proxy).*'
                ))
                AND NOT EXISTS (
                    FROM named AS other
                    WHERE other.id = c.id AND (other.repo, other.service) <> (c.repo, c.service)
                )
            )
        )
        -- A page asks its own server, but a server has no need to ask itself.
        AND (NOT is_own OR c.host IN ('', 'localhost') OR regexp_matches(c.path, '\.([cm]?[jt]sx?|vue|svelte|html)$'))
),

imported AS (
    SELECT id, method, name, unnest([
        name[:n] FOR n IN range(1, length(name) + 1)
        IF n = length(name) OR (method NOT IN ('go', 'nuget') AND name[n + 1] IN ('.', '/'))
    ]) AS prefix
    FROM clients
    WHERE kind = 'package'
),

-- `fit` is compared item by item, and more is better.
candidates AS (
    SELECT client_id, server_id, [is_named::INT, -len(extra), same_words, len([p FOR p IN both_ IF p[1] = p[2]])] AS fit
    FROM aligned
    UNION ALL
    SELECT c.id, s.id, [0]
    FROM clients AS c
    JOIN servers AS s ON lower(replace(c.name, '_', '')) = lower(replace(s.name, '_', ''))
    WHERE c.kind = 'grpc' AND s.kind = 'grpc'
    UNION ALL
    SELECT c.id, s.id, [0]
    FROM clients AS c
    JOIN servers AS s ON (s.kind, s.method, s.host) = (c.kind, c.method, c.host)
    -- An exchange's binding has `*` for one word and `#` for any; with no key it takes all.
    WHERE c.kind = 'message' AND (c.name = s.name OR (s.host <> '' AND (s.name IN ('', '#') OR regexp_full_match(
        c.name, replace(replace(replace(regexp_escape(s.name), '\*', '[^.]+'), '\.\#', '(\..*)?'), '\#', '.*')
    ))))
    UNION ALL
    SELECT i.id, s.id, [length(s.name)]
    FROM imported AS i
    JOIN servers AS s ON (s.kind, s.method, s.name) = ('package', i.method, i.prefix)
),
best AS (
    SELECT
        c.kind,
        CASE c.kind
            WHEN 'http' THEN concat_ws(' ', coalesce(nullif(s.method, ''), nullif(c.method, ''), 'ANY'), ltrim(s.name, '…'))
            WHEN 'grpc' THEN s.name
            WHEN 'message' THEN concat_ws('/', nullif(c.host, ''), nullif(c.name, ''))
            ELSE c.name
        END AS name,
        c.repo,
        c.path,
        c.line,
        s.repo AS target_repo,
        s.path AS target_path,
        s.line AS target_line,
        c.service,
        s.service AS target_service,
        c.symbol_id,
        s.symbol_id AS target_symbol_id,
        client_id,
        -- Every subscriber gets a message; anything else has one server.
        c.kind = 'message' AND c.method <> 'celery' AS is_for_all
    FROM candidates
    JOIN clients AS c ON c.id = client_id
    JOIN servers AS s ON s.id = server_id
    QUALIFY is_for_all OR rank() OVER (PARTITION BY client_id ORDER BY fit DESC, c.repo = s.repo DESC) = 1
)
SELECT DISTINCT * EXCLUDE (client_id, is_for_all)
FROM best
QUALIFY (is_for_all OR count(DISTINCT (target_repo, target_service, name)) OVER (PARTITION BY client_id) = 1)
    AND NOT (kind = 'package' AND repo = target_repo)
