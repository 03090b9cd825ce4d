-- name: insert_build
INSERT OR IGNORE INTO build
VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15);
UPDATE build
SET started_at = min(started_at, ?4), ended_at = max(ended_at, ?5), has_work = max(has_work, ?6),
    exit_status = coalesce(?7, exit_status), argv = coalesce(argv, ?8), jobs = coalesce(jobs, ?9),
    -- `run`, which alone knows the exit status, also knows best where the build started.
    root = CASE WHEN git_commit IS NULL AND coalesce(?11, ?7) IS NOT NULL THEN ?10 ELSE root END,
    git_commit = coalesce(git_commit, ?11), git_branch = coalesce(git_branch, ?12)
WHERE id = ?1;

-- name: insert_string
INSERT OR IGNORE INTO string VALUES (?1, ?2)

-- name: insert_call
INSERT INTO call
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?,
        ?, ?, ?, ?, ?, ?, ?, ?)

-- name: insert_target
INSERT OR IGNORE INTO target VALUES (?1, ?2, ?3)

-- name: insert_unit
INSERT INTO unit VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)

-- name: insert_step
INSERT INTO step VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)

-- name: insert_flag
INSERT OR IGNORE INTO flag VALUES (?, ?, ?, ?, ?)

-- name: insert_component
INSERT OR IGNORE INTO component VALUES (?, ?, ?, ?, ?, ?)

-- name: insert_input
INSERT OR IGNORE INTO input VALUES (?, ?, ?, ?, ?, ?)

-- name: insert_header
INSERT OR IGNORE INTO header VALUES (?, ?, ?, ?, ?)

-- name: insert_kernel
INSERT OR IGNORE INTO kernel VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)

-- name: insert_version
INSERT OR IGNORE INTO program_version VALUES (?1, ?2)

-- name: insert_problem
INSERT OR IGNORE INTO problem VALUES (?1, ?2, ?3, ?4)
