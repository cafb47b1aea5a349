-- One row for each run and topic, the most worth mending first; topic_questions has its questions.
SELECT
    run, topic,
    count(*) AS asked,
    count(DISTINCT query) AS wordings,
    count(*) FILTER (feedback < 0) AS disliked,
    count(*) FILTER (false_claims > 0) AS with_false_claim,
    count(*) FILTER (verdict = 'insufficient') AS without_evidence,
    -- A bad answer weighs as much as several that were merely asked for.
    asked + 3 * disliked + 3 * with_false_claim AS priority,
    min_by(row_key, position, 5) AS row_keys
FROM topic_questions
GROUP BY run, topic
ORDER BY run, priority DESC, topic
