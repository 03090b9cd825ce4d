#!/usr/bin/env bats
# Databases and spools that an earlier release really wrote. Each released format has a link to this
# file, whose name tells which release to build.
load ../helper

FORMAT=$(basename "$BATS_TEST_FILENAME" | tr -cd 0-9)

setup_file() {
    enter "$BATS_FILE_TMPDIR"
    export OLD
    # A skip is not allowed here, so each test finds that there is no old release.
    OLD=$("$TOOLS/build-release" "$FORMAT" -O0) || return $(($? != 3))
    echo 'int broken(' >broken.c
    "$OLD" run --quiet --label whole -- sh -c 'nvcc -arch=sm_80 -DTOKEN=x -c hungry.cu && gcc -c c.c &&
        ar rcs libc2.a c.o && nvcc -shared -Xcompiler -fPIC -arch=sm_80 k.cu libc2.a -o lib.so'
    GITHUB_RUN_ID=7 GITHUB_JOB=x "$OLD" run --quiet --label broken -- gcc -c broken.c 2>/dev/null || true
    "$OLD" run --quiet --label stopped -- sh -c 'gcc -c c.c; exit 130' || true
    NVCC_TRACE_BUILD=unwatched "$OLD" gcc -O2 -c c.c
    sqlite3 "$NVCC_TRACE_DB" "INSERT INTO timing SELECT id, 'sum', 'own', 0, 1, 1, 0.5, 2, 'GB/s', 'H100', '580', 1, 2 FROM build"
    "$TOOLS/populate.py" ../made-up.db 3000 --files 1000 --format "$FORMAT"
    "$OLD" merge --db ../large.db ../made-up.db "$NVCC_TRACE_DB"
    # The release of format 2 gave builds their series when it first read them.
    "$OLD" builds
    "$OLD" builds --db ../large.db
    released_rows "$NVCC_TRACE_DB" >../small.rows
    released_rows ../large.db >../large.rows
}

setup() {
    enter "$BATS_TEST_TMPDIR"
    [ -n "$OLD" ] || skip "the git history here lacks the release of format $FORMAT; try git fetch --unshallow"
    SMALL=$BATS_FILE_TMPDIR/trace.db LARGE=$BATS_FILE_TMPDIR/large.db
}

format_of() {
    sqlite3 "$1" 'PRAGMA user_version'
}

# Prints every row of every view of the old format, in the columns that it had then.
released_rows() {
    sqlite3 -init "$ROOT/tests/data/format-$FORMAT.sql" :memory: "
        SELECT printf('SELECT %Q, %s FROM %s;', v.name, group_concat(c.name), v.name)
        FROM sqlite_master v, pragma_table_info(v.name) c WHERE v.type = 'view' AND v.name != 'lasting_failure' AND c.name != 'series'
        GROUP BY v.name" | grep ^SELECT | sqlite3 -bail -quote "$1" | sort
}

schema() {
    sqlite3 "$1" "SELECT m.name, iif(m.type = 'table', NULL, m.sql), c.* FROM sqlite_master m
                  LEFT JOIN pragma_table_info(m.name) c ORDER BY m.name, cid"
}

@test "every row of every view is the same after the upgrade, in the schema of a new file" {
    has "$(cut -d, -f1 "$BATS_FILE_TMPDIR/small.rows" | uniq)" builds calls units phases kernels flags timings
    cp "$SMALL" "$NVCC_TRACE_DB"
    T builds
    is "$(format_of "$NVCC_TRACE_DB")" 3
    released_rows "$NVCC_TRACE_DB" | cmp - "$BATS_FILE_TMPDIR/small.rows"
    NVCC_TRACE_DB=$BOX/new.db T gcc -c c.c
    is "$(schema "$NVCC_TRACE_DB")" "$(schema ../new.db)"
    is "$(sql 'SELECT label, outcome FROM builds ORDER BY started_at')" \
        "whole|succeeded broken|failed stopped|interrupted unwatched|unknown"
    is "$(sql "SELECT count(*) FROM headers WHERE source GLOB '*/hungry.cu' AND header GLOB '*/cuda_runtime.h'")" 1
}

@test "a user's own tables and views outlive the upgrade" {
    cp "$SMALL" "$NVCC_TRACE_DB"
    sqlite3 "$NVCC_TRACE_DB" "CREATE TABLE notes AS SELECT 'mine' AS note; CREATE VIEW named AS SELECT label FROM builds"
    is "$(sql 'SELECT note FROM notes; SELECT count(*) FROM named; PRAGMA user_version')" "mine 4 3"
}

@test "a call upgrades a small file, and old and new records of a file meet" {
    cd "$BATS_FILE_TMPDIR/work"
    cp "$SMALL" "$NVCC_TRACE_DB"
    T gcc -O2 -c c.c
    is "$(format_of "$NVCC_TRACE_DB")" 3
    is "$(sql "SELECT count(DISTINCT target_id), count(DISTINCT flag_set), count(DISTINCT argv_id), count(DISTINCT format)
               FROM unit JOIN call ON id = call_id WHERE host_opt = '2'")" "1|1|1|$((3 - FORMAT))"
    is "$(json '.history | length' show c.c)" 4
}

@test "a call leaves the upgrade of a large file to the next report, and loses nothing" {
    cp "$LARGE" "$NVCC_TRACE_DB"
    as_plain -c c.c
    T run --quiet --label new -- gcc -c c.c
    cmp "$LARGE" "$NVCC_TRACE_DB"
    is "$(sql "SELECT count(*) FROM calls WHERE cwd GLOB '$BOX/*'; SELECT exit_status FROM builds WHERE label = 'new'")" "2 0"
    is "$(sql 'SELECT count(*) FROM problem')" 0
    is "$(released_rows "$NVCC_TRACE_DB" | comm -13 - "$BATS_FILE_TMPDIR/large.rows" | wc -l)" 0
}

@test "old spools are taken in" {
    echo 'not a database' >"$NVCC_TRACE_DB"
    "$OLD" run --quiet --label spooled -- sh -c 'gcc -c c.c && nvcc -c k.cu'
    rm "$NVCC_TRACE_DB"
    cp -r "$NVCC_TRACE_DB.spool" ../old.db.spool
    "$OLD" builds --db ../old.db
    is "$(sql 'SELECT count(*) FROM calls; SELECT outcome FROM builds')" "2 succeeded"
    is "$(released_rows "$NVCC_TRACE_DB")" "$(released_rows ../old.db)"
    [ ! -e "$NVCC_TRACE_DB.spool" ]
}

@test "both releases name a build, a kernel's code and a spool's folder alike" {
    # A file in the place of the spool beside the database sends records to the temporary folder.
    echo 'not a database' | tee "$NVCC_TRACE_DB" >"$NVCC_TRACE_DB.spool"
    NVCC_TRACE_BUILD=shared "$OLD" -c k.cu
    rm "$NVCC_TRACE_DB" "$NVCC_TRACE_DB.spool"
    NVCC_TRACE_BUILD=shared T -c k.cu
    is "$(sql 'SELECT count(*) FROM builds; SELECT count(*), count(DISTINCT code_hash) FROM kernels')" "1 2|1"
}

@test "a kill at any moment of the upgrade loses nothing" {
    cp "$LARGE" whole.db
    # A limit on file size kills at a chosen byte of the log, or of the file as the log moves into it.
    T builds --db whole.db
    size=$(($(stat -c %s whole.db) / 1024))
    formats=()
    for moment in 1% 10% 25% 40% 55% 70% 80% 90% 99% 0.02 0.05 0.1 0.15 0.2 0.3 0.5 60; do
        rm -f trace.db*
        cp "$LARGE" trace.db
        if [[ $moment == *% ]]; then
            run -153 bash -c "ulimit -c 0 -f $((size * ${moment%\%} / 100)); nvcc-trace builds --db trace.db; exit"
        else
            run timeout -s KILL "$moment" nvcc-trace builds --db trace.db
        fi
        formats+=("$(format_of trace.db)")
        released_rows trace.db | cmp - "$BATS_FILE_TMPDIR/large.rows"
    done
    has "${formats[*]}" "$FORMAT" 3
    T builds --db trace.db
    is "$(sqlite3 trace.db 'PRAGMA user_version; PRAGMA integrity_check' | xargs)" "3 ok"
}

@test "a full disk leaves the old format whole, and it is still read" {
    mkdir ../disk
    unshare -rm mount -t tmpfs none ../disk 2>/dev/null || skip "this machine allows no mount namespace"
    export NVCC_TRACE_DB=$BOX/disk/trace.db
    for room in 0 10000 $((FORMAT == 1 ? 5000000 : 30000)); do
        unshare -rm bash -ec "mount -t tmpfs -o size=$(($(stat -c %s "$LARGE") + room)) none ../disk
            cp '$LARGE' ../disk/trace.db
            nvcc-trace builds --format json >builds.json
            cmp '$LARGE' ../disk/trace.db
            cp ../disk/trace.db* ."
        is "$(format_of trace.db) $(jq '.builds | length' builds.json)" "$FORMAT 7"
        rm trace.db*
    done
}

@test "the old and the new release writing at once lose nothing" {
    cp "$SMALL" "$NVCC_TRACE_DB"
    writers=()
    for writer in 1 2 3 4; do
        for i in $(seq 15); do
            program=$OLD
            ((writer > 2 || i <= 3)) || program=nvcc-trace
            "$program" gcc -c c.c -o "$writer-$i.o"
        done 3>&- &
        writers+=($!)
    done
    wait "${writers[@]}"
    is "$(sql "SELECT count(*), count(DISTINCT output) FROM calls WHERE cwd = '$PWD'; PRAGMA integrity_check")" "60|60 ok"
    is "$(released_rows "$NVCC_TRACE_DB" | comm -13 - "$BATS_FILE_TMPDIR/small.rows")" ""
}

@test "many calls that find the old format at once upgrade it once" {
    cp "$SMALL" "$NVCC_TRACE_DB"
    seq 16 | xargs -P 16 -I{} nvcc-trace gcc -c c.c -o {}.o
    is "$(sql "SELECT count(*) FROM calls WHERE cwd = '$PWD'; SELECT count(*) FROM problem")" "16 0"
}

@test "an input of merge in the old format is read and left as it is" {
    mkdir inputs
    cp "$SMALL" inputs/old.db
    T merge inputs/old.db inputs/old.db
    cmp "$SMALL" inputs/old.db
    is "$(ls inputs)" old.db
    released_rows "$NVCC_TRACE_DB" | cmp - "$BATS_FILE_TMPDIR/small.rows"
}

@test "a side of a comparison in the old format is read and left as it is" {
    mkdir operands
    cp "$SMALL" operands/old.db
    T run --quiet -- gcc -c c.c
    T diff operands/old.db "$NVCC_TRACE_DB"
    T diff operands/old.db operands/old.db
    T check --baseline operands/old.db --fail-on never
    T export --format markdown --baseline operands/old.db
    cmp "$SMALL" operands/old.db
    is "$(ls operands)" old.db
}

@test "merging a file of the old format with its own upgrade adds nothing" {
    cp "$SMALL" "$NVCC_TRACE_DB"
    T builds
    before=$(sqlite3 "$NVCC_TRACE_DB" .dump)
    T merge "$SMALL"
    is "$(sqlite3 "$NVCC_TRACE_DB" .dump)" "$before"
    cp "$SMALL" altered.db
    sqlite3 altered.db 'DROP TABLE step'
    run -2 nvcc-trace merge altered.db
    has "$output" "its tables were altered"
}

@test "a read-only file of the old format is read and left as it is" {
    mkdir ../disk
    cp "$SMALL" ../disk/trace.db
    unshare -rm mount --bind -r ../disk ../disk 2>/dev/null || skip "this machine allows no mount namespace"
    unshare -rm sh -ec 'mount --bind -r ../disk ../disk; export NVCC_TRACE_DB=../disk/trace.db
        nvcc-trace run --quiet --label new -- gcc -c c.c; nvcc-trace builds --format json' >builds.json
    is "$(jq -r '.builds[].label' builds.json | xargs)" "new unwatched stopped broken whole"
    cmp "$SMALL" ../disk/trace.db
}
