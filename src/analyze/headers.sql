-- name: header_rows
SELECT text AS path, included_by, bytes
FROM header JOIN string ON string.id = path_id WHERE set_id = ?1 ORDER BY n;

-- name: header_sets
-- These two phases do little but read and parse. cicc and cc1plus parse too, but not only that.
SELECT header_set,
       (SELECT path FROM component WHERE set_id = component_set AND role = 'headers') AS cuda_headers,
       (SELECT total(wall_s) FROM step WHERE step.call_id = scoped.call_id AND step.unit = scoped.n
                                         AND phase IN ('preprocess', 'cudafe++')) AS parsing_s
FROM scoped JOIN unit USING (call_id, n) JOIN call ON call.id = scoped.call_id
WHERE header_set IS NOT NULL;
