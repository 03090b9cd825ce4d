#!/usr/bin/env bats
# `validate` with stand-ins for the driver and NVML, and programs that report what they are told to.
load ../helper
load validate

# Usage: pretend_gpu ARCH MHZ
pretend_gpu() {
    gcc -shared -fPIC -DVERSION=13000 -DARCH="$1" "$TOOLS/driver.c" -o libcuda.so.1
    gcc -shared -fPIC "$TOOLS/nvml.c" -o libnvidia-ml.so.1
    echo "$2" >clock
    export LD_LIBRARY_PATH=$PWD
}

# Usage: pretend_times 'SHELL CODE THAT SETS $own AND $library, IN SECONDS'
pretend_times() {
    export PRETEND='echo $BUILT >>order; sleep 0.2; library=0.008; '$1'; echo "a warning" >&2; jq -nc "{
        gpu: \"Stand-in\", passed: true, checks: [], skipped: [\"a part\"], results: [
            {name: \"library\", time_s: $library, rate: 1, rate_unit: \"GB/s\"},
            {name: \"own\", time_s: $own, rate: (1 / $own), rate_unit: \"GB/s\", baseline: \"library\"}]}"'
}

@test "two toolkits take turns, and only a difference past the noise counts" {
    pretend_gpu 90 2000
    # The library's time swings from run to run by more than it differs.
    pretend_times 'own=0.0$((BUILT == 12 ? 10 : 15)); library=0.00$(($(wc -l <order) % 3 * 2 + 5))'
    validate 0 --nvcc "$TOOLKITS/12.0" --nvcc "$TOOLKITS/13.2/bin/nvcc" --runs 4 --compiles 2
    is "$(xargs <order)" "12 13 13 12 12 13 13 12"
    is "$(got '.summary.verdict, (.checks | length), .builds[].arch')" "passed 12 sm_90 sm_90"
    is "$(got '.kernels[] | .name, .run_verdict')" "own null own slower library null library within noise"
    is "$(got '.kernels[1] | .run_s, .run_change, .compile_cpu_s > 0, .compile_ratio > 0, .registers > 0')" "0.015 +50% true true true"
    has "$(got '.kernels[3].run_change, .remarks[].remark')" "~" "photon skipped a part"
    is "$(sqlite3 "$BOX/validate.db" 'SELECT count(*), min(passed), gpu, driver, sm_mhz FROM timings')" "16|1|Stand-in|for CUDA 13.0|2000"
    local labels
    read -ra labels <<<"$(got '.builds[].label')"
    is "$(json '.summary.verdict, .runs[].verdict' diff --db "$BOX/validate.db" "${labels[@]}")" "regression within noise slower"
}

@test "a variant is compared with its release build, and diff compares files from two machines" {
    pretend_gpu 86 2000
    pretend_times 'own=0.010; [ $BUILT != debug ] || own=0.250'
    run -0 nvcc-trace validate --kernel photon --variant debug --runs 2 --compiles 1 --db old.db
    has "$(xargs <<<"${output//\'/}")" "Passed:" "1 run slower (at worst photon own, x25.0)" "250ms x25.0" "8.00ms ~+0%"

    echo 1500 >clock
    pretend_times 'own=0.0125'
    validate 0 --runs 2 --db new.db
    is "$(got '.kernels[0].baseline_share, .remarks[-1].remark')" "0.64 The GPU's clock was held down by: heat."
    run -0 nvcc-trace diff old.db new.db
    has "$(xargs <<<"${output//\'/}")" "1 got slower" "GPU clock 2000 MHz 1500 MHz" "photon own 10.00ms 12.50ms +25% slower"
    is "$(json '.runs[].verdict' diff new.db old.db)" "within noise faster"
}

@test "a real program's report is understood, and its wrong result fails" {
    pretend_gpu 90 2000
    cp -r "$ROOT/examples/kernels" broken
    sed -i 's/word < count)/word + 1 < count)/' broken/copy.cu
    "$ROOT/tests/kernels/emulator/build" broken emulated copy
    PRETEND='emulated/copy --json --size 1024' validate 0 --runs 1 --db right.db
    is "$(got '.kernels[] | .name, .baseline, .rate_unit')" \
        "scalar cudaMemcpy GB/s uint2 cudaMemcpy GB/s uint4 cudaMemcpy GB/s cudaMemcpy null GB/s"
    PRETEND='emulated/copy --json --size 1023' validate 1 --db wrong.db
    has "$(got '.summary.runs, .failures[].reason')" "failed a wrong result: wrong words from uint2: 1, expected 0"
    is "$(got '[.kernels[] | .result, .run_s] | unique[]')" "null failed"
    is "$(json '.summary.verdict, ([.runs[].verdict] | unique[])' diff right.db wrong.db)" "regression failed"
}

@test "a program that cannot start, or says nothing, has not passed" {
    pretend_gpu 90 2000
    PRETEND='[ $BUILT = debug ] || { echo "error: unsupported toolchain" >&2; exit 2; }' validate 1 --variant debug --compiles 1
    is "$(got '.failures[].reason')" "error: unsupported toolchain it printed no checked result"
    is "$(sqlite3 "$BOX/validate.db" 'SELECT count(*), max(passed) FROM timings')" "2|0"
}

@test "a GPU newer than the toolkit gets PTX, and one too old for it is refused" {
    pretend_gpu 120 2000
    pretend_times 'own=0.01'
    validate 0 --nvcc "$TOOLKITS/12.0" --runs 1
    is "$(got '.builds[].arch')" compute_90
    pretend_gpu 61 2000
    run -2 nvcc-trace validate --nvcc "$TOOLKITS/13.2"
    has "$output" "cannot compile for the Stand-in 0 (sm_61)"
}

@test "the costs that findings quote are those in the docs" {
    T -O3 -G -c k.cu
    T -O3 -Xptxas -O0 -c j.cu
    T -O3 -maxrregcount=24 -c hungry.cu
    # Usage: quotes FINDING FLAG FIGURE
    quotes() {
        has "$(json ".findings[] | select(.id == \"$1\") | .cost" report)" " $3 "
        has "$(grep -F "| \`$2\` |" "$ROOT/docs/validate.md")" "| $3 |"
    }
    quotes device-debug -G 4.4
    quotes device-debug -G 287
    quotes ptxas-unoptimized '-Xptxas -O0' 6.0
    quotes ptxas-unoptimized '-Xptxas -O1' 1.04
    quotes register-cap -maxrregcount=32 4.2
}
