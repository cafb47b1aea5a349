-- Whatever no remaining run refers to.
DELETE FROM internal.outcomes WHERE outcome_id NOT IN (SELECT outcome_id FROM internal.log_rows);

DELETE FROM internal.evidence_lists AS e
WHERE NOT EXISTS (FROM internal.outcomes AS o WHERE o.evidence_id = e.evidence_id);

DELETE FROM internal.texts AS t
WHERE NOT EXISTS (
    FROM (
        SELECT text_id FROM internal.evidence_lists
        UNION ALL
        SELECT unnest([answer_id, diagnostics_id, assignment_id, analysis_id, reply_id, searches_id])
        FROM internal.outcomes
    ) AS used
    WHERE used.text_id = t.text_id
);
