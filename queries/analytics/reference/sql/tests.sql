-- Each symbol's reliable tests, best first.
SELECT symbol_id, test_id
FROM c5_test_mappings
WHERE repo = $repo AND score >= $reliable
GROUP BY ALL
ORDER BY max(score) DESC, min(path), min(line), test_id
