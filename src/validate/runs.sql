-- ?1 is the JSON that a program printed.

-- name: run_summary
SELECT json_extract(?1, '$.passed') AS passed, json_extract(?1, '$.gpu') AS gpu,
       json_extract(?1, '$.skipped') AS skipped,
       (SELECT group_concat(json_extract(value, '$.check') || ': ' || json_extract(value, '$.detail'), '; ')
        FROM json_each(?1, '$.checks') WHERE NOT json_extract(value, '$.passed')) AS failures;

-- name: run_results
-- The program's own kernels come before what they are compared with.
WITH result AS (
    SELECT key, json_extract(value, '$.name') AS name, json_extract(value, '$.time_s') AS time_s,
           json_extract(value, '$.rate') AS rate, json_extract(value, '$.rate_unit') AS rate_unit,
           json_extract(value, '$.baseline') AS baseline
    FROM json_each(?1, '$.results'))
SELECT name, time_s, rate, rate_unit, baseline,
       EXISTS (SELECT 1 FROM result AS other WHERE other.baseline = result.name) AS is_baseline
FROM result WHERE name IS NOT NULL ORDER BY is_baseline, key;

-- name: insert_timing
INSERT OR IGNORE INTO timing VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
