SELECT reasons.value, verdicts.value, periods.value, sum(periods.times)::BIGINT
FROM (FROM tags WHERE facet = 'reason') AS reasons
JOIN (FROM tags WHERE facet = 'verdict') AS verdicts USING (question)
JOIN (FROM tags WHERE facet = 'period') AS periods USING (question)
GROUP BY ALL
