-- name: problems
SELECT call_id, build_id, code, message FROM problem ORDER BY call_id DESC;

-- name: without_steps
SELECT call_id AS id FROM problem WHERE NOT EXISTS (SELECT 1 FROM step WHERE step.call_id = problem.call_id);

-- name: beside
-- Ids grow with time, and no call lasts longer than :span of them.
SELECT measurement.* FROM call CROSS JOIN measurement ON call_id = call.id AND n = 0
WHERE call.id BETWEEN :call - :span AND :call + :span AND call.id != :call
  AND host_id IS (SELECT host_id FROM call WHERE id = :call)
  AND :moment BETWEEN call.started_at AND call.started_at + call.wall_s
ORDER BY call.peak_rss_bytes DESC;
