#!/usr/bin/env bats
# How a build ended is one fact in every format, and secrets stay out of all of them.
load ../helper

# All that the commands and exports say of the last build, in lower case.
everything() {
    local format
    {
        T check --baseline good || true
        T diff good || true
        for format in markdown html; do T export --format $format --baseline good | sed '/<script/,$d'; done
    } 2>&1 | tr -s ' \n' ' ' | tr '[:upper:]' '[:lower:]'
}

is_failed_everywhere() {
    run -1 nvcc-trace check
    has "$output" "error[build-failed]"
    local text word
    text=$(everything)
    for word in passed "built in" "no regression"; do lacks "$text" "$word"; done
    has "$(T export --format openmetrics | grep '^nvcc_trace_build_failed')" "} 1"
    is "$(T export --format benchmark | jq -r '.[].name')" "unfinished builds"
    is "$(sql 'SELECT outcome FROM builds ORDER BY started_at DESC LIMIT 1')" "${1:-failed}"
}

setup() {
    enter "$BATS_TEST_TMPDIR"
    cp c.c d.c
    T run --quiet --label good -- gcc -c c.c d.c
}

@test "a compile that failed fails the check, and is named" {
    echo 'int broken(' >>d.c
    run ! nvcc-trace run -- sh -c 'gcc -c c.c && gcc -c d.c'
    has "$output" "The build failed: d.c failed in cc1"
    is_failed_everywhere
    is "$(json '.findings[0].files[]' check)" "$PWD/d.c"
    has "$(T check --fail-on never | head -n 1)" "Check waived" "the build failed"
}

@test "of several failures, the check gives the fix of the one whose cause is known" {
    echo 'int broken(' >>d.c
    run ! nvcc-trace run -- sh -c 'gcc -c d.c; nvcc -arch=sm_20 -c k.cu'
    run -1 nvcc-trace check
    has "$output" "see arch-unsupported"
    lacks "$output" "not one that nvcc-trace knows"
}

@test "a command that fails after its compiles says that none failed, with its status" {
    run -3 nvcc-trace run -- sh -c 'gcc -c c.c && exit 3'
    has "$(tr '\n' ' ' <<<"$output" | tr -s ' ')" "ended with status 3, and no compile failed"
    is_failed_everywhere
}

@test "a make that fails before any compile is the build that is shown, until one succeeds" {
    run ! nvcc-trace make nosuch
    is_failed_everywhere
    has "$(T export --format markdown)" "compiled nothing"
    T run --quiet -- true
    is "$(findings)" ""
}

@test "a file that failed and left the build is no failure once the same command succeeds" {
    echo 'int broken(' | tee new.c >>d.c
    printf 'all: c.o d.o new.o\nother:\n' >Makefile
    git init -q . && mkdir elsewhere && echo 'all:' >elsewhere/Makefile
    run ! nvcc-trace make -k -j 2
    # Neither another goal nor the same command in another folder shows that.
    T make other
    (cd elsewhere && T make)
    is "$(json '.findings[] | select(.id == "build-failed") | .files[]' check)" "$PWD/d.c $PWD/new.c"
    echo 'all: c.o' >Makefile
    T make
    is "$(findings)" ""
    is "$(json '[.files[] | file + ":" + .state] | sort[]' report)" "c.c:measured d.c:measured"
}

@test "a source that nvcc never came to is not said to have failed" {
    echo 'int broken(' >bad.c
    run ! nvcc-trace -c d.c bad.c c.c
    is "$(sql "SELECT source, outcome FROM units WHERE call_id = (SELECT max(id) FROM calls)")" "$PWD/d.c|measured $PWD/bad.c|failed"
    is "$(json '.findings[] | select(.id == "build-failed") | .files[]' check)" "$PWD/bad.c"
}

@test "a build that is asked to stop is interrupted, and none of its outputs failed" {
    mkfifo one.c two.c
    setsid nvcc-trace run -- sh -c 'gcc -c one.c & gcc -c two.c; wait' 3>&- &
    wait_for sh -c "[ \"\$(pgrep -s $! -x cc1 | wc -l)\" = 2 ]"
    kill -TERM -- -$!
    wait $! || true
    wait_for sh -c "! pgrep -s $! >/dev/null"
    is_failed_everywhere interrupted
    is "$(json '.summary.failed, .findings[].message' report --build last)" "0 the build was interrupted"
}

@test "where nobody saw the build end nothing says that it was built, and a killed run is mentioned" {
    T gcc -c c.c
    run -0 nvcc-trace check
    has "$output" "Nobody saw the build end"
    said=$(everything)
    lacks "$said" "built in"
    # shellcheck disable=SC2016
    run ! nvcc-trace run -- sh -c 'gcc -c c.c && kill -KILL $PPID'
    run -1 nvcc-trace check
    has "$output" "The build did not finish: it was killed"
    said=$(everything)
    lacks "$said" "built in"
    is "$(json '.builds[].outcome' builds)" "unknown unknown succeeded"
}

@test "a file that fails and then compiles within one build is one file, and no failure" {
    T run --quiet -- sh -c 'gcc -c -include missing.h c.c 2>/dev/null || gcc -c c.c'
    is "$(json '.summary | .sources, .failed, .outcome' report --build last)" "1 0 succeeded"
    is "$(findings)" ""
    has "$(T export --format markdown)" "Built in"
}

@test "secrets are masked in every format of every command that can reach a log, until --no-mask" {
    echo 'flags: {forbidden: ["-DGET_TOKEN*", -DMAX_FILES]}' >.nvcc-trace.yaml
    T run --quiet -- nvcc -c c.c
    NVCC_APPEND_FLAGS=-DAPI_TOKEN=hunter2 T run --quiet -- sh -c 'nvcc -c c.c "-DGET_TOKEN()=\"hunter2\"" -DMAX_FILES # curl -u me:hunter2'
    for command in check report doctor builds diff; do
        for format in text json csv markdown $([[ $command == @(check|doctor) ]] && echo github sarif); do
            run nvcc-trace $command --format "$format"
            ((status < 2))
            lacks "$output" hunter2
        done
        has "$(T $command --format json --no-mask)" hunter2
    done
    has "$(finding forbidden-flag)" "1 file built with the forbidden -DMAX_FILES" "-DGET_TOKEN()=***"
}

@test "a rule of the config fails for device code that was compiled out of sight" {
    nvcc -c k.cu
    T run --quiet -- sh -c 'gcc -fPIC -c c.c && ar rcs libk.a k.o c.o'
    run -0 nvcc-trace check
    has "${lines[0]}" "the record is incomplete"
    echo 'profile: release' >.nvcc-trace.yaml
    has "$(findings) $(finding wrong-profile)" "wrong-profile:error" "could not be checked" k.o
}

@test "SARIF has what GitHub requires, and marks every file of a finding" {
    for n in $(seq 12); do echo 'int broken(' >"f$n.c"; done
    run ! nvcc-trace run -- sh -c 'ls f*.c | xargs -n 1 gcc -c'
    T check --format sarif >found.sarif || true
    is "$(jq '[.runs[0].results[].locations[0].physicalLocation.artifactLocation.uri] | unique | length' found.sarif)" 12
    is "$(jq '.runs[0].tool.driver.rules | all(.shortDescription.text and .fullDescription.text and .help.text)' found.sarif)" true
    is "$(jq '.runs[0].results | all(.partialFingerprints and (.locations[0].physicalLocation.region | length == 4))' found.sarif)" true
}
