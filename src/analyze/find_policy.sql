-- name: wrong_profile
-- Debug device code in a release build is the finding device-debug.
SELECT source, output, NULL AS name,
       CASE ?1 WHEN 'release' THEN 'host code is built with -O' || host_opt || CASE WHEN host_debug THEN ' -g' ELSE '' END
               ELSE 'device code is built without -G' END AS evidence
FROM made WHERE language = 'cuda' AND NOT device_debug
  AND CASE ?1 WHEN 'release' THEN host_opt IN ('0', 'g') ELSE ?1 = 'debug' END
ORDER BY source;

-- name: wrong_toolkit
SELECT source, output, NULL AS name, 'built with CUDA ' || toolkit_version AS evidence
FROM tried WHERE instr(toolkit_version || '.', ?1 || '.') != 1 ORDER BY source IS NULL, source;

-- name: wrong_architectures
-- PTX beside the machine code is no fault unless the config lists some itself.
WITH held AS (
    SELECT source, output, archs,
           (SELECT group_concat(value, ', ') FROM json_each(?1)
            WHERE value NOT IN (SELECT value FROM json_each(archs)
                                UNION SELECT replace(value, 'lto_', 'sm_') FROM json_each(archs))) AS missing,
           (SELECT group_concat(value, ', ') FROM json_each(archs)
            WHERE replace(value, 'lto_', 'sm_') NOT IN (SELECT replace(value, 'lto_', 'sm_') FROM json_each(?1))
              AND (value NOT GLOB 'compute_*' OR instr(?1, 'compute_'))) AS extra
    FROM made WHERE language = 'cuda' AND archs IS NOT NULL AND output NOT GLOB '*.ptx'
      AND output NOT GLOB '*.cubin' AND output NOT GLOB '*.optixir')
SELECT source, output, NULL AS name,
       coalesce('lacks ' || missing || '; also holds ' || extra, 'lacks ' || missing, 'also holds ' || extra) AS evidence
FROM held WHERE coalesce(missing, extra) IS NOT NULL ORDER BY source;

-- name: flag_uses
-- For each source that nvcc compiled: where the flag ?1 came from, or NULL if it is not there.
SELECT source, output, NULL AS name, language, (
           SELECT spelling || CASE origin WHEN 'command line' THEN ' is on the command line'
                                          ELSE ' came from ' || shown(origin) END
           FROM flag WHERE set_id = flag_set
             AND (spelling = ?1 OR spelling GLOB ?1 OR instr(spelling, ?1 || '=') = 1
                  OR (length(?1) = 2 AND ?1 IN ('-O', '-t') AND instr(spelling, ?1) = 1))) AS evidence
FROM (SELECT source, output, language, flag_set FROM scoped
      JOIN call ON call.id = latest AND driver = 'nvcc'
      CROSS JOIN unit ON unit.call_id = latest AND +unit.target_id = scoped.target_id)
WHERE source IS NOT NULL ORDER BY source;

-- name: file_amounts
SELECT source, output, NULL AS name, NULL AS symbol, wall_s, peak_rss_bytes
FROM scoped JOIN unit USING (call_id, n) ORDER BY wall_s DESC;

-- name: kernel_amounts
SELECT source, output, name, symbol, arch, registers, spill_store_bytes, stack_bytes
FROM scoped_kernel WHERE is_current ORDER BY registers DESC, name, arch;
