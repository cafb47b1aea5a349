-- One row for each result and label that it carries, with whether the label was met.
SELECT
    run, row_key, query_id, 'sub_intent' AS label,
    expected_sub_intent AS expected, sub_intent AS actual, expected = actual AS is_right
FROM decisions
WHERE expected_sub_intent IS NOT NULL
UNION ALL
SELECT run, row_key, query_id, 'role', expected_role, role, expected_role = role
FROM decisions
WHERE expected_role IS NOT NULL
UNION ALL
-- A partial answer meets a label of `insufficient`: neither is confident.
SELECT
    run, row_key, query_id, 'verdict', expected_verdict, verdict,
    (expected_verdict = 'sufficient') = (verdict = 'sufficient')
FROM decisions
WHERE expected_verdict IS NOT NULL AND verdict IS NOT NULL
UNION ALL
-- Met by a labelled file among the first three cited, or labelled lines in the first three items.
SELECT
    run, row_key, query_id, 'paths',
    array_to_string(expected_paths, ', '), array_to_string(top_paths, ', '),
    len([
        label FOR label IN expected_places IF len([
            p FOR p IN cited_places
            IF p.path = label.path AND p.first <= label.last AND label.first <= p.last
        ]) > 0
    ]) > 0
FROM decisions
WHERE expected_paths IS NOT NULL AND verdict IS NOT NULL
UNION ALL
-- Met unless the first item, or its file, is a place that was marked wrong.
SELECT
    run, row_key, query_id, 'wrong_paths',
    'not ' || array_to_string([label.path FOR label IN wrong_places], ', '), top_path,
    len([
        label FOR label IN wrong_places IF len([
            p FOR p IN cited_places[:2]
            IF p.path = label.path AND p.first <= label.last AND label.first <= p.last
        ]) > 0
    ]) = 0
FROM decisions
WHERE wrong_places IS NOT NULL AND verdict IS NOT NULL
