-- One row for each result whose log recorded decisions: those decisions, in Opora's spelling.
WITH pointers AS (
    SELECT run, map(list(aspect), list(pointer)) AS pointer FROM logged_columns GROUP BY run
),
written AS (
    SELECT
        run, row_key,
        extra ->> pointer['intent'] AS intent,
        extra ->> pointer['sub_intent'] AS sub_intent,
        extra ->> pointer['role'] AS role,
        extra ->> pointer['agent'] AS agent,
        extra ->> pointer['verdict'] AS verdict,
        extra ->> pointer['top_evidence'] AS top_evidence
    FROM internal.log_rows
    JOIN pointers USING (run)
),
tidied AS (
    SELECT run, row_key, nullif(trim(COLUMNS(* EXCLUDE (run, row_key))), '') FROM written
),
spelt AS (
    SELECT
        *,
        upper(regexp_replace(intent, '[ -]+', '_', 'g')) AS route,
        -- What other routers call an intent is most often Opora's sub-intent.
        route IN ('CODE_QA', 'DOCS_QA', 'IDEA_ANALYSIS', 'TEAM') AS is_intent
    FROM tidied
)
SELECT
    run, row_key,
    CASE WHEN is_intent THEN route END AS intent,
    coalesce(
        upper(regexp_replace(sub_intent, '[ -]+', '_', 'g')), CASE WHEN NOT is_intent THEN route END
    ) AS sub_intent,
    lower(regexp_replace(role, '[ -]+', '_', 'g')) AS role,
    agent,
    CASE
        WHEN lower(verdict) IN ('answered', 'true', 'yes') THEN 'sufficient'
        WHEN lower(verdict) IN ('refused', 'false', 'no') THEN 'insufficient'
        WHEN lower(verdict) IN ('sufficient', 'partial', 'insufficient') THEN lower(verdict)
    END AS verdict,
    regexp_replace(top_evidence, '^\./|:\d+(-\d+)?$', '', 'g') AS top_path,
    CASE WHEN lower(spelt.verdict) NOT IN ('-', 'n/a', 'null', 'none') THEN spelt.verdict END
        AS written_verdict
FROM spelt
