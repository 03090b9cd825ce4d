-- name: earlier_builds
-- Those with the very same outputs come first, so that debug and release trees are not mixed up.
SELECT id FROM (
    SELECT id, started_at FROM build
    WHERE has_work AND started_at < (SELECT started_at FROM build WHERE id = ?1)
    ORDER BY started_at DESC LIMIT 50) AS earlier
ORDER BY EXISTS (
    SELECT 1 FROM call CROSS JOIN unit ON call_id = call.id
    WHERE build_id = earlier.id AND outcome = 'measured' AND language IS NOT NULL
      AND target_id IN (SELECT target_id FROM scoped)) DESC, started_at DESC;

-- name: idle_build_since
SELECT 1 FROM build later, build this
WHERE this.id = ?1 AND later.root = this.root AND later.started_at > this.started_at
  AND NOT later.has_work AND later.exit_status = 0;
