SELECT subject, sum(times)::BIGINT AS questions, arg_min(query, position) AS example
FROM (SELECT *, array_to_string(missing, ' ') AS subject FROM asked)
WHERE subject <> '' AND list_has_any(failure_reasons, ['docs_not_found', 'terms_not_covered'])
GROUP BY subject
ORDER BY questions DESC, min(position)
LIMIT $limit
