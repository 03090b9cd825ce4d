-- $phases stands for one sum of `step.wall_s` per phase, $phase_keys for their names, $phase_sums
-- for their sums in turn, and $order for the column to sort by.

-- name: phase_totals
SELECT phase, sum(wall_s) AS wall_s, sum(wall_s) / sum(sum(wall_s)) OVER () AS share,
       sum(cpu_s) AS cpu_s, max(peak_rss_bytes) AS peak_rss_bytes, count(*) AS steps
FROM scoped CROSS JOIN step ON step.call_id = scoped.call_id AND step.unit = scoped.n
GROUP BY phase ORDER BY $order DESC, phase;

-- name: summary
SELECT count(source) AS sources, count(*) - count(source) AS links, sum(unit.wall_s) AS wall_s,
       sum(unit.cpu_s) AS cpu_s, max(unit.peak_rss_bytes) AS peak_rss_bytes,
       replace(group_concat(DISTINCT toolkit_version), ',', ', ') AS toolkit_version,
       count(CASE state WHEN 'failed' THEN 1 END) AS failed,
       count(CASE state WHEN 'cached' THEN 1 END) AS cached,
       count(CASE state WHEN 'unseen' THEN 1 END) AS maybe_cached,
       (SELECT ended_at - started_at FROM build WHERE id = ?1) AS build_wall_s,
       ?1 AS build_id, ?2 AS covers
FROM scoped
LEFT JOIN unit ON unit.call_id = scoped.call_id AND unit.n = scoped.n
LEFT JOIN call ON call.id = scoped.call_id;

-- name: by_file
WITH ranked AS (
    SELECT scoped.*, unit.wall_s AS wall_s, sum(step.wall_s) AS steps_s, unit.cpu_s AS cpu_s,
           unit.peak_rss_bytes AS peak_rss_bytes, $phases
    -- Unless the order is by a phase, only the units that are shown need their steps added up.
    FROM (SELECT scoped.* FROM scoped
          LEFT JOIN unit ON unit.call_id = scoped.call_id AND unit.n = scoped.n
          ORDER BY $unit_order DESC LIMIT ?2) AS scoped
    LEFT JOIN unit ON unit.call_id = scoped.call_id AND unit.n = scoped.n
    LEFT JOIN step ON step.call_id = scoped.call_id AND step.unit = scoped.n
    GROUP BY scoped.target_id ORDER BY $order DESC, source LIMIT ?1)
SELECT NULL AS file, source, output, kind, state, ranked.wall_s, steps_s, ranked.cpu_s,
       ranked.peak_rss_bytes, $phase_keys, NULL AS flags, device_debug, lineinfo, host_debug,
       host_opt, ptxas_opt, maxrregcount, fast_math, archs, toolkit_version,
       (SELECT phase FROM step WHERE call_id = latest AND exit_status AND state = 'failed'
        ORDER BY offset_s + wall_s)
           AS failed_phase,
       started_at, CAST(call_id AS TEXT) AS call_id
FROM ranked LEFT JOIN call ON call.id = call_id
ORDER BY ranked.$order DESC, source;

-- name: by_dir
SELECT dir, count(source) AS sources, sum(wall_s) AS wall_s, sum(steps_s) AS steps_s,
       sum(wall_s) / sum(sum(wall_s)) OVER () AS share, sum(cpu_s) AS cpu_s,
       max(peak_rss_bytes) AS peak_rss_bytes, $phase_sums
FROM (SELECT folder(coalesce(source, output)) AS dir, source, unit.wall_s,
             sum(step.wall_s) AS steps_s, unit.cpu_s, unit.peak_rss_bytes, $phases
      FROM scoped
      LEFT JOIN unit ON unit.call_id = scoped.call_id AND unit.n = scoped.n
      LEFT JOIN step ON step.call_id = scoped.call_id AND step.unit = scoped.n
      GROUP BY scoped.target_id)
GROUP BY dir ORDER BY $order DESC, dir LIMIT ?1;

-- name: by_arch
SELECT coalesce(arch, 'all') AS arch, count(DISTINCT source) AS sources, sum(wall_s) AS wall_s,
       sum(wall_s) AS steps_s, sum(wall_s) / sum(sum(wall_s)) OVER () AS share, sum(cpu_s) AS cpu_s,
       max(peak_rss_bytes) AS peak_rss_bytes, $phases
FROM scoped CROSS JOIN step ON step.call_id = scoped.call_id AND step.unit = scoped.n
GROUP BY 1 ORDER BY $order DESC, 1 LIMIT ?1;
