SELECT query, sum(times)::BIGINT AS questions, arg_min(failure_reasons[1], position) AS reason
FROM asked
WHERE verdict = 'insufficient'
GROUP BY query
ORDER BY questions DESC, min(position)
LIMIT $limit
