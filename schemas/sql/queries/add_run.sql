INSERT INTO stored.runs
SELECT coalesce(max(run), 0) + 1, $step, $flow_run, $started_at, $finished_at, $first_entry,
    $last_entry, $software
FROM stored.runs
