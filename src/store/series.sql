-- name: build
SELECT id, started_at, project, root, argv, output_folder, coalesce(folder_evidence, 0) AS evidence FROM build WHERE id = :build

-- name: outputs_of_call
SELECT project_source, project_output FROM unit CROSS JOIN target ON target.id = target_id
WHERE call_id = :call AND outcome != 'unranked' AND project_output NOT NULL

-- name: outputs_of_build
SELECT project_source, project_output
FROM call CROSS JOIN unit ON call_id = call.id CROSS JOIN target ON target.id = target_id
WHERE build_id = :build AND outcome != 'unranked' AND project_output NOT NULL

-- name: earlier_folder
-- That of the last build that compiled this source, if possible to this output. Records before
-- format 3 name no project.
SELECT output_folder, project_output = :output AS has_output FROM (
    SELECT project_output, (
        SELECT build_id FROM unit INDEXED BY unit_by_target CROSS JOIN call ON call.id = call_id CROSS JOIN build ON build.id = build_id
        WHERE target_id = target.id AND outcome = known.value AND build.started_at < :started_at AND output_folder NOT NULL
          AND coalesce(project = :project, true)
        ORDER BY call_id DESC LIMIT 1) AS maker
    FROM target, (SELECT 'measured' AS value UNION ALL SELECT 'cached' UNION ALL SELECT 'unseen' UNION ALL SELECT 'failed') AS known
    WHERE project_source = :source)
CROSS JOIN build ON id = maker
ORDER BY has_output DESC, started_at DESC, id LIMIT 1

-- name: folder_of_last_build
SELECT output_folder FROM build
WHERE started_at < :started_at AND output_folder NOT NULL AND coalesce(project = :project, root = :root)
ORDER BY argv IS :argv DESC, root IS :root DESC, started_at DESC, id LIMIT 1

-- name: set_folder
UPDATE build SET output_folder = :output_folder, folder_evidence = :evidence
WHERE id = :id AND (output_folder IS NOT :output_folder OR folder_evidence IS NOT :evidence)

-- name: first_unsettled
SELECT min(started_at) FROM build WHERE folder_evidence IS NULL

-- name: set_target_sums
UPDATE build SET target_sum = (
    SELECT CASE WHEN max(outcome = 'failed') IS NOT 1 THEN coalesce(sum(target_key(project_source, project_output) & 0xffffffffff), 0) END
    FROM call CROSS JOIN unit ON call_id = call.id CROSS JOIN target ON target.id = target_id
    WHERE build_id = build.id AND outcome != 'unranked')
WHERE folder_evidence IS NULL

-- name: builds_since
SELECT id FROM build WHERE started_at >= :since ORDER BY started_at, id
