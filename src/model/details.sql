-- name: call
SELECT id, flag_set, host_id, ci_id, exit_status, started_at, waited_s, wall_s, cpu_s, peak_rss_bytes,
       load, cpu_pressure, memory_pressure, available_bytes,
       (SELECT text FROM string WHERE id = compiler_id) AS compiler,
       (SELECT text FROM string WHERE id = cwd_id) AS cwd,
       (SELECT text FROM string WHERE id = argv_id) AS unmasked_argv,
       (SELECT text FROM string WHERE id = environment_id) AS unmasked_environment, seal
FROM call WHERE id = :call;

-- name: calls
SELECT id, flag_set, host_id, ci_id, exit_status, started_at, waited_s, wall_s, cpu_s, peak_rss_bytes,
       load, cpu_pressure, memory_pressure, available_bytes,
       (SELECT text FROM string WHERE id = compiler_id) AS compiler
FROM call WHERE build_id = :build ORDER BY started_at, id;

-- name: flags
SELECT spelling AS unmasked, origin, effect FROM flag WHERE set_id = :set ORDER BY n;

-- name: sets_with_added_flags
SELECT set_id AS id FROM flag WHERE origin != 'command line';

-- name: sets_with_abi_flags
SELECT set_id AS id FROM flag INDEXED BY flag_of_abi WHERE spelling GLOB '*_GLIBCXX_*';

-- name: sets_with_capped_kernel
SELECT set_id AS id FROM kernel INDEXED BY kernel_at_limit
WHERE register_limit NOT NULL AND (spill_store_bytes > 0 OR stack_bytes > 0);

-- name: steps
SELECT phase, program, arch, unit, exit_status, offset_s, output_bytes, front_end_s,
       wall_s, cpu_s, peak_rss_bytes
FROM step WHERE call_id = :call AND (:n IS NULL OR unit = :n) ORDER BY n;

-- name: step_usage
SELECT phase, wall_s, cpu_s, peak_rss_bytes FROM step WHERE call_id = :call AND unit = :n;

-- name: inputs
SELECT text AS path, member, output_digest AS digest, bytes, has_device_code
FROM input CROSS JOIN string ON string.id = path_id WHERE set_id = :set ORDER BY n;

-- name: kernels
SELECT text AS name, arch, registers, register_limit, max_threads, stack_bytes, spill_store_bytes,
       spill_load_bytes, shared_bytes, constant_bytes, code_bytes, code_hash
FROM kernel CROSS JOIN string ON string.id = name_id WHERE set_id = :set ORDER BY n;

-- name: functions
SELECT text AS name, arch, is_kernel, is_in_callers, bytes, digest
FROM function CROSS JOIN string ON string.id = name_id WHERE set_id = :set ORDER BY n;

-- name: sizes
SELECT arch, kind, shipped_bytes, unpacked_bytes FROM size WHERE set_id = :set ORDER BY n;

-- name: kernel_count
SELECT count(*) AS kernels FROM kernel WHERE set_id = :set;

-- name: amounts
SELECT (SELECT sum(bytes) FROM function WHERE set_id = :functions AND arch GLOB 'compute_*') AS ptx_bytes,
       (SELECT total(code_bytes) FROM kernel WHERE set_id = :kernels) AS device_code_bytes;
