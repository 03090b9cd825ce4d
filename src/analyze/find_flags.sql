-- name: device_debug
-- ?1 is the profile that the config expects.
WITH judged AS (
    SELECT *, CASE WHEN host_opt IN ('2', '3', 'fast') THEN 'beside -O' || host_opt
                   WHEN ndebug THEN 'beside NDEBUG'
                   WHEN lower(configuration) IN ('release', 'relwithdebinfo', 'minsizerel')
                       THEN 'in a ' || configuration || ' build'
                   WHEN ?1 = 'release' THEN 'and the config expects a release build' END AS sign,
           (SELECT max(n) FROM blame WHERE set_id = flag_set AND effect = 'device_debug') AS flag
    FROM made WHERE device_debug AND source IS NOT NULL)
SELECT source, output, NULL AS name, origin, spelling,
       coalesce(text, 'the steps were given debug options') || ', ' || sign AS evidence,
       ?1 IS 'debug' OR lower(configuration) IS 'debug' AS is_meant
FROM judged LEFT JOIN blame ON set_id = flag_set AND blame.n = flag
WHERE sign IS NOT NULL ORDER BY source;

-- name: mixed_debug
WITH classed AS (
    SELECT *, coalesce(device_debug AND language = 'cuda', 0) AS debug_device,
           host_debug AND host_opt IN ('0', 'g') AS debug_host,
           host_opt NOT IN ('0', 'g') AS optimised_host
    FROM member),
counted AS (
    SELECT *, count(*) OVER binary AS files,
           total(language = 'cuda' AND NOT device_debug) OVER binary AS optimised_devices,
           total(NOT debug_device AND (optimised_host OR language = 'cuda' AND NOT device_debug AND NOT debug_host))
               OVER binary AS releases,
           total(optimised_host AND NOT debug_device) OVER binary AS optimised_hosts
    FROM classed WINDOW binary AS (PARTITION BY whole))
SELECT source, output, shown(source) || coalesce(' (' || base_name(nullif(output, whole)) || ')', '') AS name,
       debug_device, releases > 0 AS beside_release,
       printf('%s; %d of the %d files in %s %s',
              CASE WHEN debug_device THEN coalesce((
                  SELECT text FROM blame WHERE set_id = flag_set AND effect = 'device_debug'
                  ORDER BY n DESC), 'debug device code') ELSE 'host code with -g and no -O' END,
              CASE WHEN NOT debug_device THEN optimised_hosts WHEN releases THEN releases ELSE optimised_devices END,
              files, place,
              CASE WHEN debug_device AND NOT releases THEN 'have optimised kernels' ELSE 'are optimised' END) AS evidence
FROM counted
WHERE CASE WHEN debug_device THEN releases OR optimised_devices
           ELSE debug_host AND language IN ('c', 'c++') AND optimised_hosts END
ORDER BY debug_device DESC, source;

-- name: host_unoptimized
WITH judged AS (
    SELECT *, ndebug OR ?1 IS 'release'
              OR coalesce(lower(configuration) IN ('release', 'relwithdebinfo', 'minsizerel'), 0) AS for_release
    FROM made
    WHERE driver = 'nvcc' AND source IS NOT NULL AND host_opt = '0' AND device_debug IS NOT 1
      AND ?1 IS NOT 'debug' AND lower(configuration) IS NOT 'debug'
      AND NOT EXISTS (SELECT 1 FROM blame WHERE set_id = flag_set AND effect = 'host_opt'))
SELECT source, output, NULL AS name, for_release,
       sum(host_code_bytes) OVER () AS host_code_bytes,
       'no -O' || CASE WHEN for_release THEN ' in a release build' ELSE '' END
           || coalesce('; ' || bytes_text(sum(host_code_bytes) OVER ()) || ' of host code in all', '') AS evidence
FROM judged WHERE for_release OR NOT host_debug ORDER BY judged.host_code_bytes DESC, source;

-- name: ptxas_unoptimized
SELECT source, output, NULL AS name, origin, spelling,
       coalesce(text, 'ptxas ran at -O' || ptxas_opt) AS evidence
FROM made LEFT JOIN blame ON set_id = flag_set AND blame.n = (
    SELECT max(n) FROM blame WHERE set_id = flag_set
      AND effect = CASE WHEN ptxas_opt IN ('0', '1') THEN 'ptxas_opt' ELSE 'fast_compile' END)
WHERE NOT device_debug AND (ptxas_opt IN ('0', '1') OR fast_compile != '0') AND source IS NOT NULL
  AND ?1 IS NOT 'debug' AND lower(configuration) IS NOT 'debug'
ORDER BY source;

-- name: mixed_setting
-- $column differs within one binary. The smaller side is named. ?1 and ?2 describe the two sides.
WITH counted AS (
    SELECT *, $column AS is_on, count(*) OVER (PARTITION BY whole, $column) AS alike,
           count(*) OVER (PARTITION BY whole) AS files,
           count(*) OVER (PARTITION BY whole, language) AS same_language,
           count(*) OVER (PARTITION BY whole, language, $column) AS same_in_both

    FROM member WHERE $column IS NOT NULL AND language IN ('cuda', 'c++'))
SELECT source, output, NULL AS name, alike = same_in_both AND alike = same_language AS by_language,
       printf('%s; %d of the %d files in %s are %s',
              CASE WHEN is_on THEN coalesce((
                  SELECT text FROM blame WHERE set_id = flag_set AND effect = '$column' ORDER BY n DESC), ?1)
              ELSE ?2 END, files - alike, files, place, CASE WHEN is_on THEN ?2 ELSE ?1 END) AS evidence
FROM counted WHERE alike * 2 < files OR (alike * 2 = files AND is_on) ORDER BY source;

-- name: injected_flags
SELECT source, output, NULL AS name, origin, group_concat(spelling, ' ') AS evidence
FROM made JOIN flag ON set_id = flag_set
WHERE flag_set IN (SELECT set_id FROM flag WHERE set_id IN (SELECT flag_set FROM made) AND origin != 'command line')
  AND origin != 'command line' AND (origin NOT GLOB '/*' OR origin GLOB '*/nvcc.profile')
GROUP BY call_id, made.n, origin ORDER BY source IS NULL, source;

-- name: duplicate_arch
SELECT source, output, NULL AS name, value || ' is built ' || count(*) || ' times' || coalesce(': ' || (
           SELECT group_concat(spelling, ' ') FROM blame
           WHERE set_id = flag_set AND effect = 'archs' AND instr(spelling, value)), '') AS evidence
FROM made, json_each(archs) WHERE source IS NOT NULL AND archs IN (
    SELECT archs FROM (SELECT DISTINCT archs FROM made), json_each(archs) GROUP BY archs, value HAVING count(*) > 1)
GROUP BY call_id, n, value HAVING count(*) > 1 ORDER BY source;
