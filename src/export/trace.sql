-- name: memory
-- Each step counts at its peak for as long as it runs.
SELECT at, sum(sum(change)) OVER (ORDER BY at) AS bytes FROM (
    SELECT round(started_at + offset_s + (column1 < 0) * step.wall_s, 3) AS at, column1 * step.peak_rss_bytes AS change
    FROM call CROSS JOIN step ON call_id = call.id CROSS JOIN (VALUES (1), (-1))
    WHERE build_id = ?1 AND host_id IS ?2 AND ci_id IS ?3 AND step.peak_rss_bytes NOT NULL)
GROUP BY at ORDER BY at;
