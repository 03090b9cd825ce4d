-- name: rewrite
-- Keys are hashes of the text, from which a short secret could be guessed, so they change too. Each
-- becomes the key that the masked text would have had. Input digests stay, since they are made from
-- masked flags in the first place.
BEGIN;
UPDATE build SET argv = masked(argv), ci = masked(ci);

CREATE TEMP TABLE new_string (old INTEGER PRIMARY KEY, new INTEGER);
INSERT INTO new_string (old, new)
SELECT id, text_key(masked(text)) FROM string
WHERE text GLOB '[[{]*' AND masked(text) != text
  AND NOT EXISTS (SELECT 1 FROM build WHERE string.id IN (tracked_id, missing_id, files_id));
INSERT OR IGNORE INTO string (id, text) SELECT new, masked(text) FROM new_string CROSS JOIN string ON id = old;
DELETE FROM string WHERE id IN (SELECT old FROM new_string);
UPDATE call SET argv_id = (SELECT new FROM new_string WHERE old = argv_id)
WHERE argv_id IN (SELECT old FROM new_string);
UPDATE call SET environment_id = (SELECT new FROM new_string WHERE old = environment_id)
WHERE environment_id IN (SELECT old FROM new_string);
UPDATE call SET ci_id = (SELECT new FROM new_string WHERE old = ci_id)
WHERE ci_id IN (SELECT old FROM new_string);

CREATE TEMP TABLE new_set (old INTEGER PRIMARY KEY, new INTEGER);
INSERT INTO new_set (old, new)
SELECT set_id, set_key(masked(spelling), origin) FROM flag
GROUP BY set_id HAVING max(masked(spelling) != spelling);
INSERT OR IGNORE INTO flag (set_id, n, spelling, origin, effect)
SELECT new, n, masked(spelling), origin, effect FROM new_set CROSS JOIN flag ON set_id = old;
DELETE FROM flag WHERE set_id IN (SELECT old FROM new_set);
UPDATE call SET flag_set = (SELECT new FROM new_set WHERE old = flag_set)
WHERE flag_set IN (SELECT old FROM new_set);
COMMIT;
