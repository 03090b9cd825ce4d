#!/usr/bin/env bats
# Toolkit conflicts, made with real toolkits, each beside a near-identical build that is right.
load ../helper

OLD=$TOOLKITS/12.9 NEW=$TOOLKITS/13.2

in_target() {
    echo "$1"/targets/*/"$2"
}

@test "path-shadowed is a note alone, and a warning beside env-mismatch" {
    PATH=$ROOT/build:$OLD/bin:$NEW/bin:/usr/bin:/bin
    is "$(findings doctor)" path-shadowed:note
    export CUDA_HOME=$NEW
    is "$(findings doctor)" "env-mismatch:warning path-shadowed:warning"
    has "$(finding path-shadowed doctor)" "$OLD/bin/nvcc (12.9" "$NEW/bin/nvcc (13.2"
    has "$(finding env-mismatch doctor)" "CUDA_HOME has $NEW, which is CUDA 13.2" "$OLD/bin/nvcc 12.9"
}

@test "a toolkit that is merely installed is listed, and no finding" {
    PATH=$ROOT/build:$NEW/bin:/usr/bin:/bin
    export CUDA_HOME=$NEW CONDA_PREFIX=$OLD
    is "$(findings doctor)" ""
    is "$(json ".toolkits[] | select(.root == \"$OLD\") | .state, .found_by" doctor)" "installed conda"
}

@test "env-mismatch in LD_LIBRARY_PATH is about the runtime that would be loaded" {
    PATH=$ROOT/build:$OLD/bin:/usr/bin:/bin
    has "$(LD_LIBRARY_PATH=$(in_target "$TOOLKITS/12.0" lib):$(in_target "$OLD" lib) finding env-mismatch doctor)" LD_LIBRARY_PATH "CUDA 12.0"
    is "$(LD_LIBRARY_PATH=$(in_target "$OLD" lib):$(in_target "$TOOLKITS/12.0" lib) findings doctor)" ""
}

@test "header-mismatch names the -I, whether the compile fails late or in the preprocessor" {
    with_toolkit 13.2 nvcc-trace -O2 -c k.cu -I"$(in_target "$OLD" include)" || true
    is "$(findings)" header-mismatch:error
    has "$(finding header-mismatch)" "headers of CUDA 12.9" "remove -I$(in_target "$OLD" include)"
    echo '#error stop' >>k.cu
    run ! with_toolkit 13.2 nvcc-trace -O2 -c k.cu -I "$(in_target "$OLD" include)"
    is "$(findings)" "build-failed:error header-mismatch:error"
    cp j.cu k.cu
    with_toolkit 13.2 nvcc-trace -O2 -c k.cu -I"$(in_target "$NEW" include)"
    is "$(findings)" ""
}

@test "header-mismatch names CPATH where that wins" {
    # As a system folder, the toolkit's own comes after CPATH.
    CPATH=$(in_target "$TOOLKITS/12.0" include) with_toolkit 12.9 nvcc-trace -O2 -c k.cu -isystem "$(in_target "$OLD" include)" || true
    has "$(finding header-mismatch)" "in CPATH"
    CPATH=$(in_target "$TOOLKITS/12.0" include) with_toolkit 12.9 nvcc-trace -O2 -c k.cu
    is "$(findings)" ""
}

@test "runtime-mismatch, with nvcc and with the host compiler as linker" {
    with_toolkit 12.9 nvcc-trace -O2 -c m.cu
    with_toolkit 12.9 nvcc-trace m.o -L"$(in_target "$TOOLKITS/12.0" lib)" -o app
    is "$(findings)" runtime-mismatch:warning
    has "$(finding runtime-mismatch)" "runtime of CUDA 12.0" "remove -L$TOOLKITS/12.0"
    T g++ m.o -L"$(in_target "$NEW" lib)" -lcudart -o app
    is "$(findings)" runtime-mismatch:error
    T g++ m.o -L"$(in_target "$OLD" lib)" -lcudart -o app
    is "$(findings)" ""
}

@test "tool-mismatch names cicc when nvvm/ is another release's" {
    cp -al "$OLD" "$BOX/mixed" 2>/dev/null || cp -aT "$OLD" "$BOX/mixed"
    export NVCC_TRACE_NVCC=$BOX/mixed/bin/nvcc
    T -O2 -c k.cu -arch=sm_80
    is "$(findings)" ""
    rm -r "$BOX/mixed/nvvm"
    ln -s "$NEW/nvvm" "$BOX/mixed/nvvm"
    run ! nvcc-trace -O2 -c k.cu -arch=sm_80
    is "$(findings)" "build-failed:error tool-mismatch:error"
    has "$(finding tool-mismatch)" "ran cicc 13.2"
}

@test "mixed-toolkits names the object left from an earlier build" {
    NVCC_TRACE_BUILD=yesterday with_toolkit 12.9 nvcc-trace -O2 -c k.cu -o a.o
    with_toolkit 13.2 nvcc-trace -O2 -c m.cu -o b.o
    has "$(finding mixed-toolkits)" "a.o: built with CUDA 12.9"
    with_toolkit 13.2 nvcc-trace a.o b.o -o app
    is "$(findings)" mixed-toolkits:warning
    has "$(finding mixed-toolkits)" "a.o: built with CUDA 12.9" "app is linked with 13.2"
    said=$(finding mixed-toolkits)
    lacks "$said" b.o
    with_toolkit 13.2 nvcc-trace -O2 -c k.cu -o a.o
    with_toolkit 13.2 nvcc-trace a.o b.o -o app
    is "$(findings)" ""
}

@test "mixed-toolkits is an error when the device link fails, and a warning when it works" {
    with_toolkit 12.9 nvcc-trace -O2 -arch=sm_80 -dc k.cu
    run ! with_toolkit 12.0 nvcc-trace -arch=sm_80 -dlink k.o
    is "$(findings)" "build-failed:error mixed-toolkits:error"
    has "$(finding mixed-toolkits)" "k.o: built with CUDA 12.9"
    with_toolkit 12.0 nvcc-trace -O2 -arch=sm_80 -dc k.cu
    with_toolkit 12.9 nvcc-trace -arch=sm_80 -dlink k.o
    is "$(findings)" mixed-toolkits:warning
}

@test "mixed-host-compilers" {
    T -O2 -c m.cu j.cu
    T -O2 -c k.cu -ccbin clang++ -allow-unsupported-compiler
    T m.o j.o k.o -o app
    is "$(findings)" mixed-host-compilers:warning
    has "$(finding mixed-host-compilers)" "k.o: host code by clang"
    T -O2 -c k.cu -ccbin g++
    T m.o j.o k.o -o app
    is "$(findings)" ""
}

@test "injected-flags names nvcc.profile" {
    cp -al "$NEW" "$BOX/tuned" 2>/dev/null || cp -aT "$NEW" "$BOX/tuned"
    sed -i '$a PTXAS_FLAGS += -O1' "$BOX/tuned/bin/nvcc.profile"
    NVCC_TRACE_NVCC=$BOX/tuned/bin/nvcc T -O2 -c k.cu
    is "$(findings)" "injected-flags:note ptxas-unoptimized:note"
    has "$(finding ptxas-unoptimized)" "-Xptxas=-O1 came from ../tuned/bin/nvcc.profile"
}

@test "occupancy equals the toolkit's own calculator" {
    with_toolkit 13.2 nvcc-trace -c varied.cu hungry.cu -arch=all
    g++ -I"$(in_target "$NEW" include)" -x c++ "$TOOLS/occupancy.cu" -o calculator
    T report --kernels --format json | jq -r '.kernels[] | select(.occupancy) |
        "\(.arch[3:]) \(.max_threads // 256) \(.registers) \(.shared_bytes) \(.occupancy)"' >ours
    [ "$(wc -l <ours)" -ge 40 ]
    ./calculator <ours
}

@test "ccache in front of a link named nvcc sees a new toolkit, and still hits under the same one" {
    mkdir bin && ln -s "$ROOT/build/nvcc-trace" bin/nvcc
    export CCACHE_DIR=$BOX/ccache
    touch -d '1 hour ago' k.cu
    made_by() {
        PATH=$PWD/bin:$TOOLKITS/$1/bin:$PATH ccache "$2" -arch=compute_80 -Xfatbin=-compress=false -c k.cu
        grep -aoE '^\.version [0-9.]+' k.o
    }
    for compiler in nvcc nvcc-trace; do
        is "$(made_by 12.9 $compiler) $(made_by 13.2 $compiler)" ".version 8.8 .version 9.2"
        ccache -z
        is "$(made_by 12.9 $compiler)" ".version 8.8"
        has "$(ccache --print-stats)" $'preprocessed_cache_hit\t1'
    done
    run ! env CCACHE_DEPEND=1 ccache nvcc-trace -MD -MF k.d -c k.cu
    has "$output" "depend mode"
}

@test "CMake keeps the toolkit that stood behind CUDACXX=nvcc-trace, as it keeps any compiler" {
    printf 'cmake_minimum_required(VERSION 3.18)\nproject(k CUDA)\nadd_library(k OBJECT k.cu)\n' >CMakeLists.txt
    CUDACXX=nvcc-trace cmake -B build
    PATH=$TOOLKITS/12.9/bin:$PATH cmake --build build
    is "$(sql "SELECT toolkit_version FROM calls WHERE source = '$PWD/k.cu'")" "$(nvcc --version | sed -n 's/.*, V//p')"
}
