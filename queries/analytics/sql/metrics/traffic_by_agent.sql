-- One row for each run, role and selected agent.
SELECT
    a.run, a.role, a.selected_agent,
    coalesce(any_value(agent.display_name), a.selected_agent) AS display_name,
    count(*) AS questions,
    (sum(count(*)) OVER (PARTITION BY a.run))::BIGINT AS of_questions,
    round(questions / of_questions, 3) AS share,
    count(*) FILTER (a.selected_by = 'addressee') AS addressed,
    round(avg(a.priority_score), 3) AS mean_priority
FROM assignments AS a
LEFT JOIN run_agents AS agent ON agent.run = a.run AND agent.name = a.selected_agent
GROUP BY a.run, a.role, a.selected_agent
ORDER BY a.run, questions DESC, a.role, a.selected_agent
