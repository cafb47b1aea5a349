-- One row for each labelled run, gate setting and value of it: coverage against error.
-- Each row is what a replay with only that setting changed would give. A coordinator's report
-- joins several verdicts, so it cannot be foretold and is left out.
WITH judged AS (
    SELECT run, row_key, bool_and(is_right) AS is_right
    FROM label_checks
    WHERE label <> 'role'
    GROUP BY run, row_key
),
asked AS (
    SELECT run, outcome_id, count(*) AS questions, count(*) FILTER (NOT is_right) AS wrong
    FROM judged
    JOIN internal.log_rows USING (run, row_key)
    GROUP BY run, outcome_id
),
best_tests AS (
    SELECT evidence_id, max(score) AS test_score
    FROM internal.evidence_lists
    WHERE part = 'test'
    GROUP BY evidence_id
),
-- Few outcomes differ in these, so all that follows is small.
cases AS (
    SELECT
        run, verdict, confidence, test_score,
        -- For the tests of a named target, `support` is a test's score, not a coverage.
        if(sub_intent = 'FIND_TESTS' AND support = test_score, 1, support) AS coverage,
        coalesce((report.text ->> '$.gate.attestation')::DOUBLE, 1) AS attestation,
        json_transform(
            report.text, '{"gate": {"checks": [{"name": "VARCHAR", "passed": "BOOLEAN"}]}}'
        ).gate.checks AS checks,
        sum(questions) AS questions,
        sum(wrong) AS wrong
    FROM asked
    JOIN internal.outcomes USING (outcome_id)
    JOIN internal.texts AS report ON report.text_id = diagnostics_id
    LEFT JOIN best_tests USING (evidence_id)
    WHERE verdict IS NOT NULL AND analysis_id IS NULL
    GROUP BY ALL
),
gated AS (
    SELECT *, unnest([
        {setting: 'sufficient_coverage', rule: 'terms_covered', figure: coverage},
        {setting: 'sufficient_attestation', rule: 'subject_attested', figure: attestation},
        {setting: 'reliable_test_score', rule: 'reliable_test_found', figure: test_score},
        {setting: 'min_router_confidence', rule: 'router_confident', figure: confidence}
    ], recursive := true)
    FROM cases
),
-- The highest value of the setting at which a question is answered; NULL if there is none.
ceilings AS (
    SELECT
        run, setting,
        CASE
            WHEN verdict = 'sufficient' AND rule NOT IN [c.name FOR c IN checks] THEN 1
            WHEN verdict = 'sufficient' OR [c.name FOR c IN checks IF NOT c.passed] = [rule] THEN figure
        END AS ceiling,
        sum(questions) AS questions,
        sum(wrong) AS wrong
    FROM gated
    GROUP BY ALL
),
points AS (
    SELECT
        run, setting,
        (settings -> 'gate' ->> setting)::DOUBLE AS current,
        -- Below the partial threshold the gate stopped early, so its later rules are not on record.
        CASE
            WHEN setting LIKE 'sufficient%'
            THEN least((settings -> 'gate' ->> replace(setting, 'sufficient', 'partial'))::DOUBLE, current)
            ELSE 0
        END AS lowest,
        unnest(list_distinct([step / 20 FOR step IN range(21)] || [current])) AS threshold
    FROM (SELECT DISTINCT run, setting FROM ceilings)
    JOIN runs USING (run)
)
SELECT
    run, 'gate.' || p.setting AS setting, threshold, threshold = current AS is_current,
    sum(c.questions)::BIGINT AS labelled,
    coalesce(sum(c.questions) FILTER (ceiling >= threshold), 0)::BIGINT AS answered,
    coalesce(sum(c.wrong) FILTER (ceiling >= threshold), 0)::BIGINT AS answered_wrongly,
    answered / labelled AS coverage,
    answered_wrongly / nullif(answered, 0) AS error_rate
FROM points AS p
JOIN ceilings AS c USING (run, setting)
-- A run from before a setting existed has no value for it.
WHERE threshold >= lowest AND current IS NOT NULL
GROUP BY run, p.setting, threshold, current
ORDER BY run, p.setting DESC, threshold
