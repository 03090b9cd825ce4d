-- name: missing_parts
-- Pages of two moments can each be sound and still not fit together. All formats have these columns.
SELECT 'a call lacks its build' FROM call WHERE build_id NOT IN (SELECT id FROM build)
UNION ALL SELECT 'a call lacks its command line' FROM call WHERE argv_id NOT IN (SELECT id FROM string)
UNION ALL SELECT 'a call lacks its flags' FROM call
    WHERE flag_set NOT NULL AND NOT EXISTS (SELECT 1 FROM flag WHERE set_id = flag_set)
UNION ALL SELECT 'a file lacks its call' FROM unit WHERE call_id NOT IN (SELECT id FROM call)
UNION ALL SELECT 'a file lacks its name' FROM unit WHERE target_id NOT IN (SELECT id FROM target)
UNION ALL SELECT 'a file lacks its kernels' FROM unit
    WHERE kernel_set NOT NULL AND NOT EXISTS (SELECT 1 FROM kernel WHERE set_id = kernel_set)
LIMIT 1;

-- name: is_home
SELECT 1 FROM home WHERE file = :file

-- name: note_home
DELETE FROM home;
INSERT INTO home (file) VALUES (:file);

-- name: definitions
-- The tables that are not saved hold only what can be found out again.
SELECT name, sql, sql NOT LIKE '%WITHOUT ROWID' AS has_rowid,
       type = 'table' AND name NOT IN ('home', 'pruned', 'program_version') AS is_saved
FROM sqlite_master
WHERE sql LIKE 'CREATE ' || type || ' ' || name || ' %' AND type IN ('table', 'index') AND name NOT GLOB '*[^a-z_]*'
  AND name NOT LIKE 'sqlite%'
ORDER BY type DESC

-- name: drop_broken_calls
-- A call without its command, its flags or one of its files would give wrong answers.
CREATE TEMP TABLE broken AS
SELECT id FROM call
WHERE build_id NOT IN (SELECT id FROM build) OR argv_id NOT IN (SELECT id FROM string)
   OR cwd_id NOT IN (SELECT id FROM string) OR compiler_id NOT IN (SELECT id FROM string)
   OR flag_set NOT NULL AND flag_set NOT IN (SELECT set_id FROM flag)
   OR kind NOT IN ('query', 'other', 'preprocess') AND id NOT IN (SELECT call_id FROM unit)
UNION SELECT call_id FROM unit
WHERE call_id NOT IN (SELECT id FROM call) OR target_id NOT IN (SELECT id FROM target)
   OR kernel_set NOT NULL AND kernel_set NOT IN (SELECT set_id FROM kernel)
UNION SELECT call_id FROM step WHERE call_id NOT IN (SELECT id FROM call);
DELETE FROM call WHERE id IN broken;
DELETE FROM unit WHERE call_id IN broken;
DELETE FROM step WHERE call_id IN broken;
DELETE FROM run WHERE build_id NOT IN (SELECT id FROM build);
SELECT count(*) FROM broken;
DROP TABLE broken;
