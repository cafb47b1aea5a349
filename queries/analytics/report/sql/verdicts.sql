SELECT
    {group} AS name,
    sum(times)::BIGINT AS questions,
    coalesce(sum(times) FILTER (verdict = 'sufficient'), 0)::BIGINT AS sufficient,
    coalesce(sum(times) FILTER (verdict = 'partial'), 0)::BIGINT AS partial,
    coalesce(sum(times) FILTER (verdict = 'insufficient'), 0)::BIGINT AS insufficient
FROM asked
GROUP BY 1
ORDER BY questions DESC, name
