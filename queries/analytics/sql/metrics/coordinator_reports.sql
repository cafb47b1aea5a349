-- One row for each run and kind of report that the coordinator made.
SELECT
    run, kind,
    count(*) AS reports,
    count(*) FILTER (len(recommendations) > 0) AS with_recommendations,
    round(avg(len(agents_involved)), 2) AS mean_agents,
    round(avg(confidence), 3) AS mean_confidence
FROM analyses
GROUP BY run, kind
ORDER BY run, reports DESC, kind
