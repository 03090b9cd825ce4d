#!/usr/bin/env bats
# clang as the CUDA compiler.
load ../helper

setup() {
    enter "$BATS_TEST_TMPDIR"
    # clang wants a toolkit laid out as NVIDIA's installer does it.
    mkdir "$BOX/cuda"
    ln -s "$TOOLKITS"/clang/{bin,nvvm} "$TOOLKITS"/clang/targets/*/{include,lib} "$BOX/cuda"
    CLANG=("$TOOLKITS/clang/bin/clang++" "--cuda-path=$BOX/cuda" -Wno-unknown-cuda-version)
}

@test "a compile for two architectures has the steps, flags, toolkit and kernels that nvcc's would" {
    cp hungry.cu hungry.cpp
    command=("${CLANG[@]}" -x cuda --offload-arch=sm_80 --offload-arch=sm_90 -O2 -DNDEBUG -Xcuda-ptxas -maxrregcount=32 -c hungry.cpp)
    "${command[@]}" && mv hungry.o plain.o
    run -0 nvcc-trace "${command[@]}"
    is "$output" ""
    cmp plain.o hungry.o
    is "$(sql 'SELECT phase, arch FROM phases')" \
        "cicc|compute_80 ptxas|sm_80 cicc|compute_90 ptxas|sm_90 fatbinary|NULL cc1plus|NULL"
    is "$(sql 'SELECT driver, toolkit_version, host_compiler, archs FROM calls')" \
        "clang|$("$BOX/cuda/bin/ptxas" --version | sed -n 's/.*, V//p')|clang $("${CLANG[0]}" -dumpversion)|[\"sm_80\",\"sm_90\"]"
    is "$(sql 'SELECT device_debug, lineinfo, host_opt, ptxas_opt, maxrregcount, fast_math, relocatable, ndebug FROM call')" "0|0|2|2|32|0|0|1"
    said=$("${command[@]}" -Xcuda-ptxas -v 2>&1 | sed -n 's/.* \([0-9]*\) bytes spill stores.*/\1/p' | xargs)
    is "$(sql 'SELECT spill_store_bytes FROM kernels ORDER BY arch')" "$said"
    is "$(sql "SELECT DISTINCT arch FROM function WHERE is_kernel ORDER BY 1")" "compute_80 compute_90"
    is "$(findings)" register-cap:warning
    scratch_is_gone
}

@test "debug device code is found and blamed on its flag, and diff compares the kernels" {
    T run --quiet --label before -- "${CLANG[@]}" --offload-arch=sm_80 -O2 -g -c k.cu
    is "$(findings)" ""
    T run --quiet --label after -- "${CLANG[@]}" --offload-arch=sm_80 -O2 -g --cuda-noopt-device-debug -c k.cu
    is "$(sql 'SELECT device_debug, lineinfo FROM calls')" "0|1 1|0"
    has "$(finding device-debug)" k.cu --cuda-noopt-device-debug
    has "$(T diff before after)" --cuda-noopt-device-debug twice
}

@test "relocatable code, and each source of a call that also links, have their kernels" {
    T "${CLANG[@]}" --offload-arch=sm_80 -O2 -fgpu-rdc -c k.cu
    is "$(sql 'SELECT relocatable, archs FROM call; SELECT name FROM kernels')" '1|["sm_80"] _Z5twicePf'
    rm "$NVCC_TRACE_DB"*
    T "${CLANG[@]}" --offload-arch=sm_80 --no-offload-new-driver -O2 m.cu k.cu -o app -L"$BOX/cuda/lib" -lcudart_static -ldl -lrt -pthread
    is "$(./app)" hello
    is "$(sql 'SELECT source, name FROM kernels')" "$PWD/k.cu|_Z5twicePf"
    is "$(sql "SELECT source FROM phases WHERE phase = 'cicc'")" "$PWD/m.cu $PWD/k.cu"
}

@test "a header that only device code reads is an input, though the dependency file lacks it" {
    printf '#ifdef __CUDA_ARCH__\n#include "device.h"\n#endif\n' >>k.cu && touch device.h
    command=("${CLANG[@]}" --offload-arch=sm_80 -O2 -MD -MF k.d -c k.cu)
    "${command[@]}" && mv k.d plain.d
    T "${command[@]}"
    cmp plain.d k.d
    is "$(sql 'SELECT text FROM header JOIN string ON string.id = path_id WHERE digest NOT NULL')" "$PWD/device.h"
    is "$(sql 'SELECT input_digest NOT NULL FROM unit')" 1
}

@test "behind a script and behind ccache it is still clang" {
    printf '#!/bin/sh\n%s --offload-arch=sm_80 "$@"\n' "${CLANG[*]}" >cudac && chmod +x cudac
    T ./cudac -O2 -c k.cu
    for _ in 1 2; do CCACHE_DIR=$BOX/ccache T ccache "${CLANG[@]}" --offload-arch=sm_80 -O2 -c k.cu; done
    is "$(sql 'SELECT driver, cache, name FROM calls JOIN kernels ON call_id = id ORDER BY id')" \
        "clang|NULL|_Z5twicePf clang|miss|_Z5twicePf clang|hit|_Z5twicePf"
}
