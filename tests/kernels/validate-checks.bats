#!/usr/bin/env bats
# `validate` without a GPU, and each of its checks failing.
load ../helper
load validate

failed_checks() {
    got '.checks[] | select(.result != "passed") | .check'
}

# Usage: lying_nvcc SCRIPT. In it, $NVCC is the real one.
lying_nvcc() {
    printf '#!/bin/bash\n%s\n' "$1" >nvcc
    chmod +x nvcc
}

@test "the real kernels pass, the runs are skipped, and the user's history is untouched" {
    T -O2 -c k.cu
    local mine
    mine=$(sql 'SELECT id FROM builds')
    run -0 --separate-stderr "$ROOT/build/nvcc-trace" validate
    has "$(xargs <<<"${output//\'/}")" "Built, but not run: 6 of 6 checks" "5 of 5 programs built; the runs were skipped"
    has "$stderr" "[1/9]" photon.o
    is "$(grep -c ' skipped$' <<<"$output")" 5
    is "$(sql 'SELECT id FROM builds')" "$mine"
    is "$(sqlite3 "$BOX/validate.db" 'SELECT count(*) FROM timings')" 0
    scratch_is_gone

    nvcc -std=c++17 -O3 -arch=sm_80 -Xptxas -v -cubin "$ROOT/examples/kernels/photon.cu" 2>ptxas.log
    is "$(awk '$1 == "photon" { print $3 }' <<<"$output")" "$(sed -n 's/.*Used \([0-9]*\) registers.*/\1/p' ptxas.log)"
}

@test "--all has every program of the folder and every variant" {
    run -2 nvcc-trace validate --kernel nothing-like-it
    is "$(tr -d , <<<"${output##*: }" | xargs -n 1 | sort)" "$(cd "$ROOT/examples/kernels" && basename -s .cu ./*.cu | sort)"
    validate 0 --all --compiles 1 --arch sm_86
    is "$(got '.summary | .verdict, .runs')" "runs-skipped skipped"
    is "$(sqlite3 "$BOX/validate.db" "SELECT substr(label, instr(label || '-', '-')), device_debug, lineinfo AND NOT device_debug,
            CASE ptxas_opt WHEN '1' THEN 1 ELSE 0 END, maxrregcount, archs
        FROM calls JOIN builds ON builds.id = build_id WHERE source LIKE '%photon.cu' ORDER BY 1" | tr -d '"[]' | xargs)" \
        "|0|0|0|0|sm_86 -cap|0|0|0|32|sm_86 -debug|1|0|0|0|sm_86 -lineinfo|0|1|0|0|sm_86 -ptx|0|0|0|0|compute_86 -ptxas-O1|0|0|1|0|sm_86"
}

@test "without the probe, no phase is seen" {
    rm "$PREFIX/bin/libnvcc-trace-probe.so"
    validate 1
    has "$(failed_checks)" phases
    has "$(got '.checks[0].detail')" "not seen: preprocess" libnvcc-trace-probe.so
    is "$(got .summary.verdict)" failed
}

@test "times that are unlike nvcc's fail" {
    lying_nvcc '"$NVCC" "$@" || exit; [ "${*: -2:1}" != --time ] || sed -Ei "/cicc/s/[0-9.]+ *, *ms/99000 , ms/" "${*: -1}"'
    validate 1 --nvcc ./nvcc
    is "$(failed_checks)" times
    has "$(got '.failures[].reason')" "cicc took"
}

@test "a flag that is recorded otherwise than given fails" {
    lying_nvcc 'exec "$NVCC" "${@/count=200/count=100}"'
    validate 1 --nvcc ./nvcc
    is "$(failed_checks)" flags
    has "$(got '.failures[].reason')" "maxrregcount=200 was asked for, but the record has 100"
}

@test "registers that are unlike ptxas's fail" {
    lying_nvcc 'set -o pipefail; "$NVCC" "$@" 2>&1 | sed "s/Used /Used 1/"'
    validate 1 --nvcc ./nvcc
    is "$(failed_checks)" registers
}

@test "device code that changes under the tracer fails" {
    sed -i 's/\*= 2/*= FACTOR/' "$KERNELS/photon.cu"
    lying_nvcc 'exec "$NVCC" "$@" -DFACTOR=${NVCC_TRACE_DISABLE:+1}3'
    validate 1 --nvcc ./nvcc
    is "$(failed_checks)" "device code"
}

@test "a planted -G that is not found fails, and so does one that was not planted" {
    lying_nvcc 'NVCC_APPEND_FLAGS= exec "$NVCC" "$@"'
    validate 1 --nvcc ./nvcc
    is "$(failed_checks)" "flags planted -G"
    lying_nvcc 'exec "$NVCC" "${@/-O2,-v/-g,-v}"'
    NVCC_APPEND_FLAGS=-DMINE validate 1 --nvcc ./nvcc
    has "$(got '.failures[].reason, .remarks[].remark')" "found where none was planted" "also got -DMINE from NVCC_APPEND_FLAGS"
}

@test "a kernel that does not compile fails with nvcc's error, and the others are built" {
    echo 'no such thing;' >"$KERNELS/copy.cu"
    validate 1 --kernel copy
    is "$(got '.kernels[] | .kernel, .result')" "copy not built photon skipped"
    has "$(got '.failures[] | .stage, .reason')" "build copy.cu(1): error"
}

@test "wrong use is refused before any work" {
    refused() {
        run -2 nvcc-trace validate "${@:2}"
        has "$output" "$1"
        lacks "$output" Checking
    }
    refused "did you mean 'sgemm'" --kernel sgem
    refused "any of: debug, lineinfo" --variant fastest
    refused "neither an nvcc nor" --nvcc gcc
    refused "no architecture 'sm_7'" --arch sm_7
    refused "above 0" --runs 0
    refused "name another file with --db" --db k.cu
    rm -r "$KERNELS"
    refused "not in $KERNELS"
}

@test "a signal ends the compiles and leaves nothing behind" {
    lying_nvcc '[[ $* != *photon.cu* ]] || { echo $$ >>"$HOME/started"; exec sleep 600; }; exec "$NVCC" "$@"'
    nvcc-trace validate --nvcc ./nvcc --jobs 3 3>&- &
    local validation=$! status=0 compile
    both_started() { [ "$(wc -l <"$HOME/started")" = 2 ]; }
    wait_for both_started
    kill "$validation"
    wait "$validation" || status=$?
    is "$status" 143
    while read -r compile; do wait_for test ! -e "/proc/$compile/cwd"; done <"$HOME/started"
    is "$(find "$TMPDIR" -mindepth 2 -name '*check*')" ""
}
