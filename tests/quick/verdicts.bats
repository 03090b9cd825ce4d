#!/usr/bin/env bats
# A verdict needs evidence: this project's own current records, of a whole build, in a sound file.
load ../helper

@test "a project without a record is not judged by another's" {
    mkdir a b && cp c.c a && cp c.c b
    (cd a && T run --quiet -- gcc -c c.c)
    cd b
    for format in text json csv markdown github sarif; do
        run -1 nvcc-trace check --format $format
        has "$output" nothing-recorded
    done
    run -1 nvcc-trace check --db "$NVCC_TRACE_DB"
    for format in html markdown; do
        run -2 nvcc-trace export --format $format
        has "$output" "nothing was recorded"
    done
    run -0 nvcc-trace check --build last
}

@test "another checkout or folder of the same repository is the same project" {
    mkdir a b a/docs && cp c.c a
    git -C a init -q && git -C a remote add origin https://me:hunter2@Example.com/team/sim.git
    git -C b init -q && git -C b remote add origin git@example.com:team/sim
    (cd a && T run --quiet -- gcc -c c.c)
    (cd a/docs && is "$(json .summary.result check)" passed)
    (cd b && is "$(json .summary.result check)" passed)
    run -1 grep -a hunter2 "$NVCC_TRACE_DB"
    git -C b remote set-url origin git@example.com:team/other
    (cd b && is "$(findings)" nothing-recorded:error)
}

@test "an output that was built again untraced puts its record out of date, and a stripped one does not" {
    T -O2 -c k.cu
    strip -g k.o
    is "$(findings)" ""
    nvcc -O2 -G -c k.cu
    run -1 nvcc-trace check
    has "$output" "error[stale-record]: the record of 1 file is out of date"
    has "$(T export --format markdown)" stale-record
    has "$(T export --format html)" stale-record
    T -O2 -G -c k.cu
    nvcc -O2 -c k.cu
    is "$(findings)" stale-record:error
}

five_files() {
    for name in a b c d e; do echo "int $name;" >$name.c; done
    printf 'all: a.o b.o c.o d.o e.o\nb.o: b.c\n\t$(CC) -c $(WAIT) b.c\n' >Makefile
    mkfifo never.h
}

# Usage: kill_at_b COMMAND... The compile of b.c waits for a header that never comes.
kill_at_b() {
    setsid "$@" -sB WAIT='-include never.h' &
    wait_for pgrep -s $! -f 'cc1 .*never.h'
    kill -KILL -- -$!
    wait $! || true
}

said_first() {
    run -1 nvcc-trace check
    has "${lines[0]}" "Check failed"
    has "${lines[*]:0:4}" "did not finish: it was killed" "b.c (in cc1)"
    has "$(T report | head -n 1)" "did not finish"
    has "$(T export --format markdown | sed -n 2p)" "did not finish"
    has "$(T export --format html)" "Did not finish"
    is "$(json .summary.verdict diff)" failed
}

@test "a build that was killed under run is said first not to have finished" {
    five_files
    T run --quiet -- make -s
    kill_at_b nvcc-trace make
    said_first
    T run --quiet -- make -s
    run -0 nvcc-trace check
}

@test "so is one that was killed under CC=nvcc-trace" {
    five_files
    make -s CC='nvcc-trace gcc'
    kill_at_b make CC='nvcc-trace gcc'
    said_first
}

@test "a check that is part of the build does not wait for the build's end" {
    run -0 nvcc-trace run -- sh -c 'gcc -c c.c && nvcc-trace check'
    has "$output" "Check passed"
}

@test "a waived failure is called so in text and in JSON" {
    run ! nvcc-trace run -- sh -c 'gcc -c c.c && false'
    has "$(T check --fail-on never)" "Check waived"
    is "$(json .summary.result check --fail-on never)" waived
}

# Makes torn.db as cp does during a write: its first pages are older than the rest.
torn_copy() {
    local number
    for number in {1..40}; do
        printf '#include <stdio.h>\nint f%s;\n' "$number" >"f$number.c"
        T gcc -DN="$number" -c "f$number.c"
        [ "$number" != 25 ] || cp "$NVCC_TRACE_DB" early.db
    done
    cp "$NVCC_TRACE_DB" torn.db
    dd if=early.db of=torn.db bs=4096 count=12 conv=notrunc status=none
    [ "$(sqlite3 torn.db 'PRAGMA integrity_check' 2>&1)" != ok ]
}

@test "a copy that was taken during a build gives no answer, and what it holds can be saved" {
    torn_copy
    before=$(cksum torn.db)
    for command in check report diff 'export --format markdown' 'export --format jsonl' 'prune --max-builds 1'; do
        # shellcheck disable=SC2086
        run -2 nvcc-trace $command --db torn.db
        has "$output" "it is damaged" "merge --salvage"
    done
    has "$(T doctor --db torn.db)" "it is damaged" "merge --salvage"
    run -2 nvcc-trace merge --db saved.db torn.db
    run -0 nvcc-trace merge --salvage --db saved.db torn.db
    is "$(cksum torn.db) $(sqlite3 saved.db 'PRAGMA integrity_check')" "$before ok"
    # Each call that was saved is as it was recorded.
    T export --db saved.db --format jsonl | jq -c 'del(.build)' | sort >saved
    T export --format jsonl | jq -c 'del(.build)' | sort >all
    is "$(comm -23 saved all)" ""
    (($(wc -l <saved) >= 38))
}

@test "damage to a database where it lies is found before a verdict" {
    T gcc -c c.c
    dd if=/dev/zero of="$NVCC_TRACE_DB" bs=4096 count=1 conv=notrunc status=none \
        seek="$(sqlite3 "$NVCC_TRACE_DB" "SELECT rootpage - 1 FROM sqlite_master WHERE name = 'timing'")"
    run -2 nvcc-trace check
    has "$output" "it is damaged"
}

@test "an export onto a history keeps its builds, but for those that were pruned" {
    for label in one two; do NVCC_TRACE_DB=$PWD/history.db T run --quiet --label $label -- gcc -c c.c; done
    T run --quiet --label three -- gcc -c c.c
    T export --format sqlite --output history.db
    is "$(json '.builds[].label' builds --db history.db)" "three two one"
    T merge history.db
    T prune --max-builds 2
    T export --output history.db
    is "$(json '.builds[].label' builds --db history.db)" "three two"

    sqlite3 other.db 'CREATE TABLE mine (x)'
    before=$(cksum history.db other.db)
    run -2 nvcc-trace export --format html --output history.db
    run -2 nvcc-trace export --output other.db
    is "$(cksum history.db other.db)" "$before"
}

@test "a job that checks out other code than its branch's is not recorded as that branch" {
    git init -q -b main
    commit() { git -c user.name=test -c user.email=test@example.invalid commit -q --allow-empty -m "$1"; }
    commit base
    GITHUB_SHA=$(git rev-parse HEAD)
    export GITHUB_SHA GITHUB_RUN_ID=1 GITHUB_REF=refs/heads/main GITHUB_REF_NAME=main GITHUB_EVENT_NAME=issue_comment
    T run --quiet -- gcc -c c.c
    commit request
    T run --quiet -- gcc -c c.c
    git checkout -q --detach
    T run --quiet -- gcc -c c.c
    is "$(sql 'SELECT git_branch FROM builds ORDER BY started_at')" "main NULL NULL"
}

@test "a relative NVCC_TRACE_DB is one file, whichever folders the build enters" {
    mkdir sub && cp c.c sub && printf 'all:\n\t$(MAKE) -C sub c.o\n' >Makefile
    NVCC_TRACE_DB=here.db make -s CC='nvcc-trace gcc'
    is "$(find . -name here.db)" ./here.db
}

@test "--format, COLUMNS and the spool's leftovers are not passed over" {
    is "$(json .written.path config --init)" "$PWD/.nvcc-trace.yaml"
    cp c.c a-source-whose-name-is-far-too-long-for-so-narrow-a-page.c
    T gcc -c a-source*.c
    (($(COLUMNS=60 T report | grep -v "$PWD" | wc -L) <= 60 && $(T report | grep -v "$PWD" | wc -L) > 60))
    mkdir "$NVCC_TRACE_DB.spool"
    touch "$NVCC_TRACE_DB.spool/1-abc-1.part" && touch -d '2 hours ago' "$NVCC_TRACE_DB.spool/2-abc-2.part"
    T builds
    is "$(ls "$NVCC_TRACE_DB.spool")" 1-abc-1.part
}
