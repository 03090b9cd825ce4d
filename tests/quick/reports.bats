#!/usr/bin/env bats
# report, builds and show. Most tests read one shared build.
load ../helper

setup_file() {
    enter "$BATS_FILE_TMPDIR"
    mkdir src
    mv slow.cu varied.cu src
    mv k.cu "it's ü 1.cu"
    nvcc-trace run --label first -- sh -c "nvcc -O2 -arch=sm_80 -c src/slow.cu && nvcc -O2 -arch=sm_90 -c src/varied.cu &&
        nvcc -O3 -maxrregcount=77 -arch=sm_80 -c it*.cu && gcc -O2 -c c.c"
}

shared() {
    cd "$BATS_FILE_TMPDIR/work" || return
    NVCC_TRACE_DB=$BATS_FILE_TMPDIR/trace.db
}

@test "report leads with the answer, ranks by time and fits 100 columns" {
    shared
    run -0 nvcc-trace report
    [[ ${lines[0]} =~ ^4\ files,\ .*\ of\ compile\ time,\ CUDA\ [0-9.]+:\ (cicc|ptxas)\ [0-9]+% ]]
    has "${lines[2]}" src/slow.cu "-O2 sm_80"
    has "$output" maxrregcount=77 Covers
    lacks "$output" $'\033'
    [ "$(wc -L <<<"$output")" -le 100 ]
    is "$(json '.files[].source' report)" "$(sql 'SELECT source FROM units ORDER BY wall_s DESC')"
    is "$(json '.summary.wall_s * 100 | round' report)" "$(sql 'SELECT CAST(round(sum(wall_s) * 100) AS INT) FROM units')"
}

@test "--slowest, --sort and a path choose the rows" {
    shared
    is "$(json '(.files[] | file)' report --slowest 1)" src/slow.cu
    is "$(json '(.files[] | file)' report --sort cc1 --slowest=1)" c.c
    is "$(json '.files[].source' report --sort memory)" "$(sql 'SELECT source FROM units ORDER BY peak_rss_bytes DESC, source')"
    is "$(json '.files[].source' report --sort CPU)" "$(sql 'SELECT source FROM units ORDER BY cpu_s DESC')"
    is "$(json '(.files[] | file)' report src/)" "src/slow.cu src/varied.cu"
    is "$(json '(.files[] | file)' report 'v*.cu' c.c)" "src/varied.cu c.c"
    run -2 T report nowhere
    has "$output" "nowhere matches no file"
}

@test "a path that matches nothing is an error, even beside one that matches" {
    shared
    for command in report check "report --trend"; do
        read -ra words <<<"$command"
        run -2 nvcc-trace "${words[@]}" c.c typo.cu
        has "$output" typo.cu
        lacks "$output" "c.c"
        run -0 nvcc-trace "${words[@]}" c.c src/slow.cu
    done
}

@test "--by groups the same seconds" {
    shared
    total=$(sql 'SELECT CAST(round(sum(wall_s) * 10) AS INT) FROM phases')
    is "$(json '[.phases[].wall_s] | add * 10 | round' report --by phase)" "$total"
    is "$(json '[.archs[].wall_s] | add * 10 | round' report --by arch)" "$total"
    is "$(json '[.archs[].arch] | sort[]' report --by arch)" "all compute_80 compute_90 sm_80 sm_90"
    is "$(json '.dirs[] | .dir, .sources' report --by dir)" "$PWD/src 2 $PWD 2"
}

@test "an odd name is whole in every format" {
    shared
    for format in text json csv markdown; do
        has "$(T report --format $format)" "it's ü 1.cu"
    done
    has "$(T show "it's ü 1.cu")" "it's ü 1.cu -> it's ü 1.o"
}

@test "hostile names stay text in every format" {
    name=$'=a|b,"c"<i>*\033[31m\n\xff.c'
    cp c.c "./$name"
    T gcc -c "./$name" -o odd.o
    has "$(T report)" '\x1b[31m\x0a\xff.c'
    has "$(T report --format markdown)" '=a\|b,"c"&lt;i&gt;\*'
    is "$(T report --format json | jq '.files[0].source | split("/")[-1]')" '"=a|b,\"c\"<i>*\u001b[31m\n�.c"'
    T report --format csv | python3 -c '
import csv, io, sys
rows = list(csv.DictReader(io.TextIOWrapper(sys.stdin.buffer, errors="replace", newline="")))
assert [row["source"].split("/")[-1] for row in rows] == ["=a|b,\"c\"<i>*\x1b[31m\n\ufffd.c"], rows'
}

@test "show gives steps, flags and history, by source, output or base name" {
    shared
    has "$(T show src/slow.cu)" "cicc" compute_80 "####" "From the command line: -O2 -arch=sm_80" history
    is "$(json '.steps[].phase' show slow.o)" "$(sql "SELECT phase FROM phases WHERE source LIKE '%slow.cu'")"
    is "$(json '.call.source' show varied.cu)" "$PWD/src/varied.cu"
    run -2 nvcc-trace show slwo.cu
    has "$output" "did you mean 'slow.cu'"
}

@test "report --kernels has short names, and groups a template's instantiations" {
    shared
    is "$(json '.templates[] | select(.arch == "sm_90") | .name, .instances' report --kernels --sort shared)" "grid::reverse<...> 2 calls 1"
    is "$(json '.kernels[0] | .name, .shared_bytes, .max_threads' report --kernels --sort shared)" "grid::reverse<1024> 32768 1024"
    has "$(T report --kernels --each)" "reverse<64>" "churn<8>"
}

@test "the same file compiled three times is one row, the newest, with three in its history" {
    for level in 0 1 2; do T gcc -O$level -c c.c; done
    is "$(json '.files[].host_opt' report)" 2
    is "$(json '.history[].host_opt' show c.c)" "2 1 0"
}

@test "the default scope is the tree as it stands" {
    cp c.c d.c
    cp c.c gone.c
    T run -- gcc -c c.c d.c gone.c
    T run -- gcc -O1 -c d.c
    rm gone.c
    is "$(json '[.files[] | file + .host_opt] | sort[]' report)" "c.c0 d.c1"
    is "$(json '(.files[] | file)' report --build last)" d.c
    is "$(json '.files | length' report --build last~1)" 3
    cd "$HOME"
    has "$(json .summary.covers report)" "the last one"
}

@test "an output that was made again from another source has one row" {
    cp c.c d.c
    T gcc -c c.c -o x.o
    T gcc -c d.c -o x.o
    is "$(json '(.files[] | file)' report)" d.c
}

@test "a failure does not replace a measured time" {
    T gcc -c c.c
    before=$(json '.files[].wall_s' report)
    echo broken >>c.c
    run -1 nvcc-trace gcc -c c.c
    is "$(json '.files[] | .wall_s, .state, .failed_phase' report)" "$before failed cc1"
}

@test "a source built into two trees shows which is which" {
    mkdir -p debug/obj release/obj
    T gcc -g -c c.c -o debug/obj/c.o
    T gcc -O2 -c c.c -o release/obj/c.o
    has "$(T report)" "c.c [debug]" "c.c [release]"
    has "$(T show c.c)" "release/obj/c.o" "Also built into debug/obj/c.o"
}

@test "builds lists the newest first, and a label picks its newest build" {
    T run --label night -- gcc -O1 -c c.c
    T run --label night -- gcc -O2 -c c.c
    T run --label day -- gcc -O3 -c c.c
    T run -- gcc --version
    is "$(json '.builds[].label' builds)" "day night night"
    is "$(json '.files[].host_opt' report --build night)" 2
    is "$(json '.files[].host_opt' report --build "$(json '.builds[2].id' builds)")" 1
    run -2 nvcc-trace report --build nihgt
    has "$output" "did you mean 'night'"
    run -2 nvcc-trace report --build last~3
    has "$output" "holds 3 builds"
}

@test "an empty database says how to record a build, and is not created by reading" {
    has "$(T report)" "nvcc-trace make"
    has "$(T builds)" "nvcc-trace make"
    is "$(json '.files | length' report)" 0
    [ ! -e "$NVCC_TRACE_DB" ]
    run -2 nvcc-trace report --db typo.db
    has "$output" "no database at $PWD/typo.db"
}

@test "mistakes in a command get a suggestion and status 2" {
    while IFS='|' read -r arguments expected; do
        read -ra words <<<"$arguments"
        run -2 nvcc-trace "${words[@]}"
        has "$output" "$expected"
    done <<'CASES'
reprot|did you mean 'report'
report --slowset 3|did you mean '--slowest'
report --by fiel|did you mean 'file'
report --sort ptx|did you mean 'ptxas'
report --format yaml|text, json, csv, markdown
report --slowest -1|whole number
report --slowest|needs a value
builds extra|takes no 'extra'
help report extra|takes only one
show|needs one source
run|needs a command
CASES
}

@test "every command has help with an example" {
    for command in $(T help | sed -n '/^Commands/,/^$/s/^  \([a-z]*\) .*/\1/p'); do
        has "$(T "$command" --help)" "Example: nvcc-trace $command"
    done
    is "$command" help
}

@test "colour is for terminals, unless NO_COLOR is set" {
    shared
    export TERM=xterm
    unset NO_COLOR
    has "$(script -qec 'nvcc-trace report' /dev/null)" $'\033[1m'
    said=$(NO_COLOR=1 script -qec 'nvcc-trace report' /dev/null)
    lacks "$said" $'\033'
}

@test "the public views have their promised columns" {
    shared
    sql 'SELECT id, label, started_at, wall_s, host, git_commit FROM builds;
         SELECT id, build_id, kind, compiler, toolkit_version, cwd, source, output, argv, exit_status, started_at, wall_s,
                cpu_s, peak_rss_bytes, device_debug, lineinfo, host_debug, host_opt, ptxas_opt, maxrregcount, fast_math, archs FROM calls;
         SELECT call_id, source, output, wall_s FROM units;
         SELECT call_id, phase, arch, source, started_at, wall_s, cpu_s, peak_rss_bytes, exit_status FROM phases;
         SELECT call_id, source, arch, name, registers, stack_bytes, shared_bytes, code_bytes FROM kernels;
         SELECT 12345' | grep -q ' 12345$'
    is "$(sql "SELECT argv FROM calls WHERE source LIKE '%c.c'; PRAGMA user_version")" '["gcc","-O2","-c","c.c"] 3'
}

@test "a flag test, a precompiled header and a half-failed call are shown for what they are" {
    echo 'int broken(' >bad.c
    echo 'int f(void);' >p.h
    T run -- sh -c 'cc -fno-such-flag -c c.c -o /dev/null; gcc p.h; gcc -c c.c bad.c; true'
    is "$(json '[.files[] | file + ":" + .state] | sort[]' report)" "bad.c:failed c.c:measured p.h:measured"
    has "$(T show bad.c)" FAILED
    said=$(T show c.c)
    lacks "$said" FAILED
}

@test "explain of a program from one call takes its slowest source, and names the others" {
    echo 'int main(void) { return 0; }' >main.c
    T -O2 main.c k.cu -o app
    has "$(T explain app)" "k.cu takes" "The same call also compiled main.c ("
    said=$(T explain k.cu)
    lacks "$said" "also compiled"
}

@test "every ranking says how many rows it left out" {
    shared
    for view in "--by phase" "--by file" --kernels --templates; do
        # shellcheck disable=SC2086
        rows=$(T report $view --format csv | tail -n +2 | wc -l)
        [ "$view" != --kernels ] || rows=$(json '.templates | length' report --kernels)
        # shellcheck disable=SC2086
        has "$(T report $view --slowest 1)" "$((rows - 1)) more not shown"
        # shellcheck disable=SC2086
        said=$(T report $view --slowest "$rows")
        lacks "$said" "not shown"
    done
}

@test "a time that was not seen is not called zero" {
    use_stand_in
    T -c k.cu j.cu
    has "$(T explain k.cu)" "k.cu takes an unknown time"
    has "$(T report --trend)" "The compile time of the project was not measured"
}

@test "an output that is gone gives way to a newer one of its source" {
    mkdir old
    T gcc -c c.c -o old/c.o
    rm -r old
    T gcc -c c.c
    is "$(json '.files[].output' report)" "$PWD/c.o"
}

@test "a link that the folder's build made elsewhere is covered" {
    T run -- sh -c 'gcc -c c.c && gcc -shared c.o -o ../libc2.so'
    is "$(json '.summary | .sources, .links' report)" "1 1"
}

# Usage: opens_whole DUMP
opens_whole() {
    sqlite3 "$NVCC_TRACE_DB" <"$1"
    is "$(json '.builds[].label' builds)" "second first"
    is "$(json '[(.files[] | file)] | sort[]' report --build first)" "/project/app /project/hungry.cu /project/m.cu"
    is "$(json '.kernels[] | .name, .registers' report --kernels --build second)" "hungry 24"
    is "$(findings check --build second)" register-cap:warning
    T merge --db merged.db "$NVCC_TRACE_DB"
    for view in builds calls units phases kernels flags timings; do
        rows=$(sqlite3 "$NVCC_TRACE_DB" "SELECT count(*) FROM $view")
        ((rows > 0))
        is "$(T export --db merged.db --format jsonl --table $view | wc -l)" "$rows"
    done
}

@test "a database of format 1 opens whole" {
    opens_whole format-1.sql
}

@test "a header that format 1 lists twice counts once" {
    sqlite3 "$NVCC_TRACE_DB" <format-1.sql
    sqlite3 "$NVCC_TRACE_DB" "INSERT INTO string VALUES (1, '/project/twice.h');
        INSERT INTO header SELECT set_id, max(n) + column1, 1, 0, 10 FROM header, (VALUES (1), (2)) GROUP BY set_id, column1"
    is "$(json '.headers[] | select(.path == "/project/twice.h") | .sources' report --rebuilds --build second)" 1
}

@test "a database of format 2 opens whole" {
    opens_whole format-2.sql
}

@test "a database of format 3 opens whole" {
    opens_whole format-3.sql
}

@test "the schema cannot change without a new format and its dump" {
    sqlite3 now.db <"$ROOT/schema.sql"
    sqlite3 released.db <"format-$(sqlite3 now.db 'PRAGMA user_version').sql"
    schema() {
        sqlite3 "$1" 'SELECT sql FROM sqlite_master ORDER BY name' | sed 's/--.*//' | tr -d ' \n'
    }
    is "$(schema now.db)" "$(schema released.db)"
}

@test "the manual's commands and queries run" {
    shared
    while read -ra words; do
        T "${words[@]:1}" >/dev/null
    done < <(sed -n 's/^    \(nvcc-trace report [^>]*\)$/\1/p' "$ROOT/docs/commands.md")
    has "$(sed -n '/^```sql/,/^```$/{/```/d;p}' "$ROOT/docs/database.md" | sqlite3 -bail "$NVCC_TRACE_DB")" "slow.cu|sm_80"
    sed -n '/^```yaml/,/^```$/{/```/d;p}' "$ROOT/docs/config.md" >"$BATS_TEST_TMPDIR/c.yaml"
    is "$(NVCC_TRACE_CONFIG=$BATS_TEST_TMPDIR/c.yaml json '.settings[1].value' config)" release
}
