SELECT number, kind, text, status, path, line, detail
FROM chosen_claims
WHERE number BETWEEN $first AND $last
ORDER BY number, rank
