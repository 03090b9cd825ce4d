-- name: metrics
-- ?1 is the build and ?2 the most files. Every label has a fixed or a limited set of values.
WITH this AS (SELECT * FROM build WHERE id = ?1),
work AS (SELECT state, source, unit.* FROM scoped LEFT JOIN unit USING (call_id, n)),
steps AS (SELECT step.* FROM scoped CROSS JOIN step ON step.call_id = scoped.call_id AND step.unit = scoped.n),
files AS (
    SELECT printable(relative(source, root)) AS file, sum(wall_s) AS wall_s, max(peak_rss_bytes) AS peak_rss_bytes
    FROM work, this WHERE source NOT NULL AND wall_s NOT NULL GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT ?2)
SELECT 'build_duration_seconds' AS metric, NULL AS label, ended_at - started_at AS value FROM this
UNION ALL SELECT 'build_timestamp_seconds', NULL, ended_at FROM this
UNION ALL SELECT 'compile_seconds', NULL, sum(wall_s) FROM work
UNION ALL SELECT 'compile_cpu_seconds', NULL, sum(cpu_s) FROM work
UNION ALL SELECT 'peak_memory_bytes', NULL, max(peak_rss_bytes) FROM work
UNION ALL SELECT 'outputs', column1, (SELECT count(*) FROM scoped WHERE state = column1)
          FROM (VALUES ('measured'), ('cached'), ('unseen'), ('failed'))
UNION ALL SELECT 'phase_seconds', phase, sum(wall_s) FROM steps GROUP BY phase
UNION ALL SELECT * FROM (SELECT 'arch_seconds', printable(arch), sum(wall_s) FROM steps WHERE arch NOT NULL
                         GROUP BY 2 ORDER BY 3 DESC LIMIT 32)
UNION ALL SELECT 'file_seconds', file, wall_s FROM files
UNION ALL SELECT 'file_peak_memory_bytes', file, peak_rss_bytes FROM files
UNION ALL SELECT * FROM (SELECT 'toolkit_outputs', printable(toolkit_version), count(*)
                         FROM scoped JOIN call ON call.id = call_id WHERE toolkit_version NOT NULL
                         GROUP BY 2 ORDER BY 3 DESC LIMIT 8)
UNION ALL SELECT 'kernel_code_bytes', NULL, sum(code_bytes) FROM work CROSS JOIN kernel ON set_id = kernel_set
UNION ALL SELECT 'spilling_kernels', NULL, sum(spill_store_bytes > 0) FROM work CROSS JOIN kernel ON set_id = kernel_set;
