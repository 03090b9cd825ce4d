-- name: views
-- A unit with its target and what its call tells of it: the columns of `struct measurement`.
CREATE TEMP VIEW measurement AS
SELECT call_id, n, target_id, source, output, project_source, project_output, outcome, language,
       unit.wall_s, unit.cpu_s, unit.peak_rss_bytes, source_digest, text_digest, input_digest, work_digest,
       headers_are_partial, launch_code_bytes,
       output_digest, output_bytes, host_code_bytes, header_set, kernel_set, function_set, size_set,
       build_id, flag_set, input_set, exit_status, interrupted, format, started_at,
       kind, driver, toolkit_version, configuration, component_set, clue_set, archs, cache, device_debug, lineinfo,
       fast_math, maxrregcount, relocatable, host_debug, ndebug, host_opt, ptxas_opt, fast_compile
FROM call JOIN unit ON call_id = call.id JOIN target ON target.id = target_id;
