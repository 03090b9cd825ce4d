-- The database of nvcc-trace. The views at the end are public and only ever gain columns; the
-- tables are private. Times are seconds, sizes are bytes, and what was not seen is NULL.
--
-- Every key is the same in every database: it is either a hash of the row's contents or a call's
-- id. Merging two databases therefore only adds rows, unless two calls have one id. Only the rows
-- of `header` have numbers of their own.

PRAGMA application_id = 1314280530; -- "NVTR"
PRAGMA user_version = 3;

CREATE TABLE build (
    id TEXT PRIMARY KEY,
    label TEXT,
    host TEXT,
    started_at REAL NOT NULL,
    ended_at REAL NOT NULL,
    has_work INTEGER NOT NULL, -- 0 while it holds only queries and configure-time tests
    exit_status INTEGER,       -- known under `run`
    argv TEXT,                 -- of `run` or the build tool, as JSON
    jobs INTEGER,              -- -j, where that was given
    root TEXT,                 -- the top of the git checkout, else the build's folder
    git_commit TEXT,
    git_branch TEXT,
    ci TEXT,                   -- the variables that name a CI job, as JSON
    cores INTEGER,
    memory_bytes INTEGER,
    series_name TEXT,          -- from NVCC_TRACE_SERIES
    leader TEXT,               -- the process whose end is the build's end
    pull_request TEXT,         -- its number, where CI builds one; '' if that is not known
    git_base_branch TEXT,      -- the branch that this one is meant for
    git_merge_base TEXT,       -- with that branch
    tracked_id INTEGER,        -- the sources that git held, as paths in the project, one to a line
    missing_id INTEGER,        -- the same, for recorded sources that were no longer on disk
    folder TEXT,               -- where the command of `run` worked
    series TEXT,               -- the name that release 0.2.0 gave it
    target_sum INTEGER,        -- equal in builds that made the same targets; NULL after a failure
    project TEXT,              -- the repository's name, or else the folder of the sources
    output_folder TEXT,        -- from the root; src/store/series.h says how it is found
    folder_evidence INTEGER,   -- what that rests on; NULL while a merge has yet to find it again
    files_id INTEGER,          -- if it failed, the digest and path of each of the project's files
    seal INTEGER               -- as a call's, for argv
) WITHOUT ROWID;

-- The builds that `prune` deleted, so that an export onto an older copy does not bring them back.
CREATE TABLE pruned (
    build_id TEXT PRIMARY KEY
) WITHOUT ROWID;

-- The file in which this database was last known to be sound; src/store/damage.h says why.
CREATE TABLE home (
    file INTEGER PRIMARY KEY
);

-- One `nvcc-trace run` in a build. It has no end while it goes on, or if it was killed.
CREATE TABLE run (
    build_id TEXT NOT NULL,
    id INTEGER NOT NULL,
    started_at REAL NOT NULL,
    ended_at REAL,
    exit_status INTEGER,
    interrupted INTEGER NOT NULL,
    PRIMARY KEY (build_id, id)
) WITHOUT ROWID;

-- The history of git around the recorded builds. A shallow clone could not tell it later.
CREATE TABLE git_commit (
    id TEXT PRIMARY KEY,
    parents TEXT NOT NULL -- separated by spaces, the first parent first
) WITHOUT ROWID;

-- Long text that repeats. Columns named *_id without a table of their own point here.
CREATE TABLE string (
    id INTEGER PRIMARY KEY,
    text TEXT NOT NULL
);

CREATE TABLE call (
    id INTEGER PRIMARY KEY, -- milliseconds since 2020, then 22 bits from the process and machine
    build_id TEXT NOT NULL,
    kind TEXT NOT NULL,
    driver TEXT NOT NULL,   -- nvcc, clang (for CUDA), ptxas (alone), host, linker, archiver, nvrtc, nvjitlink or driver-jit
    compiler_id INTEGER,
    toolkit_version TEXT,
    cwd_id INTEGER,
    argv_id INTEGER,
    environment_id INTEGER, -- a fixed list of variables, as JSON
    flag_set INTEGER,
    component_set INTEGER,
    input_set INTEGER,
    exit_status INTEGER NOT NULL,
    started_at REAL NOT NULL,
    wall_s REAL NOT NULL,
    cpu_s REAL,
    peak_rss_bytes INTEGER,
    waited_s REAL NOT NULL, -- before the compiler started; not part of wall_s
    cache TEXT,             -- hit, miss or unknown, where a compiler cache was in the call
    intermediates TEXT,     -- how they were read: keep, or link (linked as nvcc deleted them)
    configuration TEXT,     -- CMake's, such as Release
    device_debug INTEGER,
    lineinfo INTEGER,
    host_debug INTEGER,
    host_opt TEXT,
    ptxas_opt TEXT,
    maxrregcount INTEGER,
    fast_math INTEGER,
    fast_compile TEXT,
    relocatable INTEGER,
    ndebug INTEGER,
    archs TEXT,
    load REAL,              -- this and the rest: the machine as the call started
    available_bytes INTEGER,
    cpu_pressure REAL,      -- percent of ten seconds in which some task waited
    memory_pressure REAL,
    host_id INTEGER,        -- with ci_id, which of a build's machines and jobs made the call
    ci_id INTEGER,
    interrupted INTEGER NOT NULL DEFAULT 0, -- it failed because a signal asked it to stop
    format INTEGER NOT NULL DEFAULT 1,      -- 1 if its digests are of format 1's hash, and else 2
    first_id INTEGER,       -- its id as recorded, if a merge found that on another call too
    clue_set INTEGER,
    seal INTEGER            -- shows its maker that the call is theirs; see src/store/seal.h
);
CREATE INDEX call_that_moved ON call (first_id) WHERE first_id IS NOT NULL;
CREATE INDEX call_by_build ON call (build_id);
CREATE INDEX call_that_failed ON call (build_id) WHERE exit_status != 0;

-- A source and the file that it is built into. A link is a target without a source.
CREATE TABLE target (
    id INTEGER PRIMARY KEY,
    source TEXT,
    output TEXT,
    project_source TEXT, -- these two are from the project's root, so all checkouts agree on them
    project_output TEXT
);
CREATE INDEX target_by_source ON target (source);
CREATE INDEX target_by_output ON target (output);
CREATE INDEX target_in_project ON target (project_source);

-- One call's work on one target.
CREATE TABLE unit (
    call_id INTEGER NOT NULL,
    n INTEGER NOT NULL,
    target_id INTEGER NOT NULL,
    outcome TEXT NOT NULL, -- measured, failed, cached, unseen (a cache hid the work) or unranked
    language TEXT,
    wall_s REAL,
    cpu_s REAL,
    peak_rss_bytes INTEGER,
    source_digest INTEGER,
    output_bytes INTEGER,
    output_digest INTEGER, -- finds the unit that made a link's input; format 1 hashed only its ends
    host_code_bytes INTEGER,
    has_device_code INTEGER,
    header_set INTEGER,
    kernel_set INTEGER,
    text_digest INTEGER,   -- of the source and the project's headers
    input_digest INTEGER,  -- of those, the flags and the tools
    headers_are_partial INTEGER, -- the list lacks the system's headers, as under -MMD
    size_set INTEGER,
    function_set INTEGER,
    work_digest INTEGER,   -- of the preprocessed text, the flags that act after it, and the tools
    launch_code_bytes INTEGER, -- of the host code: what launches kernels, and Thrust's and CUB's functions
    PRIMARY KEY (call_id, n)
) WITHOUT ROWID;
-- Call ids grow with time, so this leads straight to a target's newest record.
CREATE INDEX unit_by_target ON unit (target_id, outcome, call_id);
CREATE INDEX unit_by_output ON unit (output_digest) WHERE output_digest IS NOT NULL;

CREATE TABLE step (
    call_id INTEGER NOT NULL,
    n INTEGER NOT NULL,
    unit INTEGER,
    phase TEXT NOT NULL,
    program TEXT,
    arch TEXT,
    offset_s REAL NOT NULL, -- from the call's start
    wall_s REAL NOT NULL,
    cpu_s REAL,
    peak_rss_bytes INTEGER,
    exit_status INTEGER,
    output_bytes INTEGER,
    front_end_s REAL, -- of cicc, until its C++ front end was done
    PRIMARY KEY (call_id, n)
) WITHOUT ROWID;

-- The next seven hold sets, each stored once under the hash of its rows.

CREATE TABLE flag (
    set_id INTEGER NOT NULL,
    n INTEGER NOT NULL,
    spelling TEXT NOT NULL,
    origin TEXT NOT NULL, -- "command line", a variable, an options file or nvcc.profile
    effect TEXT,          -- the column of `call` that it bears on
    PRIMARY KEY (set_id, n)
) WITHOUT ROWID;
-- Few sets have flags from elsewhere, and every report asks for them.
CREATE INDEX flag_from_elsewhere ON flag (origin) WHERE origin != 'command line';
CREATE INDEX flag_of_abi ON flag (spelling) WHERE spelling GLOB '*_GLIBCXX_*';

CREATE TABLE component (
    set_id INTEGER NOT NULL,
    n INTEGER NOT NULL,
    role TEXT NOT NULL, -- nvcc, host, cicc, ptxas, nvlink, headers or cudart
    path TEXT NOT NULL,
    version TEXT,
    origin TEXT,        -- the option or variable that chose it, where not the toolkit itself
    PRIMARY KEY (set_id, n)
) WITHOUT ROWID;

-- What a call found out that may explain a failure, its own or a later one. src/store/clue.h names
-- the kinds.
CREATE TABLE clue (
    set_id INTEGER NOT NULL,
    n INTEGER NOT NULL,
    kind TEXT NOT NULL,
    subject TEXT NOT NULL,
    detail TEXT,
    bytes INTEGER,
    PRIMARY KEY (set_id, n)
) WITHOUT ROWID;

-- What a link read. A static library has a row for each member.
CREATE TABLE input (
    set_id INTEGER NOT NULL,
    n INTEGER NOT NULL,
    path_id INTEGER NOT NULL,
    member TEXT,
    output_digest INTEGER,
    has_device_code INTEGER,
    bytes INTEGER,
    PRIMARY KEY (set_id, n)
) WITHOUT ROWID;

-- What an output is made of. The rows of a set add up to the output's size.
-- src/binary/contents.h names the kinds.
CREATE TABLE size (
    set_id INTEGER NOT NULL,
    n INTEGER NOT NULL,
    arch TEXT,
    kind TEXT NOT NULL,
    shipped_bytes INTEGER NOT NULL,
    unpacked_bytes INTEGER,
    PRIMARY KEY (set_id, n)
) WITHOUT ROWID;

-- The PTX of each kernel and device function, and the machine code of each device function.
CREATE TABLE function (
    set_id INTEGER NOT NULL,
    n INTEGER NOT NULL,
    name_id INTEGER NOT NULL,
    arch TEXT,
    is_kernel INTEGER NOT NULL,
    is_in_callers INTEGER NOT NULL, -- the bytes are of copies inside its callers, which count them too
    bytes INTEGER NOT NULL,
    digest INTEGER,
    PRIMARY KEY (set_id, n)
) WITHOUT ROWID;

CREATE TABLE kernel (
    set_id INTEGER NOT NULL,
    n INTEGER NOT NULL,
    name_id INTEGER NOT NULL,
    arch TEXT,
    registers INTEGER,
    register_limit INTEGER,
    max_threads INTEGER, -- from __launch_bounds__
    stack_bytes INTEGER,
    spill_store_bytes INTEGER,
    spill_load_bytes INTEGER,
    shared_bytes INTEGER,
    constant_bytes INTEGER,
    code_bytes INTEGER,
    code_hash INTEGER,
    PRIMARY KEY (set_id, n)
) WITHOUT ROWID;
-- Few kernels spill under a limit, and every report asks for them.
CREATE INDEX kernel_at_limit ON kernel (name_id)
WHERE register_limit NOT NULL AND (spill_store_bytes > 0 OR stack_bytes > 0);

-- The headers that a unit read; src/store/headers.h explains these three.
CREATE TABLE header_list (
    id INTEGER PRIMARY KEY, -- a unit's header_set
    shape INTEGER NOT NULL, -- these two are parts
    own INTEGER NOT NULL
);

CREATE TABLE header_part (
    id INTEGER PRIMARY KEY,
    ranges TEXT NOT NULL -- of the ids of `header`, as JSON [[first, last]]
);

CREATE TABLE header (
    id INTEGER PRIMARY KEY,
    path_id INTEGER NOT NULL,
    includer_id INTEGER, -- the path of the file that brought it first; 1 for the source
    bytes INTEGER,       -- of its own preprocessed text
    digest INTEGER       -- of its contents; NULL for the source and the system's headers
);
CREATE INDEX header_by_path ON header (path_id, digest);

-- Saves asking a program for its version on every call.
CREATE TABLE program_version (
    identity INTEGER PRIMARY KEY, -- of the program's path, size and time of change
    version TEXT NOT NULL
);

-- What could not be recorded. The call itself may be missing.
CREATE TABLE problem (
    call_id INTEGER NOT NULL,
    code TEXT NOT NULL,
    build_id TEXT,
    message TEXT NOT NULL,
    PRIMARY KEY (call_id, code)
) WITHOUT ROWID;

-- One run of a reference kernel by `validate`. A build is one toolkit with one variant of the flags.
CREATE TABLE timing (
    build_id TEXT NOT NULL,
    workload TEXT NOT NULL, -- the program
    name TEXT NOT NULL,     -- what it measured
    round INTEGER NOT NULL,
    started_at REAL NOT NULL,
    passed INTEGER NOT NULL, -- its result was right
    time_s REAL,
    rate REAL,
    rate_unit TEXT,
    gpu TEXT,
    driver TEXT,
    sm_mhz INTEGER,
    memory_mhz INTEGER,
    PRIMARY KEY (build_id, workload, name, round)
) WITHOUT ROWID;

-- The calls that failed, and whose target their build did not make afterwards.
CREATE VIEW lasting_failure AS
SELECT build_id, call.id AS call_id, n, interrupted
FROM call CROSS JOIN unit ON call_id = call.id
WHERE call.exit_status != 0 AND +outcome = 'failed' AND NOT EXISTS (
    SELECT 1 FROM unit later CROSS JOIN call retry ON retry.id = later.call_id
    WHERE later.target_id = unit.target_id AND later.outcome IN ('measured', 'failed', 'cached', 'unseen')
      AND later.call_id > call.id AND +retry.build_id = call.build_id);

-- Each build with its CI job, and with what tells the unnamed series of its project apart. Jenkins
-- names a job of several branches after each branch.
CREATE VIEW placed_build AS
SELECT *, coalesce(', job ' || CASE
           WHEN ci_system = 'jenkins' AND instr(ci_job, '/') AND (pull_request NOT NULL
                OR ci_job = job_folder || replace(git_branch, '/', '%2F'))
           THEN rtrim(job_folder, '/') ELSE ci_job END, '')
       || CASE output_folder WHEN '' THEN '' ELSE ', in ' || output_folder END AS series_key
FROM (SELECT *, rtrim(ci_job, replace(ci_job, '/', '')) AS job_folder
FROM (SELECT *,
       CASE ci_system
           WHEN 'github' THEN json_extract(ci, '$.GITHUB_JOB')
           WHEN 'gitlab' THEN json_extract(ci, '$.CI_JOB_NAME')
           WHEN 'buildkite' THEN coalesce(json_extract(ci, '$.BUILDKITE_LABEL'), json_extract(ci, '$.BUILDKITE_JOB_ID'))
           WHEN 'jenkins' THEN json_extract(ci, '$.JOB_NAME') END AS ci_job
FROM (SELECT *, CASE WHEN json_extract(ci, '$.GITHUB_RUN_ID') NOT NULL THEN 'github'
                     WHEN coalesce(json_extract(ci, '$.CI_JOB_ID'), json_extract(ci, '$.CI_PIPELINE_ID')) NOT NULL THEN 'gitlab'
                     WHEN json_extract(ci, '$.BUILDKITE_BUILD_ID') NOT NULL THEN 'buildkite'
                     WHEN json_extract(ci, '$.BUILD_NUMBER') NOT NULL THEN 'jenkins' END AS ci_system
      FROM build)));

CREATE VIEW builds AS
SELECT id, label, started_at, ended_at - started_at AS wall_s, host, git_commit, git_branch,
       exit_status, jobs, root, cores, memory_bytes, ci_system, ci_job,
       CASE ci_system
           WHEN 'github' THEN json_extract(ci, '$.GITHUB_RUN_ID')
           WHEN 'gitlab' THEN json_extract(ci, '$.CI_PIPELINE_ID')
           WHEN 'buildkite' THEN json_extract(ci, '$.BUILDKITE_BUILD_ID')
           WHEN 'jenkins' THEN json_extract(ci, '$.BUILD_NUMBER') END AS ci_run,
       CASE ci_system
           WHEN 'github' THEN json_extract(ci, '$.GITHUB_SERVER_URL') || '/' || json_extract(ci, '$.GITHUB_REPOSITORY')
                              || '/actions/runs/' || json_extract(ci, '$.GITHUB_RUN_ID')
           WHEN 'gitlab' THEN json_extract(ci, '$.CI_JOB_URL')
           WHEN 'buildkite' THEN json_extract(ci, '$.BUILDKITE_BUILD_URL')
           WHEN 'jenkins' THEN json_extract(ci, '$.BUILD_URL') END AS ci_url,
       CASE WHEN EXISTS (SELECT 1 FROM run WHERE build_id = b.id AND interrupted)
              OR EXISTS (SELECT 1 FROM lasting_failure WHERE build_id = b.id AND interrupted) THEN 'interrupted'
            WHEN EXISTS (SELECT 1 FROM run WHERE build_id = b.id AND run.exit_status != 0)
              OR EXISTS (SELECT 1 FROM lasting_failure WHERE build_id = b.id) THEN 'failed'
            WHEN (SELECT min(run.ended_at NOT NULL) FROM run WHERE build_id = b.id) THEN 'succeeded'
            ELSE 'unknown' END AS outcome,
       coalesce(series_name, series, coalesce(project, root) || series_key) AS series
FROM placed_build AS b;

CREATE VIEW calls AS
SELECT id, build_id, kind,
       (SELECT text FROM string WHERE id = compiler_id) AS compiler,
       toolkit_version,
       (SELECT text FROM string WHERE id = cwd_id) AS cwd,
       (SELECT CASE count(source) WHEN 1 THEN max(source) END
        FROM unit JOIN target ON target.id = target_id WHERE call_id = call.id) AS source,
       (SELECT CASE count(DISTINCT output) WHEN 1 THEN max(output) END
        FROM unit JOIN target ON target.id = target_id WHERE call_id = call.id) AS output,
       (SELECT text FROM string WHERE id = argv_id) AS argv,
       exit_status, started_at, wall_s, cpu_s, peak_rss_bytes, device_debug, lineinfo, host_debug,
       host_opt, ptxas_opt, maxrregcount, fast_math, archs, driver, cache,
       (SELECT version FROM component WHERE set_id = component_set AND role = 'host')
           AS host_compiler,
       load, available_bytes, waited_s, (SELECT text FROM string WHERE id = host_id) AS host,
       (SELECT subject FROM clue WHERE set_id = clue_set AND clue.kind = 'error') AS error
FROM call;

CREATE VIEW units AS
SELECT call_id, source, output, wall_s, cpu_s, peak_rss_bytes, outcome
FROM unit JOIN target ON target.id = target_id
WHERE source IS NOT NULL AND outcome != 'unranked';

CREATE VIEW phases AS
SELECT step.call_id, phase, arch, source, call.started_at + offset_s AS started_at, step.wall_s,
       step.cpu_s, step.peak_rss_bytes, step.exit_status, program, step.output_bytes, front_end_s
FROM step JOIN call ON call.id = step.call_id
LEFT JOIN unit ON unit.call_id = step.call_id AND unit.n = step.unit
LEFT JOIN target ON target.id = target_id;

CREATE VIEW kernels AS
SELECT call_id, source, arch, text AS name, registers, stack_bytes, shared_bytes, code_bytes,
       spill_store_bytes, spill_load_bytes, constant_bytes, printf('%016x', code_hash) AS code_hash
FROM unit JOIN target ON target.id = target_id
JOIN kernel ON set_id = kernel_set JOIN string ON string.id = name_id;

CREATE VIEW flags AS
SELECT call.id AS call_id, spelling AS flag, origin
FROM call JOIN flag ON set_id = flag_set;

CREATE VIEW headers AS
SELECT call_id, source, text AS header
FROM unit JOIN target ON target.id = target_id
JOIN header_list ON header_list.id = header_set JOIN header_part ON header_part.id = shape
CROSS JOIN json_each(ranges) AS span
CROSS JOIN header ON header.id BETWEEN json_extract(span.value, '$[0]') AND json_extract(span.value, '$[1]')
CROSS JOIN string ON string.id = path_id;

CREATE VIEW timings AS
SELECT build_id, workload, name, round, started_at, passed, time_s, rate, rate_unit, gpu, driver,
       sm_mhz, memory_mhz
FROM timing;
