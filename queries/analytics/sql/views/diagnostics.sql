-- One row for each result: the five-line summary, and the whole DiagnosticsReport as JSON.
SELECT
    l.run, l.row_key, l.query_id,
    -- TRY_CAST, since a filter may be pushed below the join, onto texts that are not JSON.
    array_to_string(TRY_CAST(report.text AS JSON) ->> '$.summary[*]', chr(10)) AS summary,
    TRY_CAST(report.text AS JSON) AS report
FROM internal.log_rows AS l
JOIN internal.outcomes AS o USING (outcome_id)
JOIN internal.texts AS report ON report.text_id = o.diagnostics_id
