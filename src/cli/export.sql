-- name: about_build
-- Only `run` knows the exit status.
SELECT coalesce(nullif(base_name(root), ''), 'project') AS project, ended_at - started_at AS wall_s,
       coalesce(exit_status != 0, EXISTS (
           SELECT 1 FROM call CROSS JOIN unit ON call_id = call.id WHERE build_id = ?1 AND +outcome = 'failed')) AS failed
FROM build WHERE id = ?1;
