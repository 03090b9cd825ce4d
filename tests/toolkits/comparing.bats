#!/usr/bin/env bats
# Noise, and the comparisons that need other toolkits or the disassembler.
load ../helper

@test "at least 19 of 20 comparisons of identical builds find no regression, half of them under load" {
    printf '#include <map>\n#include <regex>\nstd::map<int, int> table;\n' >host.cpp
    build='nvcc -O2 -c k.cu m.cu && g++ -O2 -c host.cpp && nvcc k.o m.o host.o -o app'
    T run --quiet -- sh -c "$build"
    verdicts=
    for round in $(seq 20); do
        hogs=()
        for _ in $(seq $((round % 4 < 2 ? $(nproc) : 0))); do
            timeout 120 sh -c 'while :; do :; done' 3>&- &
            hogs+=($!)
        done
        T run --quiet -- sh -c "$build"
        [ ${#hogs[@]} = 0 ] || kill "${hogs[@]}"
        verdicts+=$(json .summary.verdict diff)$'\n'
    done
    echo "# $(printf %s "$verdicts" | sort | uniq -c | xargs)" >&3
    [ "$(grep -cE '^(unchanged|busy-machine|improvement)$' <<<"$verdicts")" -ge 19 ]
}

@test "diff --sass counts what cuobjdump lists, and compiles a replaced object again" {
    PATH=$TOOLKITS/tools-13/bin:$PATH
    T run -- nvcc -O2 -arch=sm_80 -c hungry.cu
    T run -- nvcc -O2 -arch=sm_80 -c hungry.cu -maxrregcount=24
    is "$(json '.instructions[] | select(.instruction == "STL") | .before, .after' diff --sass hungry)" "0 $(cuobjdump -sass hungry.o | grep -c ' STL')"
    sed -i 's/count = 90/count = 80/' hungry.cu
    run -2 nvcc-trace diff --sass hungry
    has "$output" "no longer compiles to the recorded code"
    run -2 nvcc-trace diff --sass nothing
    has "$output" "no kernel called 'nothing'"
}

@test "try and repro work with another toolkit, without the recorded one's include folder" {
    with_toolkit 13.2 nvcc-trace -O2 -arch=sm_80 -I"$(echo "$TOOLKITS"/13.2/targets/*/include)" -c k.cu
    is "$(CONDA_PREFIX=$TOOLKITS/12.9 json '[.variants[] | select(.code_bytes) | .toolkit_version[:4]] | contains(["13.2", "12.0", "12.9"])' \
        try k.cu --compiles 1 --nvcc "$TOOLKITS/12.0" --all-toolkits)" true
    T repro k.cu
    tar -xzf k-repro.tar.gz
    NVCC=$TOOLKITS/12.0/bin/nvcc k-repro/build.sh
    [ -s k-repro/output.o ]
}
