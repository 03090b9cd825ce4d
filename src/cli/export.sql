-- name: build_failed
-- Only `run` knows the exit status.
SELECT coalesce(exit_status != 0, EXISTS (
    SELECT 1 FROM call CROSS JOIN unit ON call_id = call.id WHERE build_id = ?1 AND +outcome = 'failed'))
FROM build WHERE id = ?1;
