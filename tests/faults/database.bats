#!/usr/bin/env bats
# Whatever is wrong with the database, the compile is plain nvcc's and the record waits.
load ../helper

teardown() {
    [ -z "${holder:-}" ] || kill "$holder" 2>/dev/null || true
}

@test "a locked database costs no record" {
    T gcc -c c.c
    python3 -c 'import sqlite3, sys, time
db = sqlite3.connect(sys.argv[1]); db.execute("BEGIN IMMEDIATE"); open("../locked", "w"); time.sleep(100)' "$NVCC_TRACE_DB" 3>&- &
    holder=$!
    wait_for test -e ../locked
    as_plain -c k.cu
    is "$(json '.files | length' report)" 2
    cp -r "$NVCC_TRACE_DB.spool" ../again
    kill $holder
    is "$(sql 'SELECT count(*) FROM calls')" 2
    [ ! -e "$NVCC_TRACE_DB.spool" ]

    before=$(sqlite3 "$NVCC_TRACE_DB" .dump)
    mv ../again "$NVCC_TRACE_DB.spool"
    T report
    is "$(sqlite3 "$NVCC_TRACE_DB" .dump)" "$before"
}

@test "a corrupt database is left alone, named by reports, and its records wait for a new one" {
    yes garbage | head -c 9000 | tee ../garbage >"$NVCC_TRACE_DB"
    as_plain -c k.cu
    run -2 nvcc-trace report
    has "$output" "$NVCC_TRACE_DB" "not a database" "move it away" "1 record set aside"
    has "$(json .database.error doctor)" "not a database"
    cmp ../garbage "$NVCC_TRACE_DB"
    rm "$NVCC_TRACE_DB"
    is "$(json '(.files[] | file)' report)" k.cu
    has "$(json '.problems[].message' report)" "not a database"
}

@test "a database that is damaged in the middle does not reach the compile" {
    T gcc -c c.c
    yes garbage | head -c 60000 | dd of="$NVCC_TRACE_DB" bs=4096 seek=2 conv=notrunc status=none
    as_plain -c c.c
    run -2 nvcc-trace report
    has "$output" malformed
}

@test "a sound record keeps waiting while one table of the database is damaged" {
    T gcc -c c.c
    page=$(sqlite3 "$NVCC_TRACE_DB" "SELECT rootpage - 1 FROM sqlite_master WHERE name = 'step'")
    yes garbage | head -c 4096 | dd of="$NVCC_TRACE_DB" bs=4096 seek="$page" conv=notrunc status=none
    T gcc -c c.c -o later.o
    run -2 nvcc-trace report
    has "$output" malformed "merge --salvage" "1 record set aside"
    rm "$NVCC_TRACE_DB"
    is "$(sql 'SELECT output FROM units')" "$PWD/later.o"
}

@test "a newer format and another program's database are never written to" {
    T gcc -c c.c
    sqlite3 "$NVCC_TRACE_DB" 'PRAGMA user_version = 99'
    sqlite3 ../other.db 'CREATE TABLE mine (a)'
    before=$(cat "$NVCC_TRACE_DB" ../other.db | cksum)
    as_plain -c c.c
    NVCC_TRACE_DB=$BOX/other.db as_plain -c c.c
    run -2 nvcc-trace report
    has "$output" "format 99, from a newer nvcc-trace"
    run -2 nvcc-trace report --db ../other.db
    has "$output" "another program's"
    is "$(cat "$NVCC_TRACE_DB" ../other.db | cksum)" "$before"
}

@test "a folder or a pipe in the database's place does not stop the compile" {
    mkfifo ../pipe
    NVCC_TRACE_DB=$BOX/pipe as_plain -c c.c
    NVCC_TRACE_DB=$BOX/home as_plain -c c.c
    run -2 nvcc-trace report --db ../pipe
    has "$output" "not a regular file"
}

@test "256 writers at once, on a new database, lose no record" {
    use_stand_in
    mkfifo ../gate
    exec 8<>../gate
    writers=()
    for i in $(seq 256); do
        STAND_IN_DOES='echo >>../ready; read -r go <&8' nvcc-trace -c k.cu -o "$i.o" >/dev/null 2>&1 3>&- &
        writers+=($!)
    done
    wait_for sh -c '[ "$(wc -l <../ready)" = 256 ]'
    seq 256 >&8
    wait "${writers[@]}"
    is "$(sql 'SELECT count(DISTINCT output) FROM calls; PRAGMA integrity_check')" "256 ok"
    is "$(json '.problems | length' report)" 0
    scratch_is_gone
}

@test "1,000 kills at random moments leave a sound database and no half record" {
    "$TOOLS/random-kills.py" 1000 nvcc-trace gcc -c c.c
    T gcc -c c.c
    is "$(sql 'PRAGMA integrity_check')" ok
    is "$(sql 'SELECT count(*) BETWEEN 20 AND 980 FROM calls WHERE exit_status = 0')" 1
    is "$(sql "SELECT count(*) FROM call WHERE build_id NOT IN (SELECT id FROM build) OR argv_id NOT IN (SELECT id FROM string)
               OR (SELECT count(*) FROM unit WHERE call_id = id) != 1 OR NOT interrupted AND (SELECT count(*) FROM step WHERE call_id = id) != 2")" 0
    is "$(sql 'SELECT count(*) FROM step WHERE call_id NOT IN (SELECT id FROM call)')" 0
}
