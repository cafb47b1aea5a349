-- One row for each run, agent and sub-intent that it had to take without the capability.
SELECT
    run, selected_agent, sub_intent,
    count(*) FILTER (capability_missed) AS misses,
    (sum(count(*)) OVER (PARTITION BY run, selected_agent))::BIGINT AS agent_questions,
    round(misses / agent_questions, 3) AS share
FROM assignments
GROUP BY run, selected_agent, sub_intent
QUALIFY misses > 0
ORDER BY run, misses DESC, selected_agent, sub_intent
