-- name: prepare_kernels
-- With ?1, only the kernels that have ever spilled under a limit.
CREATE TEMP TABLE IF NOT EXISTS scoped_kernel AS
WITH capped AS (
    SELECT name_id FROM kernel WHERE register_limit NOT NULL AND (spill_store_bytes > 0 OR stack_bytes > 0)),
every AS (
    SELECT scoped.source, scoped.output, scoped.call_id, is_current, relocatable, kernel.*
    FROM scoped JOIN unit USING (call_id, n) JOIN call ON call.id = scoped.call_id
    CROSS JOIN kernel ON set_id = kernel_set
    WHERE (NOT ?1 OR EXISTS (SELECT 1 FROM capped)) AND (NOT ?1 OR +name_id IN capped)),
ranked AS (
    SELECT *, max(source IS NULL) OVER same AS is_linked,
           max(CASE WHEN relocatable THEN source END) OVER same AS linked_source,
           max(CASE WHEN relocatable AND source IS NOT NULL THEN call_id END) OVER same AS linked_call
    FROM every WINDOW same AS (PARTITION BY name_id, arch))
-- A device link settles the resources of relocatable code, so its figures replace the compile's.
SELECT coalesce(source, linked_source) AS source, output, is_current,
       CASE WHEN source IS NULL THEN coalesce(linked_call, call_id) ELSE call_id END AS call_id,
       text AS symbol, demangled(text) AS name, arch, registers, register_limit, max_threads,
       stack_bytes, spill_store_bytes, spill_load_bytes, shared_bytes, constant_bytes, code_bytes,
       code_hash, occupancy(arch, max_threads, registers, shared_bytes) AS occupancy
FROM ranked JOIN string ON string.id = name_id
WHERE source IS NULL OR NOT (coalesce(relocatable, 0) AND is_linked);

-- name: kernel_totals
SELECT count(DISTINCT symbol) AS kernels, count(DISTINCT arch) AS architectures,
       total(code_bytes) AS code_bytes, max(registers) AS registers,
       count(DISTINCT CASE WHEN spill_store_bytes THEN symbol END) AS spilling,
       count(DISTINCT CASE WHEN spill_store_bytes IS NULL THEN symbol END) AS spills_unknown,
       ?1 AS covers
FROM scoped_kernel;

-- name: each_kernel
SELECT brief(name) AS kernel, name, symbol, arch, registers, stack_bytes, spill_store_bytes, spill_load_bytes,
       shared_bytes, constant_bytes, code_bytes, occupancy, max_threads, register_limit,
       printf('%016x', code_hash) AS code_hash, coalesce(source, output) AS file, source, output
FROM scoped_kernel ORDER BY $order, registers DESC, code_bytes DESC, name, arch LIMIT ?1;

-- name: each_family
SELECT brief(CASE count(DISTINCT symbol) WHEN 1 THEN name ELSE family(name) END) AS kernel,
       family(name) AS name,
       count(DISTINCT symbol) AS instances, arch, max(registers) AS registers,
       max(stack_bytes) AS stack_bytes, max(spill_store_bytes) AS spill_store_bytes,
       max(shared_bytes) AS shared_bytes, sum(code_bytes) AS code_bytes, min(occupancy) AS occupancy,
       CASE count(DISTINCT coalesce(source, output)) WHEN 1 THEN coalesce(source, output)
            ELSE count(DISTINCT coalesce(source, output)) || ' files' END AS file
FROM scoped_kernel GROUP BY family(name), arch
ORDER BY $order, registers DESC, code_bytes DESC, name, arch LIMIT ?1;
