-- name: merge
BEGIN IMMEDIATE;
INSERT INTO main.build SELECT * FROM other.build WHERE true
ON CONFLICT (id) DO UPDATE
SET started_at = min(started_at, excluded.started_at), ended_at = max(ended_at, excluded.ended_at),
    has_work = max(has_work, excluded.has_work),
    exit_status = coalesce(max(exit_status, excluded.exit_status), exit_status, excluded.exit_status),
    argv = coalesce(argv, excluded.argv), jobs = coalesce(jobs, excluded.jobs),
    root = CASE WHEN git_commit IS NULL AND excluded.git_commit IS NOT NULL
                THEN excluded.root ELSE root END,
    git_commit = coalesce(git_commit, excluded.git_commit),
    git_branch = coalesce(git_branch, excluded.git_branch);
INSERT OR IGNORE INTO main.string SELECT * FROM other.string;
INSERT OR IGNORE INTO main.call SELECT * FROM other.call;
INSERT OR IGNORE INTO main.target SELECT * FROM other.target;
INSERT OR IGNORE INTO main.unit SELECT * FROM other.unit;
INSERT OR IGNORE INTO main.step SELECT * FROM other.step;
INSERT OR IGNORE INTO main.flag SELECT * FROM other.flag;
INSERT OR IGNORE INTO main.component SELECT * FROM other.component;
INSERT OR IGNORE INTO main.input SELECT * FROM other.input;
INSERT OR IGNORE INTO main.header SELECT * FROM other.header;
INSERT OR IGNORE INTO main.kernel SELECT * FROM other.kernel;
INSERT OR IGNORE INTO main.program_version SELECT * FROM other.program_version;
INSERT OR IGNORE INTO main.problem SELECT * FROM other.problem;
INSERT OR IGNORE INTO main.timing SELECT * FROM other.timing;
COMMIT;
