-- name: targets
SELECT target_id, source, output, state, call_id IS NULL AS unmeasured,
       CASE WHEN state = 'failed' OR call_id IS NULL THEN latest ELSE call_id END AS call_id,
       CASE WHEN state = 'failed' OR call_id IS NULL THEN
           (SELECT n FROM unit WHERE call_id = latest AND +target_id = scoped.target_id) ELSE n END AS n
FROM scoped
-- The name of a program that was compiled and linked in one call means its link.
ORDER BY latest DESC, source IS NOT NULL;

-- name: call
SELECT source, output, CAST(call.id AS TEXT) AS call_id, build_id, calls.kind, outcome,
       call.exit_status, call.started_at, unit.wall_s, unit.cpu_s, unit.peak_rss_bytes,
       output_bytes, compiler, call.toolkit_version, host_compiler, cwd, argv, call.device_debug,
       call.lineinfo, call.host_debug, call.host_opt, call.ptxas_opt, call.maxrregcount,
       call.fast_math, call.archs, call.load, call.available_bytes
FROM (SELECT id, kind, compiler, host_compiler, cwd, argv FROM calls WHERE id = ?1) AS calls
JOIN call USING (id) JOIN unit ON call_id = call.id AND n = ?2 JOIN target ON target.id = target_id;

-- name: steps
SELECT phase, program, arch, offset_s - min(offset_s) OVER () AS start_s, wall_s, cpu_s,
       peak_rss_bytes, output_bytes, exit_status
FROM step WHERE call_id = ?1 AND unit = ?2 ORDER BY n;

-- name: flags
SELECT spelling AS flag, origin, effect
FROM call JOIN flag ON set_id = flag_set WHERE call.id = ?1 ORDER BY n;

-- name: flags_by_origin
SELECT group_concat(spelling, ' ') AS flags, shown(origin) AS origin
FROM call JOIN flag ON set_id = flag_set
-- Search paths and macros would crowd out the rest; JSON has them all.
WHERE call.id = ?1 AND (effect IS NOT NULL OR origin != 'command line'
                        OR spelling NOT GLOB '-[DILM]*' AND spelling NOT GLOB '-isystem*' AND spelling != '-c')
GROUP BY origin ORDER BY min(n);

-- name: history
SELECT started_at, build_id, outcome, CASE WHEN outcome != 'cached' THEN unit.wall_s END AS wall_s,
       CASE WHEN outcome != 'cached' THEN unit.peak_rss_bytes END AS peak_rss_bytes,
       toolkit_version, NULL AS flags, device_debug, lineinfo, host_debug, host_opt, ptxas_opt,
       maxrregcount, fast_math, archs
FROM (SELECT call_id, n FROM unit WHERE target_id = ?1 AND outcome != 'unranked'
      ORDER BY call_id DESC LIMIT ?2)
JOIN unit USING (call_id, n) JOIN call ON call.id = call_id
ORDER BY call_id DESC;
