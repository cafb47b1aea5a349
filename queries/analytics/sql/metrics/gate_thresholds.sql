-- One row for each labelled run, gate setting and value of it: coverage against error.
-- Each row is what the run's evidence would get with only that setting changed. A coordinator's
-- report joins several verdicts, so it cannot be foretold and is left out.
WITH judged AS (
    SELECT
        run, row_key,
        bool_and(CASE WHEN label = 'verdict' THEN expected = 'sufficient' ELSE is_right END) AS is_right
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
reported AS (
    SELECT
        *,
        json_transform(report.text, '{"gate": {
            "attestation": "DOUBLE", "is_estimated": "BOOLEAN", "is_ranked": "BOOLEAN",
            "checks": [{"name": "VARCHAR", "passed": "BOOLEAN"}]
        }}').gate AS gate
    FROM asked
    JOIN internal.outcomes USING (outcome_id)
    JOIN internal.texts AS report ON report.text_id = diagnostics_id
    LEFT JOIN best_tests USING (evidence_id)
    WHERE verdict IS NOT NULL AND analysis_id IS NULL
),
-- The figure that each setting is held against; 1 where the question has none.
cases AS (
    SELECT
        run, confidence, coalesce(gate.is_ranked, false) AS is_ranked,
        [c.name FOR c IN gate.checks] AS ran,
        CASE WHEN gate.is_estimated THEN p_right ELSE 1 END AS p_right,
        CASE WHEN is_ranked OR 'terms_covered' IN ran THEN support ELSE 1 END AS coverage,
        coalesce(gate.attestation, 1) AS attestation,
        CASE WHEN 'reliable_test_found' IN ran THEN coalesce(test_score, -1) ELSE 1 END AS test_score,
        [c.name FOR c IN gate.checks IF NOT c.passed] AS failed,
        (verdict = 'sufficient' OR len(failed) > 0) AND list_has_all(
            ['router_confident', 'reliable_test_found', 'likely_right', 'terms_covered', 'subject_attested'],
            failed
        ) AS passes_fixed_checks,
        questions, wrong
    FROM reported
),
steps AS (
    SELECT
        run, settings -> 'gate' AS gate, setting, (gate ->> setting)::DOUBLE AS current,
        unnest(list_distinct([step / 20 FOR step IN range(21)] || [current])) AS threshold
    FROM runs, (VALUES
        ('sufficient_p_right'), ('sufficient_coverage'), ('sufficient_attestation'),
        ('reliable_test_score'), ('min_router_confidence')
    ) AS known(setting)
    -- A run from before a setting existed has no value for it.
    WHERE current IS NOT NULL AND run IN (SELECT run FROM asked)
),
points AS (
    SELECT
        run, setting, threshold, current,
        json_transform(json_merge_patch(gate, json_object(setting, threshold)), '{
            "sufficient_p_right": "DOUBLE", "reliable_test_score": "DOUBLE",
            "sufficient_coverage": "DOUBLE", "partial_coverage": "DOUBLE",
            "sufficient_attestation": "DOUBLE", "partial_attestation": "DOUBLE",
            "min_router_confidence": "DOUBLE"
        }') AS s
    FROM steps
),
foretold AS (
    SELECT
        *,
        -- As GateSettings.judges_by_coverage has it.
        s.sufficient_p_right IS NULL OR [
            s.sufficient_coverage, s.partial_coverage, s.sufficient_attestation, s.partial_attestation
        ] <> [0.65, 0.55, 0.5, 0.42]::DOUBLE[] AS by_coverage,
        passes_fixed_checks AND confidence >= s.min_router_confidence AND test_score >= s.reliable_test_score
        AND CASE
            WHEN by_coverage
            THEN coverage >= s.sufficient_coverage AND attestation >= coalesce(s.sufficient_attestation, 0)
            ELSE p_right >= s.sufficient_p_right AND (is_ranked OR coverage >= s.sufficient_coverage)
        END AS is_answered
    FROM points
    JOIN cases USING (run)
)
SELECT
    run, 'gate.' || f.setting AS setting, threshold, threshold = current AS is_current,
    sum(questions)::BIGINT AS labelled,
    coalesce(sum(questions) FILTER (is_answered), 0)::BIGINT AS answered,
    coalesce(sum(wrong) FILTER (is_answered), 0)::BIGINT AS answered_wrongly,
    answered / labelled AS coverage,
    answered_wrongly / nullif(answered, 0) AS error_rate,
    by_coverage  -- coverage and attestation decide at this value, in place of p_right
FROM foretold AS f
GROUP BY run, f.setting, threshold, current, by_coverage
ORDER BY run, f.setting DESC, threshold
