-- name: kernels_by_size
SELECT brief(demangled(text)) AS name, total(code_bytes) AS code_bytes
FROM kernel JOIN string ON string.id = name_id WHERE set_id = ?1 GROUP BY name_id ORDER BY 2 DESC, 1;
