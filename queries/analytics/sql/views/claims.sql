-- One row for each checkable statement in a logged answer, with what confirms or contradicts it.
SELECT
    c.run, c.row_key, l.query_id, c.number, c.kind, c.text, c.status,
    c.status IN ('invented', 'misplaced', 'outdated') AS is_false,
    c.repo, c.path, c.line, c.detail
FROM internal.claims AS c
JOIN internal.log_rows AS l ON l.run = c.run AND l.row_key = c.row_key
