-- One row for each run and name or path that was asked about and is not there, most asked first.
WITH absent AS (
    SELECT run, repo, query, unnest(missing) AS target
    FROM results
    WHERE list_has_any(failure_reasons, ['target_symbol_not_found', 'path_scope_empty'])
)
SELECT
    run, repo, target, count(*) AS questions, r.questions AS run_questions, min(query) AS example
FROM absent
JOIN runs AS r USING (run)
GROUP BY run, repo, target, r.questions
ORDER BY run, count(*) DESC, repo, target
