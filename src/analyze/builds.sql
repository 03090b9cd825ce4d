-- name: builds
SELECT b.id, label, b.started_at, ended_at - b.started_at AS wall_s,
       sum(call.wall_s) AS compile_s, count(call.id) AS calls,
       sum((SELECT count(*) FROM unit
            WHERE call_id = call.id AND language IS NOT NULL AND outcome != 'unranked')) AS sources,
       sum((SELECT count(*) > 0 FROM unit WHERE call_id = call.id AND outcome = 'failed')) AS failed,
       count(CASE cache WHEN 'hit' THEN 1 END) AS cached,
       replace(group_concat(DISTINCT toolkit_version), ',', ', ') AS toolkit_version,
       git_commit, git_branch, root AS dir, host, jobs, b.exit_status, b.argv, ci_system, ci_job,
       ci_run, ci_url
FROM (SELECT * FROM build WHERE CASE WHEN ?1 IS NULL THEN has_work OR ?3 ELSE id = ?1 END
      ORDER BY started_at DESC LIMIT ?2) AS b
JOIN (SELECT id AS named, ci_system, ci_job, ci_run, ci_url FROM builds) ON named = b.id
LEFT JOIN call ON build_id = b.id
GROUP BY b.id ORDER BY b.started_at DESC;
