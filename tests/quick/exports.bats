#!/usr/bin/env bats
# What all exports share. Their real consumers are in tests/dashboards and tests/page.
load ../helper

FORMATS="html markdown trace otlp benchmark openmetrics sqlite jsonl csv"

@test "no export holds a secret, unless asked, and the database keeps it" {
    for secret in hunter1 hunter2; do
        NVCC_APPEND_FLAGS="-DDB_PASSWORD=$secret" BUILD_NUMBER=1 BUILD_URL=https://me:$secret@ci.test/1 \
            T run --quiet -- env GH_TOKEN=$secret nvcc -DAPI_TOKEN=$secret -D "SIGNING_KEY=a$secret" -Xcompiler -DSECRET=$secret -DTILE=32 -c c.c
    done
    for format in $FORMATS "csv --table flags" "jsonl --table builds"; do
        # shellcheck disable=SC2086
        T export --format $format >out
        [ -s out ]
        ! grep -a hunter out || fail "in $format"
    done
    has "$(T export --format jsonl)" '"-DAPI_TOKEN=***' '"-DTILE=32"'
    has "$(T export --format jsonl --no-mask)" '"-DAPI_TOKEN=hunter2"'
    has "$(sql 'SELECT argv FROM calls')" hunter2
}

@test "the SQLite export is one whole file, whose keys are those of the masked texts" {
    T run --quiet --label one -- nvcc -DAPI_TOKEN=hunter1 -c c.c
    T run --quiet --label two -- nvcc -DAPI_TOKEN=hunter2 -c c.c
    mkdir out
    T export --output out/all.db
    is "$(ls -A out) $(stat -c %a out/all.db)" "all.db 600"
    is "$(T export --db out/all.db --format jsonl)" "$(T export --format jsonl)"
    is "$(sqlite3 out/all.db "ATTACH '$NVCC_TRACE_DB' AS own; SELECT count(*) FROM call JOIN own.call AS real USING (id)
        WHERE call.argv_id != real.argv_id AND call.flag_set != real.flag_set")" 2
    T export --format sqlite --build one | cat >one.db
    is "$(json '.builds[].label' builds --db one.db)" one
    run -0 nvcc-trace diff one.db two --format json
    lacks "$output" hunter
}

@test "no CSV cell starts a formula" {
    for label in '=1+1' '+1' '-1' '@x' $'\t=1' ' =1' $'a,"b"\n=c'; do
        T run --quiet --label="$label" -- gcc -c c.c
    done
    T export --format csv --table builds | python3 -c '
import csv, sys
labels = [row["label"] for row in csv.DictReader(sys.stdin)]
assert len(labels) == 7 and "a,\"b\"\n=c" in labels and all(label[0] in "a\x27" for label in labels), labels'
}

@test "a summary fits a GitHub comment, however many rows are asked for" {
    "$TOOLS/populate.py" "$NVCC_TRACE_DB" 2000 --files 1000
    T export --format markdown --slowest 1000 >summary.md
    (($(wc -c <summary.md) < 65536 && $(wc -l <summary.md) > 200))
    has "$(cat summary.md)" "Against build" "(run-0)" "</details>"
}

@test "a file is replaced whole or not at all, and never the database" {
    T gcc -c c.c
    mkdir out && echo old >out/a.prom && ln out/a.prom reader
    T export --output out/a.prom
    is "$(cat reader) $(tail -n 1 out/a.prom) $(ls -A out)" "old # EOF a.prom"
    before=$(cat out/a.prom)
    run ! bash -c 'ulimit -f 1; nvcc-trace export --format html --output out/a.prom'
    is "$(cat out/a.prom) $(ls -A out)" "$before a.prom"
    run -2 nvcc-trace export --format sqlite --output "$NVCC_TRACE_DB"
    run -2 nvcc-trace export --format csv --output no/such/folder.csv
    run -2 nvcc-trace export --format csv --output /dev/full
}

@test "wrong use of export names the cause" {
    run -2 nvcc-trace export --format html
    has "$output" "nothing was recorded"
    run -2 nvcc-trace export
    has "$output" "--format" openmetrics
    run -2 nvcc-trace export --format htlm
    has "$output" "did you mean 'html'"
    run -2 nvcc-trace export --format trace --table calls
    has "$output" "jsonl and csv"
}

@test "spans join the job's trace; a malformed TRACEPARENT starts a new one" {
    root() {
        T export --format otlp | jq -r '.resourceSpans[0].scopeSpans[0].spans[0] | "\(.traceId) \(.parentSpanId)"'
    }
    parent=00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01
    TRACEPARENT=${parent/0af/xyz} T run --quiet -- gcc -c c.c
    [[ $(root) =~ ^[0-9a-f]{32}\ null$ ]]
    is "$(TRACEPARENT=$parent root)" "0af7651916cd43dd8448eb211c80319c b7ad6b7169203331"
    TRACEPARENT=$parent T run --quiet -- gcc -c c.c
    is "$(root)" "0af7651916cd43dd8448eb211c80319c b7ad6b7169203331"
}

@test "a failed build is called so, and masking raises no finding" {
    echo 'flags: {required: [-DAPI_TOKEN=hunter2]}' >.nvcc-trace.yaml
    run -1 nvcc-trace run -- sh -c 'nvcc -O2 -DAPI_TOKEN=hunter2 -c k.cu; exit 1'
    has "$(T export --format markdown)" "The build failed" "Its check has 1 error**"
    is "$(T export --format benchmark | jq -c 'map([.name, .value])')" '[["unfinished builds",1]]'
}

@test "an option that a format would ignore is refused" {
    T -c c.c
    run -2 nvcc-trace export --format html --slowest 3 --output page.html
    has "$output" "--slowest goes with markdown"
    [ ! -e page.html ]
    run -2 nvcc-trace export --format benchmark --project x
    has "$output" --project
}
