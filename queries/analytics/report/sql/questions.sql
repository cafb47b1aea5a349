-- Each question with the columns of its first row, so that facets on `results` read this instead.
CREATE TEMP TABLE questions AS
SELECT question, times, r.* EXCLUDE (answer, logged_answer, extra)
FROM (SELECT question, count(*) AS times FROM merged GROUP BY question)
JOIN (FROM results WHERE run = $run) AS r ON r.position = question
