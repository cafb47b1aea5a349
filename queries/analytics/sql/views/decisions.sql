-- One row for each result: the decisions on which runs are compared, and its labels.
-- Citations and labels meet as places. Lines 0 to 0 stand for a file as a whole, so a label with
-- no lines is met by the first three files, and one with lines by the first three items.
WITH cited_files AS (
    SELECT evidence_id, path, min(rank) AS rank FROM internal.evidence_lists GROUP BY ALL
),
-- A window spills to disk, which an aggregate that builds lists cannot.
top_files AS (
    SELECT evidence_id, [path, lead(path, 1) OVER ranking, lead(path, 2) OVER ranking] AS files
    FROM cited_files
    WINDOW ranking AS (PARTITION BY evidence_id ORDER BY rank)
    QUALIFY rank = 1
),
top_items AS (
    SELECT
        evidence_id, path, start_line, text_id,
        [place, lead(place, 1) OVER ranking, lead(place, 2) OVER ranking] AS items
    FROM (
        SELECT *, {path: path, first: start_line, last: end_line} AS place
        FROM internal.evidence_lists
        WHERE rank <= 3
    )
    WINDOW ranking AS (PARTITION BY evidence_id ORDER BY rank)
    QUALIFY rank = 1
),
labelled AS (
    SELECT *, [
        [
            {
                path: regexp_replace(entry, ':\d+(-\d+)?$', ''),
                first: coalesce(TRY_CAST(regexp_extract(entry, ':(\d+)(-\d+)?$', 1) AS INTEGER), 0),
                last: coalesce(TRY_CAST(regexp_extract(entry, ':(\d+-)?(\d+)$', 2) AS INTEGER), 0)
            }
            FOR entry IN entries
        ]
        FOR entries IN [expected_paths, wrong_paths]
    ] AS places
    FROM internal.labelled_rows
)
SELECT
    l.run, l.row_key, l.query_id, l.position, o.query,
    o.intent, o.sub_intent, o.role, o.selected_agent AS agent, o.verdict,
    top.path AS top_path, top.start_line AS top_line, top.text_id AS top_text_id,
    [file FOR file IN files IF file IS NOT NULL] AS top_paths,
    upper(l.expected_sub_intent) AS expected_sub_intent,
    lower(l.expected_role) AS expected_role,
    CASE WHEN len(l.expected_paths) > 0 THEN l.expected_paths END AS expected_paths,
    l.expected_verdict,
    CASE WHEN len(places[1]) > 0 THEN places[1] END AS expected_places,
    CASE WHEN len(places[2]) > 0 THEN places[2] END AS wrong_places,
    -- The first item and its file lead.
    [
        place
        FOR place IN items[:1] || [{path: file, first: 0, last: 0} FOR file IN files] || items[2:]
        IF place.path IS NOT NULL
    ] AS cited_places
FROM labelled AS l
JOIN internal.outcomes AS o USING (outcome_id)
LEFT JOIN top_files USING (evidence_id)
LEFT JOIN top_items AS top USING (evidence_id)
