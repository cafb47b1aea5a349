-- Each distinct outcome once, with its number of rows: most of the page is summed from this.
CREATE TEMP TABLE asked AS
SELECT
    rows.*, query, sub_intent, role, selected_agent, verdict, failure_reasons, missing
FROM (
    SELECT outcome_id, count(*) AS times, min(position) AS position
    FROM internal.log_rows
    WHERE run = $run
    GROUP BY outcome_id
) AS rows
JOIN internal.outcomes USING (outcome_id)
