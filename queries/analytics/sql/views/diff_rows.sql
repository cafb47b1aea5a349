-- One row for each pair of runs and question that both hold; run_a '(log)' is run_b's own log.
-- Filter on run_a and run_b, and only those two are read. NULL means "not decided on that side".
-- A grade is `right` or `wrong` for a confident answer, and `missed` or `rightly refused` for any
-- other; it is NULL where no label tells.
WITH paired AS (
    SELECT
        a.run AS run_a, b.run AS run_b, b.row_key, b.query_id, b.position, b.query,
        a.intent AS intent_a, b.intent AS intent_b,
        a.sub_intent AS sub_intent_a, b.sub_intent AS sub_intent_b,
        a.role AS role_a, b.role AS role_b,
        a.agent AS agent_a, b.agent AS agent_b,
        a.verdict AS verdict_a, b.verdict AS verdict_b,
        a.top_path || ':' || a.top_line AS top_evidence_a,
        b.top_path || ':' || b.top_line AS top_evidence_b,
        -- Code that only moved down its file, or was edited in place, is still the same evidence.
        CASE WHEN a.verdict IS NOT NULL AND b.verdict IS NOT NULL THEN
            a.top_path IS DISTINCT FROM b.top_path
            OR coalesce(a.top_line <> b.top_line AND a.top_text_id <> b.top_text_id, false)
        END AS top_evidence_changed,
        -- Both sides answer to one label, the later, so that relabelling is no change in accuracy.
        coalesce(b.expected_sub_intent, a.expected_sub_intent) AS expected_sub_intent,
        coalesce(b.expected_role, a.expected_role) AS expected_role,
        coalesce(b.expected_paths, a.expected_paths) AS expected_paths,
        CASE WHEN a.verdict IS NOT NULL THEN coalesce(a.top_paths, []) END AS top_paths_a,
        CASE WHEN b.verdict IS NOT NULL THEN coalesce(b.top_paths, []) END AS top_paths_b,
        coalesce(b.expected_verdict, a.expected_verdict) AS expected_verdict,
        coalesce(b.expected_places, a.expected_places) AS expected_places,
        coalesce(b.wrong_places, a.wrong_places) AS wrong_places,
        [
            CASE WHEN a.verdict IS NOT NULL THEN coalesce(a.cited_places, []) END,
            CASE WHEN b.verdict IS NOT NULL THEN coalesce(b.cited_places, []) END
        ] AS cited
    FROM decisions AS a
    JOIN decisions AS b USING (row_key)
    UNION ALL
    SELECT
        '(log)', b.run, b.row_key, b.query_id, b.position, b.query,
        a.intent, b.intent, a.sub_intent, b.sub_intent, a.role, b.role, a.agent, b.agent,
        a.verdict, b.verdict, a.top_path, b.top_path,
        CASE WHEN a.top_path IS NOT NULL AND b.verdict IS NOT NULL THEN
            a.top_path IS DISTINCT FROM b.top_path
        END,
        b.expected_sub_intent, b.expected_role, b.expected_paths,
        -- A log names one file and no lines, so the run is held to its first file too.
        CASE WHEN a.top_path IS NOT NULL THEN [a.top_path] END,
        CASE WHEN b.verdict IS NOT NULL THEN coalesce(b.top_paths[:1], []) END,
        b.expected_verdict, b.expected_places, b.wrong_places,
        [
            CASE WHEN a.top_path IS NOT NULL THEN [{path: a.top_path, first: 0, last: 2147483647}] END,
            CASE WHEN b.verdict IS NOT NULL THEN [{path: b.top_path, first: 0, last: 2147483647}] END
        ]
    FROM logged_decisions AS a
    JOIN decisions AS b USING (run, row_key)
),
-- From here on, a list of two holds side A and side B.
checked AS (
    SELECT
        *,
        [
            CASE WHEN places IS NOT NULL THEN len([
                label FOR label IN expected_places IF len([
                    p FOR p IN places
                    IF p.path = label.path AND p.first <= label.last AND label.first <= p.last
                ]) > 0
            ]) > 0 END
            FOR places IN cited
        ] AS cites_expected,
        [
            len([
                label FOR label IN wrong_places IF len([
                    p FOR p IN places[:2]
                    IF p.path = label.path AND p.first <= label.last AND label.first <= p.last
                ]) > 0
            ]) > 0
            FOR places IN cited
        ] AS leads_with_wrong,
        -- Chatter and requests to change code are not questions, so nothing answers them.
        [
            coalesce(sub_intent NOT IN ('CHATTER', 'CHANGE_CODE'), true)
            FOR sub_intent IN [sub_intent_a, sub_intent_b]
        ] AS is_question
    FROM paired
),
answered AS (
    SELECT *, [
        CASE WHEN (is_question[1] OR is_question[2])
            AND coalesce(expected_sub_intent NOT IN ('CHATTER', 'CHANGE_CODE'), true)
            AND [verdict_a, verdict_b][side] IS NOT NULL
        THEN [verdict_a, verdict_b][side] = 'sufficient' AND is_question[side] END
        FOR side IN [1, 2]
    ] AS is_answered
    FROM checked
),
graded AS (
    SELECT *, [
        CASE
            WHEN is_answered[side] IS NULL THEN NULL
            WHEN expected_verdict = 'insufficient' THEN
                CASE WHEN is_answered[side] THEN 'wrong' ELSE 'rightly refused' END
            WHEN expected_verdict IS NULL AND coalesce(expected_places, wrong_places) IS NULL THEN NULL
            WHEN NOT is_answered[side] THEN 'missed'
            WHEN leads_with_wrong[side] OR NOT cites_expected[side] THEN 'wrong'
            WHEN cites_expected[side] OR coalesce(expected_places, wrong_places) IS NULL THEN 'right'
        END
        FOR side IN [1, 2]
    ] AS grades
    FROM answered
)
SELECT
    * EXCLUDE (
        expected_places, wrong_places, cited, cites_expected, leads_with_wrong, is_question,
        is_answered, grades
    ),
    is_answered[1] AS answered_a, is_answered[2] AS answered_b,
    cites_expected[1] AS cites_expected_a, cites_expected[2] AS cites_expected_b,
    grades[1] AS grade_a, grades[2] AS grade_b
FROM graded
