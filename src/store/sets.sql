-- name: insert_string
INSERT OR IGNORE INTO string (id, text)
VALUES (:id, :text)

-- name: insert_flag
INSERT INTO flag (set_id, n, spelling, origin, effect)
VALUES (:set_id, :n, :spelling, :origin, :effect)

-- name: insert_component
INSERT INTO component (set_id, n, role, path, version, origin)
VALUES (:set_id, :n, :role, :path, :version, :origin)

-- name: insert_input
INSERT INTO input (set_id, n, path_id, member, output_digest, has_device_code, bytes)
VALUES (:set_id, :n, :path_id, :member, :output_digest, :has_device_code, :bytes)

-- name: insert_kernel
INSERT INTO kernel (set_id, n, name_id, arch, registers, register_limit, max_threads, stack_bytes,
    spill_store_bytes, spill_load_bytes, shared_bytes, constant_bytes, code_bytes, code_hash)
VALUES (:set_id, :n, :name_id, :arch, :registers, :register_limit, :max_threads, :stack_bytes,
        :spill_store_bytes, :spill_load_bytes, :shared_bytes, :constant_bytes, :code_bytes,
        :code_hash)

-- name: insert_size
INSERT INTO size (set_id, n, arch, kind, shipped_bytes, unpacked_bytes)
VALUES (:set_id, :n, :arch, :kind, :shipped_bytes, :unpacked_bytes)

-- name: insert_function
INSERT INTO function (set_id, n, name_id, arch, is_kernel, is_in_callers, bytes, digest)
VALUES (:set_id, :n, :name_id, :arch, :is_kernel, :is_in_callers, :bytes, :digest)

-- name: insert_clue
INSERT INTO clue (set_id, n, kind, subject, detail, bytes) VALUES (:set_id, :n, :kind, :subject, :detail, :bytes)

-- name: forget_missing_sets
-- An answer can do without these. It cannot without flags and kernels, so those calls go whole.
UPDATE call SET component_set = NULL WHERE component_set NOT IN (SELECT set_id FROM component);
UPDATE call SET input_set = NULL WHERE input_set NOT IN (SELECT set_id FROM input);
UPDATE call SET clue_set = NULL WHERE clue_set NOT IN (SELECT set_id FROM clue);
UPDATE unit SET header_set = NULL WHERE header_set NOT IN (SELECT id FROM header_list);
UPDATE unit SET size_set = NULL WHERE size_set NOT IN (SELECT set_id FROM size);
UPDATE unit SET function_set = NULL WHERE function_set NOT IN (SELECT set_id FROM function);
UPDATE build SET tracked_id = NULL WHERE tracked_id NOT IN (SELECT id FROM string);
UPDATE build SET files_id = NULL WHERE files_id NOT IN (SELECT id FROM string);
UPDATE build SET missing_id = NULL WHERE missing_id NOT IN (SELECT id FROM string);

-- name: drop_headers_with_gaps
DELETE FROM header WHERE set_id IN (
    SELECT set_id FROM header GROUP BY set_id HAVING count((SELECT 1 FROM string WHERE id = path_id)) != max(n) + 1)
