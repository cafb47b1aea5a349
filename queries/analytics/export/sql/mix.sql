SELECT
    CASE WHEN grouping(verdict) = 0 THEN 'verdict'
         WHEN grouping(sub_intent) = 0 THEN 'sub_intent'
         WHEN grouping(language) = 0 THEN 'language'
         ELSE 'answer_source' END AS name,
    coalesce(verdict, sub_intent, language, answer_source) AS value,
    count(*) AS rows
FROM chosen
GROUP BY GROUPING SETS (verdict, sub_intent, language, answer_source)
HAVING value IS NOT NULL
ORDER BY name DESC, rows DESC, value
