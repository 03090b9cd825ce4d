#!/usr/bin/env bats
# The oldest SQLite that is supported, and the one before it.
load ../helper

# Usage: on_sqlite VERSION COMMAND...
on_sqlite() {
    LD_LIBRARY_PATH=$TOOLKITS/sqlite-$1/lib "${@:2}"
}

@test "the oldest SQLite records, and its reports are those of this machine's" {
    has "$(on_sqlite 3.30.1 ldd "$ROOT/build/nvcc-trace")" sqlite-3.30.1/lib/libsqlite3
    on_sqlite 3.30.1 T run --label one -- nvcc -O2 varied.cu m.cu -o app
    on_sqlite 3.30.1 T run --label two -- nvcc -G varied.cu m.cu -o app
    echo '{budgets: {registers: 8}, flags: {forbidden: -G}, architectures: sm_90}' >.nvcc-trace.yaml
    local line words
    for line in builds report 'report --by dir' 'report --by phase' 'report --by arch' 'report --kernels' \
        'report --headers' 'show varied.cu' 'explain varied.cu' 'diff one two' 'check --fail-on never --baseline one' \
        'report --trend' 'export --format markdown' 'export --format trace' 'export --format otlp'; do
        read -ra words <<<"$line"
        run -0 on_sqlite 3.30.1 T "${words[@]}"
        is "$output" "$(T "${words[@]}")"
    done
    on_sqlite 3.30.1 T export --output all.db
    on_sqlite 3.30.1 T merge --db merged.db all.db
    on_sqlite 3.30.1 T prune --db merged.db --max-builds 1
    is "$(sqlite3 all.db 'SELECT count(*) FROM builds') $(sqlite3 merged.db 'SELECT label FROM builds')" "2 two"
}

# Tables that a statement needs are missing here, but SQLite reads its grammar first.
# A word that starts with $ is filled in by the program.
@test "every statement is in the grammar of the oldest SQLite" {
    refusals() {
        cat "$@" | sed '/^-- name: /s/.*/;/' | "$TOOLKITS/sqlite-3.30.1/bin/sqlite3" 2>&1 |
            grep -E 'syntax error|unrecognized token' | grep -v 'near "[$]' || true
    }
    has "$(refusals <<<'DELETE FROM t RETURNING 1;')" "syntax error"
    for file in "$ROOT"/schema.sql "$ROOT"/src/*/*.sql; do
        is "$file $(refusals "$file")" "$file "
    done
}

@test "with an older SQLite calls are still recorded, and reports say what they need" {
    on_sqlite 3.28.0 as_plain -c k.cu
    run -2 on_sqlite 3.28.0 T report
    has "$output" "SQLite 3.30.0 or newer" "this is 3.28.0" portable
    has "$(T report)" k.cu
}
