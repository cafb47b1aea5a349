-- Rows with the same query_key get the same outcome, which is worked out once; so for answer_key
-- and the claims. The question itself is left in log_rows, since few rows' texts are wanted.
SELECT
    p.* EXCLUDE (source, line, query, current_file, role)
        REPLACE (coalesce(roles.role, p.expected_role) AS expected_role),
    t.route_id,
    t.context,
    key_of(concat_ws(
        chr(0), p.query, coalesce(p.current_file, ''), coalesce(p.role, ''), coalesce(p.repo, ''),
        coalesce(p.snapshot_id, ''), coalesce(p.moment::VARCHAR, ''), t.route_id::VARCHAR, t.context
    )) AS query_key,
    key_of(p.logged_answer || chr(0) || p.query || chr(0) || coalesce(p.repo, '')) AS answer_key
FROM placed AS p
LEFT JOIN turns AS t USING (position)
LEFT JOIN roles ON roles.spelling = p.expected_role
ANTI JOIN replayed USING (row_key)
