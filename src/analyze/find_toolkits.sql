-- name: header_mismatch
SELECT source, output, NULL AS name, exit_status, version, toolkit_version, origin,
       printf('nvcc %s read cuda_runtime.h of CUDA %s from %s, %s', toolkit_version, version, path,
              coalesce('through ' || origin, 'which no option names')) AS evidence, path
FROM tried JOIN component ON set_id = component_set AND role = 'headers'
WHERE version != release_of(toolkit_version) AND source IS NOT NULL AND (
    SELECT count(DISTINCT release_of(version)) > 1 FROM tried_component WHERE role IN ('nvcc', 'headers'))
ORDER BY source;

-- name: tool_mismatch
SELECT source, output, NULL AS name, toolkit_version, tool.role,
       printf('nvcc %s ran %s %s, at %s', toolkit_version, tool.role, tool.version, tool.path) AS evidence,
       folder(folder(nvcc.path)) AS root
FROM tried JOIN component tool ON tool.set_id = component_set AND tool.role IN ('cicc', 'ptxas', 'nvlink')
JOIN component nvcc ON nvcc.set_id = component_set AND nvcc.role = 'nvcc'
WHERE release_of(tool.version) != release_of(toolkit_version) AND (
    SELECT count(DISTINCT release_of(version)) > 1 FROM tried_component WHERE role IN ('nvcc', 'cicc', 'ptxas', 'nvlink'))
ORDER BY source;

-- name: runtime_mismatch
-- A link by the host compiler has no toolkit of its own, so its objects' counts.
SELECT NULL AS source, output, NULL AS name, exit_status, version, expected, path, origin,
       printf('built with CUDA %s, but linked with %s of CUDA %s%s', expected, path, version,
              coalesce(', through ' || nullif(origin, path), '')) AS evidence
FROM (SELECT binary.*, coalesce(toolkit_version, (
          SELECT toolkit_version FROM member
          WHERE whole = binary.output AND language = 'cuda'
          ORDER BY call_id DESC LIMIT 1)) AS expected FROM binary)
JOIN component ON set_id = component_set AND role = 'cudart'
WHERE version != release_of(expected) ORDER BY output;

-- name: mixed_toolkits
-- The toolkit that linked, or else that compiled last, is taken as the intended one.
WITH judged AS (
    SELECT member.*, exit_status,
           coalesce(binary.toolkit_version, first_value(member.toolkit_version) OVER (
               PARTITION BY lasting_whole ORDER BY member.call_id DESC)) AS intended,
           binary.toolkit_version IS NOT NULL AS by_link
    FROM member LEFT JOIN binary ON binary.output = whole
    WHERE language = 'cuda' AND member.toolkit_version IS NOT NULL)
SELECT source, output, shown(coalesce(nullif(output, whole), source)) AS name, toolkit_version,
       intended, exit_status,
       printf('built with CUDA %s, but %s %s %s%s', toolkit_version, place,
              CASE WHEN by_link THEN 'is linked with' ELSE 'also holds code from' END, intended,
              CASE WHEN exit_status THEN ', and the link failed' ELSE '' END) AS evidence
FROM judged WHERE release_of(toolkit_version) != release_of(intended) ORDER BY output;

-- name: mixed_host_compilers
WITH compiled AS (
    SELECT member.*, version, path,
           CASE WHEN instr(version, '.') THEN substr(version, 1, instr(version, '.') - 1) END AS major
    FROM member JOIN component ON set_id = component_set AND role = 'host'
    WHERE version IS NOT NULL AND language IN ('cuda', 'c++', 'c')),
counted AS (
    SELECT *, count(*) OVER (PARTITION BY lasting_whole, major) AS alike FROM compiled),
judged AS (
    SELECT *, first_value(major) OVER usual AS usual_major, first_value(version) OVER usual AS usual_version
    FROM counted WINDOW usual AS (PARTITION BY lasting_whole ORDER BY language = 'c', alike DESC, call_id DESC))
SELECT source, output, shown(coalesce(nullif(output, whole), source)) AS name,
       language != 'c' AS shares_cpp_abi, usual_version,
       printf('host code by %s (%s); the rest of %s by %s', version, path, place, usual_version) AS evidence
FROM judged WHERE major != usual_major ORDER BY output;
