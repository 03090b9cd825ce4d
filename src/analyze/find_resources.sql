-- name: register_cap
-- Where the cubin does not mark spills, a stack in a kernel that uses its whole allowance is the sign.
SELECT source, output, shown(coalesce(source, output)) || ', ' || brief(family(name)) AS name, spill_store_bytes,
       max_threads IS NOT NULL OR NOT maxrregcount AS in_source, blame.spelling,
       printf('%s at %d registers on %s; %s',
              coalesce('spills ' || bytes_text(spill_store_bytes),
                       'probably spills into its ' || bytes_text(stack_bytes) || ' stack'),
              registers, arch,
              CASE WHEN max_threads IS NOT NULL THEN 'its launch bounds allow ' || register_limit
                   ELSE coalesce(text, 'the limit is ' || register_limit) END) AS evidence
FROM scoped_kernel JOIN call ON call.id = call_id
LEFT JOIN blame ON set_id = flag_set AND blame.n = (
    SELECT max(n) FROM blame WHERE set_id = flag_set AND effect = 'maxrregcount')
WHERE is_current AND register_limit IS NOT NULL AND device_debug IS NOT 1
  AND coalesce(spill_store_bytes > 0, stack_bytes > 0 AND registers >= register_limit)
ORDER BY coalesce(spill_store_bytes, stack_bytes) DESC, name, arch;

-- name: killed
-- A wrapper that outlived SIGKILL was not its target, so someone picked out the one large step.
SELECT source, output, NULL AS name, tried.call_id, phase, arch, step.peak_rss_bytes,
       call.started_at + offset_s + step.wall_s AS killed_at, available_bytes, memory_bytes, host
FROM tried JOIN call ON call.id = tried.call_id JOIN build ON build.id = build_id
JOIN step ON step.call_id = tried.call_id AND step.exit_status = 137
WHERE tried.exit_status AND (step.unit IS NULL OR step.unit = (
    SELECT n FROM unit JOIN target ON target.id = target_id
    WHERE unit.call_id = tried.call_id AND target.source IS tried.source))
ORDER BY step.peak_rss_bytes DESC;

-- name: beside
-- ?1 is the killed call, ?2 the moment and ?3 the machine. No call lasts longer than ?4 ids.
SELECT shown(coalesce(source, output)) || ' (' || bytes_text(call.peak_rss_bytes) || ')' AS name
FROM call JOIN build ON build.id = build_id
JOIN unit ON unit.call_id = call.id AND n = 0 JOIN target ON target.id = target_id
WHERE call.id BETWEEN ?1 - ?4 AND ?1 + ?4 AND call.id != ?1 AND host = ?3
  AND ?2 BETWEEN call.started_at AND call.started_at + call.wall_s
ORDER BY call.peak_rss_bytes DESC;
