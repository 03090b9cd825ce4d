-- name: repeated
-- A cache gives back the bytes of a compile, whatever has changed since that it found not to matter.
-- Format 1 hashed only the ends of an output, so there the source must agree too.
SELECT * FROM measurement
WHERE output_digest = :output_digest AND +outcome = 'measured' AND format = :format AND +project_source IS :project_source
  AND (format > 1 OR source_digest IS :source_digest AND call_id <= :call)
ORDER BY input_digest IS NOT :input_digest, call_id > :call, call_id DESC LIMIT 1;

-- name: last_measured
-- The target's own comes first, and then one of the same source in another build folder.
SELECT measurement.* FROM (
    SELECT id AS target_id, (SELECT max(call_id) FROM unit
                             WHERE target_id = target.id AND outcome = 'measured' AND call_id <= :call) AS call_id
    FROM target WHERE id = :target OR source = :source) AS last
CROSS JOIN measurement ON measurement.call_id = last.call_id AND +measurement.target_id = last.target_id
ORDER BY last.target_id != :target, last.call_id DESC LIMIT 1;

-- name: slowest_unseen
-- Where a cache hides whether it compiled, its slowest call most likely did.
SELECT * FROM measurement WHERE target_id = :target AND outcome = 'unseen' AND call_id <= :call
ORDER BY wall_s DESC LIMIT 1;

-- name: last_made
SELECT * FROM measurement WHERE +target_id = :target AND call_id = (
    SELECT max(call_id) FROM unit
    WHERE target_id = :target AND outcome IN ('measured', 'cached', 'unseen') AND call_id <= :call);
