SELECT reason AS name, sum(times)::BIGINT AS questions
FROM (SELECT unnest(failure_reasons) AS reason, times FROM asked)
GROUP BY reason
ORDER BY questions DESC, name
