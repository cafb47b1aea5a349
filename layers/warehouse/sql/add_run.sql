-- A run enters the warehouse only once it is whole.
INSERT INTO internal.runs VALUES (
    $run, $started_at, $finished_at, 'finished', $engine, $log, $schedule, $route_only,
    $router_version, $settings, $agents, $questions, $distinct_questions, $rejected, $skipped,
    $timings
)
