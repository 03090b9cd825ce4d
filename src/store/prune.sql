-- name: begin
BEGIN IMMEDIATE;
CREATE TEMP TABLE IF NOT EXISTS doomed (id TEXT PRIMARY KEY);
CREATE TEMP TABLE IF NOT EXISTS spared (id TEXT PRIMARY KEY);
CREATE TEMP TABLE IF NOT EXISTS deleted (id, label, started_at, calls, git_commit, git_branch);
DELETE FROM doomed;

-- name: by_age_and_count
-- Builds that compiled nothing are not counted, and go with those of their time.
INSERT INTO doomed (id)
SELECT id FROM build
WHERE ended_at < :ended_before OR :builds NOT NULL AND (started_at, id) < (
    SELECT started_at, id FROM build WHERE has_work
    ORDER BY started_at DESC, id DESC LIMIT 1 OFFSET coalesce(:builds - 1, 0));

-- name: by_share
-- Keeps the newest builds that hold :share of the calls.
INSERT INTO doomed (id)
SELECT id FROM (
    SELECT id, started_at, sum(calls) OVER (ORDER BY started_at DESC, id DESC) AS newer, sum(calls) OVER () AS total
    FROM (SELECT id, started_at, 1 + (SELECT count(*) FROM call WHERE build_id = build.id) AS calls FROM build))
WHERE newer > :share * total AND started_at < (SELECT max(started_at) FROM build WHERE has_work);

-- name: all_but_one
INSERT INTO doomed (id) SELECT id FROM build WHERE id != :id

-- name: pruned_builds
SELECT build_id FROM pruned WHERE build_id NOT IN (SELECT id FROM build)

-- name: listed
INSERT INTO doomed (id) SELECT id FROM build WHERE id IN (SELECT value FROM json_each(:ids))

-- name: doomed_builds
SELECT id, leader, ended_at AS last_record_at,
       (SELECT count(*) FROM run WHERE build_id = build.id) AS runs,
       (SELECT count(*) FROM run WHERE build_id = build.id AND run.ended_at IS NULL) AS open_runs
FROM build WHERE id IN doomed AND leader NOT NULL

-- name: spare
INSERT OR IGNORE INTO spared (id) VALUES (:id);
DELETE FROM doomed WHERE id = :id;

-- name: delete_commits
-- A commit serves while a search for a baseline could pass it. Each build records at most some
-- hundreds of its ancestors, so those further than that from every build go. The search goes by
-- generations, each of which is one list of ids.
WITH RECURSIVE generation (depth, ids) AS (
    SELECT 0, (SELECT json_group_array(id) FROM (SELECT git_commit AS id FROM build UNION SELECT git_merge_base FROM build))
    UNION ALL
    SELECT depth + 1, (
        SELECT json_group_array(DISTINCT parent.value)
        FROM json_each(ids) child CROSS JOIN git_commit ON git_commit.id = child.value
        CROSS JOIN json_each(replace(json_array(parents), ' ', '","')) parent
        WHERE parent.value NOT IN (SELECT git_commit FROM build WHERE git_commit NOT NULL))
    FROM generation WHERE ids != '[]' AND depth < 1000)
DELETE FROM git_commit WHERE id NOT IN (SELECT value FROM generation, json_each(ids) WHERE value NOT NULL);

-- name: live_outputs
SELECT count(*) FROM target WHERE file_exists(output)

-- name: delete_doomed
INSERT INTO deleted (id, label, started_at, calls, git_commit, git_branch)
SELECT id, label, started_at, (SELECT count(*) FROM call WHERE build_id = build.id), git_commit, git_branch
FROM build WHERE id IN doomed;
DELETE FROM step WHERE call_id IN (SELECT id FROM call WHERE build_id IN doomed);
DELETE FROM unit WHERE call_id IN (SELECT id FROM call WHERE build_id IN doomed);
DELETE FROM call WHERE build_id IN doomed;
DELETE FROM timing WHERE build_id IN doomed;
DELETE FROM run WHERE build_id IN doomed;
DELETE FROM build WHERE id IN doomed;
INSERT OR IGNORE INTO pruned (build_id) SELECT id FROM doomed;
-- A lost record may be all that is known of its build.
DELETE FROM problem
WHERE build_id IN doomed OR call_id < coalesce((SELECT min(id) FROM call), call_id + 1)
                            AND coalesce(build_id, '') NOT IN (SELECT id FROM build);

DELETE FROM target WHERE NOT EXISTS (SELECT 1 FROM unit WHERE target_id = target.id);
DELETE FROM flag WHERE set_id NOT IN (SELECT flag_set FROM call WHERE flag_set NOT NULL);
DELETE FROM component WHERE set_id NOT IN (SELECT component_set FROM call WHERE component_set NOT NULL);
DELETE FROM clue WHERE set_id NOT IN (SELECT clue_set FROM call WHERE clue_set NOT NULL);
DELETE FROM input WHERE set_id NOT IN (SELECT input_set FROM call WHERE input_set NOT NULL);
DELETE FROM header_list WHERE id NOT IN (SELECT header_set FROM unit WHERE header_set NOT NULL);
DELETE FROM header_part WHERE id NOT IN (SELECT shape FROM header_list UNION SELECT own FROM header_list);
DELETE FROM header WHERE id NOT IN (
    SELECT header.id FROM (SELECT DISTINCT value FROM header_part, json_each(ranges))
    CROSS JOIN header ON header.id BETWEEN json_extract(value, '$[0]') AND json_extract(value, '$[1]'));
DELETE FROM kernel WHERE set_id NOT IN (SELECT kernel_set FROM unit WHERE kernel_set NOT NULL);
DELETE FROM size WHERE set_id NOT IN (SELECT size_set FROM unit WHERE size_set NOT NULL);
DELETE FROM function WHERE set_id NOT IN (SELECT function_set FROM unit WHERE function_set NOT NULL);
DELETE FROM string WHERE id NOT IN (
    SELECT id FROM (
        SELECT compiler_id AS id FROM call UNION SELECT cwd_id FROM call UNION SELECT argv_id FROM call
        UNION SELECT environment_id FROM call UNION SELECT host_id FROM call UNION SELECT ci_id FROM call
        UNION SELECT path_id FROM input UNION SELECT path_id FROM header UNION SELECT name_id FROM kernel
        UNION SELECT files_id FROM build UNION SELECT name_id FROM function
        UNION SELECT tracked_id FROM build UNION SELECT missing_id FROM build)
    WHERE id NOT NULL);
