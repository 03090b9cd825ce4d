-- One build, from the table `job` that populate.py makes.
CREATE TEMP TABLE run AS
SELECT CAST((:at + start_s - :epoch) * 1000 AS INTEGER) << 22 | n AS id, n, target_id, language, argv_id,
       start_s, wall_s * (1 + (n * 7 + :number * 13) % 30 / 1000.0) AS wall_s, peak_rss_bytes,
       (n + :number) / 100 AS edition
FROM job ORDER BY 1;
INSERT INTO call (id, build_id, kind, driver, compiler_id, toolkit_version, cwd_id, argv_id, flag_set,
                  component_set, input_set, exit_status, started_at, wall_s, cpu_s, peak_rss_bytes, waited_s,
                  intermediates, device_debug, lineinfo, host_debug, host_opt, ptxas_opt, maxrregcount,
                  fast_math, relocatable, ndebug, archs, load, available_bytes, host_id)
SELECT id, :build, iif(language IS NULL, 'link', 'compile'), 'nvcc', :nvcc, '13.0.88', :cwd, argv_id, 1, 1,
       iif(language IS NULL, target_id, NULL), 0, :at + start_s, wall_s, wall_s * 0.98, peak_rss_bytes, 0,
       'keep', 0, 1, 0, '3', '3', 0, 0, 0, 1, iif(language = 'cuda', '["sm_80","sm_90"]', NULL), 30, 1e11, :host
FROM run;
INSERT INTO unit
SELECT id, 0, target_id, 'measured', language, wall_s, wall_s * 0.98, peak_rss_bytes, target_id + edition,
       200000, target_id, 30000, language = 'cuda', iif(language = 'cuda', target_id, NULL),
       iif(language = 'cuda', target_id, NULL)
FROM run;
INSERT INTO step
SELECT id, usual_step.n, 0, phase, phase, arch, wall_s * start_share, wall_s * share, wall_s * share * 0.98,
       CAST(peak_rss_bytes * min(1, share * 5) AS INTEGER), 0, 100000
FROM run CROSS JOIN usual_step ON usual_step.language IS run.language;
DROP TABLE run
