#!/usr/bin/env bats
# explain, try, repro and time. Most tests use one shared compile.
load ../helper

setup_file() {
    enter "$BATS_FILE_TMPDIR"
    mkdir -p out "my include/deep" extra unused
    printf '#include "deep/inner.h"\n#ifndef __CUDA_ARCH__\n#include <host_only.h>\n#endif\nstatic_assert(sizeof(NAME) == 4, "");\n' >"my include/common.h"
    echo '#include <complex>' >"my include/deep/inner.h"
    touch extra/host_only.h unused/private.h
    { echo '#include "common.h"' && cat hungry.cu varied.cu; } >all.cu
    cd out || return
    echo '-arch=sm_80 -MD' >flags.rsp
    SECRET=hunter2 CPATH=../extra NVCC_APPEND_FLAGS=-lineinfo \
        T -O2 -optf flags.rsp -I"$BOX/work/my include" -I../unused -DNAME='"a b"' --maxrregcount 32 -c "$BOX/work/all.cu"
}

setup() {
    enter "$BATS_FILE_TMPDIR"
}

state() {
    find . "$TMPDIR" -type f -printf '%p %s\n' | sort
    cksum "$NVCC_TRACE_DB" out/*
}

@test "explain gives architectures, headers with their chains, and kernels" {
    is "$(json '.archs[].arch' explain all.cu)" "all sm_80"
    is "$(json '.headers[] | select(.path | endswith("/complex")) | .included_through' explain all.cu)" "all.cu > common.h > inner.h"
    is "$(json '.templates[0].name, (.templates[] | select(.instances == 2) | .name)' explain all.cu)" "hungry grid::reverse<...>"
    is "$(json '.headers[0] | (.path | split("/")[-1]), .sources' report --headers)" "complex 1"
}

@test "explain --recompile times headers, templates and kernels" {
    nvcc --help | grep -q fdevice-time-trace || skip "this nvcc has no --fdevice-time-trace"
    is "$(json '.header_times[0].header, (.template_times | length > 0), (.kernel_times[] | select(.kernel == "hungry") | .ptxas_s > 0)' \
        explain all.cu --recompile)" "<complex> true true"
}

@test "try compiles variants in turn, and leaves the tree and the history alone" {
    before=$(state)
    run -0 --separate-stderr nvcc-trace try all.cu --compiles 1 --remove -maxrregcount --maxrregcount 64 --add --no-such --format json
    is "$(jq -r '.variants[] | "\(.registers) \(.spill_store_bytes > 0)"' <<<"$output" | sed 's/^1.. /100 /' | paste -sd ,)" \
        "32 true,null false,100 false,64 true"
    has "$output" "Unknown option '--no-such'" lineinfo
    has "$stderr" "[4/4]"
    is "$(state)" "$before"
    run -2 nvcc-trace try all.cu --remove -G
    has "$output" "was not compiled with -G"
    run -2 nvcc-trace try all.cu --add --keep
    has "$output" "cannot add -keep"
}

@test "try does not write the reports that the host compiler was asked for" {
    enter "$BATS_TEST_TMPDIR"
    T -O2 -Xcompiler -fopt-info-all=optimised.txt,--coverage,-fprofile-note=notes.gcno -c k.cu
    rm optimised.txt notes.gcno
    is "$(json '.variants[].error' try k.cu --add -O1 --compiles 1)" "null null"
    is "$(find . -name optimised.txt -o -name notes.gcno)" ""
}

@test "an interrupted try leaves nothing behind" {
    is "$("$TOOLS/interrupt.py" INT group cicc nvcc-trace try all.cu)" "signal 2"
    scratch_is_gone
}

@test "repro packs what the file needs and no more, and compiles elsewhere to the same code" {
    archive=$BATS_TEST_TMPDIR/r.tar.gz
    export SECRET=hunter2
    run -2 nvcc-trace repro all.cu --output "$archive"
    has "$output" "It may need the real values" --no-mask
    is "$(json '[.files[].packed] | sort | join(",")' repro all.cu --no-mask --output "$archive")" \
        "README.md,build.sh,files/all.cu,files/extra/host_only.h,files/my include/common.h,files/my include/deep/inner.h"
    said=$(tar -xOzf "$archive")
    lacks "$said" hunter2
    said=$(tar -xOzf "$archive")
    lacks "$said" "$BOX"
    run -2 nvcc-trace repro all.cu --output "$archive"
    recorded=$(sql 'SELECT DISTINCT code_hash FROM kernels ORDER BY 1')
    cd "$BATS_TEST_TMPDIR"
    tar -xzf "$archive"
    export NVCC_TRACE_DB=$PWD/again.db
    NVCC=nvcc-trace all-repro/build.sh
    is "$(sql 'SELECT DISTINCT code_hash FROM kernels ORDER BY 1')" "$recorded"
}

@test "repro refuses a file that reaches outside by an absolute path, and packs one that fails" {
    enter "$BATS_TEST_TMPDIR"
    touch fixed.h
    echo "#include \"$PWD/fixed.h\"" >>k.cu
    T -ptx k.cu
    run -2 nvcc-trace repro k.cu
    has "$output" "still reads $PWD/fixed.h"
    [ ! -e k-repro.tar.gz ]
    echo 'int broken(' >>j.cu
    run ! nvcc-trace -ptx j.cu
    T repro j.cu
    has "$(tar -xOzf j-repro.tar.gz j-repro/README.md)" "it failed after"
    has "$(tar -xOzf j-repro.tar.gz j-repro/errors.txt)" "error: expected"
    cp m.cu j.cu
    run -2 nvcc-trace repro j.cu --output fixed.tar.gz
    has "$output" "this one works"
}

@test "repro follows linked folders, empty include folders and the host compiler's -I" {
    enter "$BATS_TEST_TMPDIR"
    mkdir inc real empty host
    ln -s ../real inc/lib
    touch real/a.h inc/b.h host/c.h
    printf '#include <lib/a.h>\n#include <../inc/b.h>\n#include <c.h>\n' >>k.cu
    T -ptx k.cu -Iempty -Iinc -Xcompiler -I"$PWD/host"
    has "$(T repro k.cu)" files/inc/lib/a.h files/host/c.h
}

@test "time warms up, alternates, and tells first-run JIT" {
    cd "$BATS_TEST_TMPDIR"
    is "$(json '.summary.verdict, .summary.ratio_low > 1, (.commands[].estimated_jit_s != null)' time --runs 6 -- \
        sh -c 'printf A >>order' -- sh -c 'printf B >>order; touch "$CUDA_CACHE_PATH/kernel"; sleep 0.5')" "slower true false true"
    is "$(cat order)" AABBABBAABBAABBA
    run -2 nvcc-trace time -- true -- sh -c 'echo no luck >&2; exit 3'
    has "$output" "failed with status 3: no luck"
    run -2 nvcc-trace time -- true
    has "$output" "needs two commands"
}

@test "time puts a difference down to the clocks when they explain it" {
    cd "$BATS_TEST_TMPDIR"
    # A stand-in for NVML, which reads its clock from a file.
    gcc -shared -fPIC "$TOOLS/nvml.c" -o libnvidia-ml.so.1
    verdict() {
        LD_LIBRARY_PATH=$PWD json '.summary.verdict, (.commands[1] | .clock_mhz, .throttled_by)' time --runs 5 -- \
            sh -c 'echo 2000 >clock; sleep 0.1' -- sh -c "echo $1 >clock; sleep 0.4"
    }
    is "$(verdict 500)" "clocks 500 heat"
    is "$(verdict 2000)" "slower 2000 null"
}
