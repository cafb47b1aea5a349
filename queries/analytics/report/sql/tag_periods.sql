INSERT INTO tags (question, facet, value, times)
SELECT question, 'period', period, count(*) FROM merged GROUP BY question, period
