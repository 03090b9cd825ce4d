#!/usr/bin/env bats
# No record is lost to another's id, to `prune` or to a user's limits, and what cannot be kept is
# said to be lost.
load ../helper

teardown() {
    [ -z "${builder:-}" ] || kill "$builder" 2>/dev/null || true
    [ -z "${volume:-}" ] || rm -rf "$volume"
}

# Usage: twin OUTPUT. Every such call reads the same time, and has the same pid.
twin() {
    unshare -rpf --mount-proc true 2>/dev/null || skip "this machine allows no PID namespace"
    FAKETIME_DONT_FAKE_MONOTONIC=1 unshare -rpf --mount-proc faketime -f '2026-01-01 00:00:00' nvcc-trace gcc -c c.c -o "$1"
}

dump() {
    sqlite3 "$1" .dump | grep -v '^INSERT INTO home' | sort
}

@test "five calls with one clock reading and pid are all kept, also by way of a spool" {
    for n in 1 2 3 4 5; do twin $n.o; done
    is "$(sql 'SELECT count(*), count(DISTINCT output), count(DISTINCT started_at) FROM calls')" "5|5|1"
    mv "$NVCC_TRACE_DB" ../aside.db
    echo 'not a database' >"$NVCC_TRACE_DB"
    for n in 1 2 3 4 5; do twin $n.o; done
    mv ../aside.db "$NVCC_TRACE_DB"
    is "$(sql 'SELECT count(*) FROM calls; SELECT count(*) FROM units; SELECT count(*) FROM phases')" "10 10 20"
}

@test "different calls with one id in three databases are all kept, in any order of merging" {
    for job in a b c; do
        NVCC_TRACE_DB=$job.db T gcc -c c.c -o $job.o
        sqlite3 $job.db 'UPDATE call SET id = 1 << 60; UPDATE unit SET call_id = 1 << 60; UPDATE step SET call_id = 1 << 60'
    done
    T merge a.db b.db c.db
    is "$(sql 'SELECT count(*), count(DISTINCT id) FROM calls')" "3|3"
    for job in a b c; do
        query="SELECT phase, phases.wall_s FROM phases JOIN calls ON id = call_id WHERE output GLOB '*/$job.o' ORDER BY 1"
        is "$(sqlite3 "$NVCC_TRACE_DB" "$query")" "$(sqlite3 $job.db "$query")"
    done
    T merge --db cb.db c.db b.db
    T merge --db cba.db a.db cb.db
    is "$(dump cba.db)" "$(dump "$NVCC_TRACE_DB")"
    T export --output masked.db
    is "$(json '[.inputs[].new_calls] | add' merge a.db cb.db cba.db masked.db)" 0
}

# Usage: prune_during COMMAND... The command builds with the Makefile, which pauses in the middle.
prune_during() {
    mkfifo gate
    printf 'all:\n\t$(CC) -c c.c -o early.o\n\ttouch paused; read go <gate\n\t$(CC) -c c.c -o late.o\n' >Makefile
    T run --quiet --label ended -- gcc -c c.c
    "$@" 3>&- &
    builder=$!
    wait_for test -e paused
    T run --quiet --label newest -- gcc -c c.c
    has "$(T prune --max-builds 1)" ended "Kept 1 build that may still be running"
    T prune --max-size 1kB
    echo go >gate
    wait $builder
    is "$(sql "SELECT count(DISTINCT build_id), count(*) FROM calls JOIN headers ON call_id = id
               WHERE output NOT GLOB '*/c.o' AND header GLOB '*/stdc-predef.h'")" "1|2"
    is "$(json .summary.builds_left prune --max-builds 1)" 1
}

@test "prune leaves a build whole that still runs" {
    prune_during nvcc-trace make CC=gcc
}

@test "prune leaves a build whole that still runs, where only its calls are traced" {
    prune_during make CC='nvcc-trace gcc'
}

@test "prune takes a build whose run was killed" {
    run -137 nvcc-trace run --label killed -- sh -c 'gcc -c c.c; kill -KILL $PPID'
    T run --quiet --label newest -- gcc -c c.c
    T prune --max-builds 1
    is "$(sql 'SELECT label FROM builds')" newest
}

@test "with few descriptors, the first call on a new database is as plain" {
    # The limit counts from 0, so the descriptors of bats must go.
    cat >../limited <<'END'
#!/bin/bash
for fd in {3..20}; do exec {fd}>&-; done
ulimit -n "$1" && exec "${@:2}"
END
    chmod +x ../limited
    # The nvcc on PATH may be a script, whose shell needs more descriptors than these.
    PATH=$(real_nvcc_folder):$PATH
    for limit in 8 9 10 11 12; do
        for compiler in gcc nvcc; do
            rm -rf "$NVCC_TRACE_DB"*
            "$TOOLS/compare.py" "../limited $limit $compiler" "../limited $limit nvcc-trace $compiler" -c c.c
            is "$limit $compiler $(sql 'SELECT count(*) FROM calls')" "$limit $compiler 1"
        done
    done
}

@test "a first call under umask 177, not as root, is recorded and so are later ones" {
    volume=$(mktemp -d /tmp/volume-XXXXXX)
    cp "$ROOT"/build/{nvcc-trace,*.so} c.c "$volume"
    cd "$volume"
    mkdir home tmp
    local user=()
    if [ "$(id -u)" = 0 ]; then
        chown -R 54321:54321 .
        user=(setpriv --reuid 54321 --regid 54321 --clear-groups)
    fi
    as_user() {
        "${user[@]}" env -i PATH=/usr/bin:/bin HOME="$volume/home" TMPDIR="$volume/tmp" sh -c "$1" 2>&1
    }
    is "$(as_user 'umask 177 && ./nvcc-trace gcc -c c.c -o first.o && gcc -c c.c -o plain.o')" ""
    is "$(stat -c %a first.o)" "$(stat -c %a plain.o)"
    is "$(as_user 'umask 022 && ./nvcc-trace gcc -c c.c -o later.o')" ""
    is "$(cd home/.local/state/nvcc-trace && echo *)" "key trace.db"
    is "$(sqlite3 home/.local/state/nvcc-trace/trace.db "SELECT count(*) FROM phases WHERE phase = 'cc1';
          SELECT count(*) FROM problem" | xargs)" "2 0"
}

# The first record that waits for a broken database is made as large as the limit.
fill_spool() {
    echo 'not a database' >"$NVCC_TRACE_DB"
    T gcc -c c.c -o kept.o
    truncate -s 256M "$NVCC_TRACE_DB".spool/*.db
}

@test "a spool that nobody can take in stops growing, and the loss is reported afterwards" {
    fill_spool
    as_plain -c c.c
    T run --quiet -- sh -c 'gcc -c c.c -o 1.o && gcc -c c.c -o 2.o'
    is "$(find "$NVCC_TRACE_DB.spool" "$TMPDIR" -type f -size +0 | wc -l)" 1
    rm "$NVCC_TRACE_DB"
    is "$(sql 'SELECT output FROM calls')" "$PWD/kept.o"
    has "$(json '.problems[].message' report)" "records were lost: too many were already waiting"
    [ ! -e "$NVCC_TRACE_DB.spool" ]
}

@test "doctor says that the spool is full" {
    fill_spool
    has "$(T doctor | xargs -d '\n' | tr -s ' ')" "$NVCC_TRACE_DB.spool" "new records are being dropped"
}

@test "a compiler that once gave no version is asked again later" {
    mkdir broken && echo garbage >broken/specs
    LIBRARY_PATH=$PWD/broken FAKETIME_DONT_FAKE_MONOTONIC=1 run ! faketime -f -2h nvcc-trace gcc -c c.c
    T gcc -c c.c
    is "$(sql 'SELECT host_compiler FROM calls ORDER BY id')" "NULL gcc $(gcc -dumpfullversion)"
}
