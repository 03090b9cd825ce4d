-- name: has_list
SELECT 1 FROM header_list WHERE id = :id

-- name: has_part
SELECT 1 FROM main.header_part WHERE id = :id

-- name: find_row
SELECT id FROM main.header
WHERE path_id = :path_id AND digest IS :digest AND includer_id IS :includer_id AND bytes IS :bytes

-- name: insert_row
INSERT INTO main.header (path_id, includer_id, bytes, digest) VALUES (:path_id, :includer_id, :bytes, :digest)

-- name: insert_part
INSERT INTO main.header_part (id, ranges) VALUES (:id, :ranges)

-- name: insert_list
INSERT INTO header_list (id, shape, own) VALUES (:id, :shape, :own)

-- name: parts_of_list
SELECT (SELECT ranges FROM header_part WHERE id = shape) AS shape, (SELECT ranges FROM header_part WHERE id = own) AS own
FROM header_list WHERE id = :id

-- name: rows
SELECT header.id, path_id, includer_id, bytes, digest, text AS path
FROM main.header CROSS JOIN main.string ON string.id = path_id WHERE header.id BETWEEN :first AND :last

-- name: rows_of_other
SELECT header.id, path_id, includer_id, bytes, digest, text AS path
FROM other.header CROSS JOIN other.string ON string.id = path_id WHERE header.id BETWEEN :first AND :last

-- name: parts
SELECT id, ranges FROM header_part

-- name: new_parts_of_other
SELECT id, ranges FROM other.header_part WHERE id NOT IN (SELECT id FROM main.header_part)

-- name: merge_lists
INSERT OR IGNORE INTO main.header_list SELECT * FROM other.header_list

-- name: delete_part
DELETE FROM header_part WHERE id = :id

-- name: delete_broken_lists
DELETE FROM header_list
WHERE shape NOT IN (SELECT id FROM header_part) OR own NOT IN (SELECT id FROM header_part)
