-- One row for each distinct labelled question: asked again, it is no further evidence.
SELECT DISTINCT ON (query, current_file, repo)
    query, current_file, repo, snapshot_id, (d.report -> '$.router')::VARCHAR AS route,
    expected_sub_intent, expected_verdict, expected_paths, wrong_paths
FROM results
JOIN diagnostics AS d USING (run, row_key)
WHERE list_contains($runs, run)
    AND (coalesce(expected_sub_intent, expected_verdict) IS NOT NULL OR coalesce(expected_paths, wrong_paths) IS NOT NULL)
ORDER BY query, current_file, repo, list_position($runs, run) DESC, position DESC
