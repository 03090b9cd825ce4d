#!/usr/bin/env bats
# Interruptions end as with plain nvcc, and leave nothing running or lying about.
load ../helper

no_step_runs() {
    [ -z "$(running_steps)" ]
}

# Usage: ends_alike SIGNAL TARGET STEP
ends_alike() {
    plain=$("$TOOLS/interrupt.py" "$@" nvcc -c slow.cu 2>plain.err)
    wait_for no_step_runs
    traced=$("$TOOLS/interrupt.py" "$@" nvcc-trace -c slow.cu 2>traced.err)
    is "$(running_steps)" ""
    [ ! -e slow.o ]
    scratch_is_gone
}

@test "Ctrl-C" {
    ends_alike INT group cicc
    is "$traced" "$plain"
    is "$(sql 'SELECT phase FROM phases WHERE exit_status')" cicc
    is "$(sql 'SELECT outcome FROM builds')" interrupted
}

@test "SIGTERM" {
    ends_alike TERM process cicc
    is "$traced" "$plain"
    is "$(head -n 1 traced.err)" "$(head -n 1 plain.err)"
    is "$(sql 'SELECT phase FROM phases WHERE exit_status')" cicc
    is "$(sql 'SELECT outcome FROM builds')" interrupted
}

@test "SIGHUP" {
    ends_alike HUP process ptxas
    is "$traced" "$plain"
    is "$(sql 'SELECT exit_status FROM calls')" 129
}

@test "kill -9 of cicc" {
    ends_alike KILL step cicc
    is "$traced" "$plain"
    diff plain.err traced.err
    is "$(sql 'SELECT phase, exit_status FROM phases WHERE exit_status')" "cicc|137"
    is "$(sql 'SELECT outcome FROM builds')" failed
}

@test "kill -9 of the wrapper ends its steps; the next call sweeps up, and records the call as interrupted" {
    "$TOOLS/interrupt.py" KILL process cicc nvcc-trace -c slow.cu
    sleep 0.5
    is "$(running_steps)" ""
    [ ! -e slow.o ]
    [ -n "$(ls "$TMPDIR"/nvcc-trace-*)" ]
    T -c c.c
    scratch_is_gone
    is "$(sql "SELECT outcome FROM units WHERE source GLOB '*/slow.cu'")" failed
    has "$(T report)" "slow.cu" interrupted
}

@test "a closed pipe and closed descriptors" {
    closed_pipe() {
        python3 -c 'import os, subprocess, sys
read, write = os.pipe(); os.close(read); print(subprocess.call(sys.argv[1:], stdout=write, stderr=write))' "$@"
    }
    is "$(closed_pipe nvcc-trace -E k.cu)" "$(closed_pipe nvcc -E k.cu)"
    is "$(closed_pipe nvcc-trace --version)" "$(closed_pipe nvcc --version)"
    is "$(closed_pipe nvcc-trace run -- gcc -c c.c)" 0
    is "$(nvcc-trace -c k.cu <&- >&- 2>&-; echo $?)" "$(nvcc -c k.cu <&- >&- 2>&-; echo $?)"
    nvcc-trace gcc -O1 -c c.c <&- >&- 2>&-
    is "$(sql "SELECT exit_status FROM calls WHERE host_opt = '1'; PRAGMA integrity_check")" "0 ok"
}

@test "a crash of the wrapper does not change the result" {
    use_stand_in
    STAND_IN_DOES='kill -SEGV $PPID; sleep 0.2; exit 5' run -5 nvcc-trace -c k.cu -o k.o
    is "$output" $'out\nerr'
}

@test "an ignored SIGCHLD or SIGHUP stays ignored, and the status is still the compiler's" {
    use_stand_in
    export STAND_IN_DOES='kill -HUP $$ $PPID; sleep 0.2; exit 5'
    run -5 env --ignore-signal=HUP sh -c 'env --ignore-signal=CHLD nvcc-trace -c k.cu; exit $?'
}

@test "a damaged probe is not used" {
    mkdir "$BOX/bin"
    cp "$ROOT/build/nvcc-trace" "$BOX/bin"
    head -c 5000 "$ROOT"/build/*.so >"$BOX/bin/libnvcc-trace-probe.so"
    PATH=$BOX/bin:$PATH as_plain -c c.c
    has "$(json '.problems[].message' report)" "is damaged"
}

@test "a probe that is deleted during a build costs only records" {
    mkdir "$BOX/bin"
    cp "$ROOT"/build/{nvcc-trace,*.so} "$BOX/bin"
    run -0 "$BOX/bin/nvcc-trace" run --quiet -- sh -c 'rm ../bin/*; gcc -c c.c'
    is "$output" ""
    [ -s c.o ]
}

@test "limits on file size, memory and descriptors are as plain" {
    (ulimit -f 4096 && as_plain -c k.cu)
    (ulimit -f 16 && T gcc -c c.c)
    (ulimit -n 16 && T -c c.c)
    (ulimit -v 400000 && T -c c.c)
    is "$(sql 'PRAGMA integrity_check')" ok
}

@test "a run is on record from its start, and has an outcome only once it has ended" {
    T run -- sh -c 'sqlite3 "$NVCC_TRACE_DB" "SELECT outcome FROM builds" >during'
    is "$(cat during)" unknown
    is "$(sql 'SELECT outcome, exit_status FROM builds')" "succeeded|0"
    run -137 nvcc-trace run --label killed -- sh -c 'gcc -c c.c; kill -KILL $PPID'
    is "$(sql "SELECT outcome, exit_status FROM builds WHERE label = 'killed'")" "unknown|NULL"
}

@test "of two runs in one build the worse counts, and a run inside a run does not" {
    NVCC_TRACE_BUILD=both run -3 nvcc-trace run -- sh -c 'exit 3'
    NVCC_TRACE_BUILD=both T run -- gcc -c c.c
    T run --label outer -- sh -c 'nvcc-trace run -- false || gcc -c c.c'
    is "$(sql 'SELECT label, outcome FROM builds ORDER BY label')" "both|failed outer|succeeded"
}

@test "a build that is asked to stop is interrupted, and so are its calls" {
    printf 'all: a.o b.o\n%%.o: ; nvcc -c slow.cu -o $@\n' >Makefile
    for how in "INT group" "TERM group" "TERM process"; do
        rm -f "$NVCC_TRACE_DB"*
        # shellcheck disable=SC2086 # two arguments
        "$TOOLS/interrupt.py" $how cicc nvcc-trace make -j2
        wait_for no_step_runs
        is "$how: $(sql 'SELECT outcome FROM builds')" "$how: interrupted"
        is "$how: $(sql 'SELECT count(*), sum(interrupted) FROM call')" "$how: 2|2"
    done
}
