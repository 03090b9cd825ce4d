-- What the page knows of a build. Rows refer to each other by position, which is shorter than a key.

-- name: page_tables
CREATE TEMP TABLE page_build AS SELECT * FROM build WHERE id = ?1;

CREATE TEMP TABLE page_call (
    position INTEGER PRIMARY KEY, id INTEGER, start_ms INTEGER, profile INTEGER, flag_set INTEGER,
    wall_s REAL);
-- Calls with the same tools and effective flags share a profile.
INSERT INTO page_call
SELECT row_number() OVER (ORDER BY started_at, id) - 1, id,
       round(1000 * (started_at - (SELECT started_at FROM page_build))),
       dense_rank() OVER (ORDER BY kind, compiler_id, toolkit_version, device_debug, lineinfo,
                          host_debug, host_opt, ptxas_opt, maxrregcount, fast_math, archs) - 1,
       flag_set, wall_s
FROM call WHERE build_id = ?1;

CREATE TEMP TABLE page_unit (
    position INTEGER PRIMARY KEY, call INTEGER, n INTEGER, source TEXT, output TEXT, outcome TEXT,
    wall_s REAL, cpu_s REAL, peak_rss_bytes INTEGER, output_bytes INTEGER, kernel_set INTEGER,
    target_id INTEGER, is_last INTEGER);
INSERT INTO page_unit
SELECT row_number() OVER (ORDER BY position, n) - 1, position, n, source, output, outcome,
       unit.wall_s, cpu_s, peak_rss_bytes, output_bytes, kernel_set, target_id,
       position = max(position) OVER (PARTITION BY target_id)
FROM page_call CROSS JOIN unit ON call_id = page_call.id CROSS JOIN target ON target.id = target_id;

-- Sets are ranked by their slowest user, since the last ones are left out of a page that is full.
CREATE TEMP TABLE page_flag_set (position INTEGER PRIMARY KEY, id INTEGER UNIQUE);
INSERT INTO page_flag_set
SELECT row_number() OVER (ORDER BY max(wall_s) DESC) - 1, flag_set
FROM page_call WHERE flag_set IS NOT NULL GROUP BY flag_set;
CREATE TEMP TABLE page_kernel_set (position INTEGER PRIMARY KEY, id INTEGER UNIQUE);
INSERT INTO page_kernel_set
SELECT row_number() OVER (ORDER BY max(wall_s) DESC) - 1, kernel_set
FROM page_unit WHERE kernel_set IS NOT NULL GROUP BY kernel_set;

CREATE TEMP TABLE page_pair (source TEXT, output TEXT, before_s REAL, after_s REAL, verdict TEXT);
CREATE INDEX temp.page_pair_by_target ON page_pair (source, output);
CREATE TEMP TABLE page_blame (finding INTEGER, path TEXT);
CREATE INDEX temp.page_blame_by_path ON page_blame (path);

-- name: add_pair
INSERT INTO page_pair VALUES (?1, ?2, ?3, ?4, ?5);

-- name: add_blame
INSERT INTO page_blame SELECT ?1, value FROM json_each(?2);

-- name: page_build
SELECT id, label, host, started_at, ended_at - started_at AS wall_s, exit_status, argv, jobs, root,
       ?1 AS project, git_commit, git_branch, ci, cores, memory_bytes,
       (SELECT sum(wall_s) FROM page_unit WHERE outcome != 'unranked') AS compile_s
FROM page_build;

-- name: profiles
SELECT kind, (SELECT text FROM string WHERE id = compiler_id) AS compiler, toolkit_version,
       NULL AS label, device_debug, lineinfo, host_debug, host_opt, ptxas_opt, maxrregcount,
       fast_math, archs
FROM (SELECT profile, min(id) AS id FROM page_call GROUP BY profile) CROSS JOIN call USING (id)
ORDER BY profile;

-- name: page_calls
SELECT start_ms, round(1000 * call.wall_s) AS wall_ms, peak_rss_bytes / 1024 AS peak_kib,
       exit_status, profile, page_flag_set.position AS flag_set
FROM page_call CROSS JOIN call ON call.id = page_call.id
LEFT JOIN page_flag_set ON page_flag_set.id = page_call.flag_set
ORDER BY page_call.position;

-- name: page_units
-- Folders repeat, so they are apart from names.
SELECT call, folder(u.source) AS source_folder, base_name(u.source) AS source_name,
       folder(u.output) AS output_folder, base_name(u.output) AS output_name, outcome,
       round(1000 * wall_s) AS wall_ms, round(1000 * cpu_s) AS cpu_ms,
       peak_rss_bytes / 1024 AS peak_kib, output_bytes, page_kernel_set.position AS kernel_set,
       round(1000 * before_s) AS before_ms, round(1000 * after_s) AS after_ms, verdict
FROM page_unit AS u
LEFT JOIN page_kernel_set ON page_kernel_set.id = kernel_set
LEFT JOIN page_pair AS pair ON is_last AND pair.source IS u.source AND pair.output IS u.output
GROUP BY u.position ORDER BY u.position;

-- name: page_steps
-- There are many, so each number is a small difference, and what repeats is one text.
SELECT call, json_array(phase, program, arch, unit, exit_status) AS what,
       start_ms - lag(start_ms + wall_ms, 1, 0) OVER (PARTITION BY call ORDER BY n) AS gap_ms,
       wall_ms, wall_ms - round(1000 * cpu_s) AS idle_ms, peak_rss_bytes / 1024 AS peak_kib
FROM (SELECT position AS call, step.*, round(1000 * offset_s) AS start_ms,
             round(1000 * step.wall_s) AS wall_ms
      FROM page_call CROSS JOIN step ON call_id = page_call.id)
ORDER BY call, n;

-- name: page_blames
SELECT position AS unit, finding
FROM page_unit CROSS JOIN page_blame ON path = coalesce(source, output)
ORDER BY position;

-- name: page_history
-- The last compiles of the slowest files, up to this one.
SELECT slow.position AS "set", round(call.started_at) AS started_at,
       round(1000 * past.wall_s) AS wall_ms
FROM (SELECT * FROM page_unit WHERE outcome = 'measured' ORDER BY wall_s DESC LIMIT 500) AS slow
CROSS JOIN page_call ON page_call.position = slow.call
CROSS JOIN unit AS past ON past.target_id = slow.target_id AND past.outcome = 'measured'
 AND past.call_id IN (
    SELECT call_id FROM unit
    WHERE target_id = slow.target_id AND outcome = 'measured' AND call_id <= page_call.id
    ORDER BY call_id DESC LIMIT 20)
CROSS JOIN call ON call.id = past.call_id
ORDER BY slow.position, past.call_id;

-- name: page_flags
SELECT position AS "set", spelling, origin, effect IS NOT NULL AS matters
FROM page_flag_set CROSS JOIN flag ON set_id = page_flag_set.id
ORDER BY position, n;

-- name: page_kernels
SELECT position AS "set", (SELECT demangled(text) FROM string WHERE id = name_id) AS name, arch,
       registers, spill_store_bytes, stack_bytes, shared_bytes, code_bytes,
       round(100 * occupancy(arch, max_threads, registers, shared_bytes)) AS occupancy_percent
FROM page_kernel_set CROSS JOIN kernel ON set_id = page_kernel_set.id
ORDER BY position, n;
