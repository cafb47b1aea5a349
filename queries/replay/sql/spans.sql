-- For each snapshot that answers dated rows: when the last of them was asked, and how many they are.
SELECT repo, snapshot_id, max(asked_at), count(*)
FROM placed
WHERE asked_at IS NOT NULL
GROUP BY repo, snapshot_id, CASE WHEN repo IS NULL THEN moment END
ORDER BY ALL
