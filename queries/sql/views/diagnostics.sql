-- One row for each result: the five-line summary, and the whole DiagnosticsReport as JSON.
SELECT
    l.run, l.row_key, l.query_id,
    array_to_string(report.text ->> '$.summary[*]', chr(10)) AS summary,
    report.text::JSON AS report
FROM internal.log_rows AS l
JOIN internal.outcomes AS o USING (outcome_id)
JOIN internal.texts AS report ON report.text_id = o.diagnostics_id
