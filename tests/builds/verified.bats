#!/usr/bin/env bats
# Advice that is tried before it is given, and then followed to the letter.
load ../helper

# Usage: verified ID FILTER. Keeps the answer of `advise --verify` in answer.json.
verified() {
    [ -e answer.json ] || T advise --verify --output ../advice --format json >answer.json 2>/dev/null
    jq -r ".advice[] | select(.id == \"$1\") | $2" answer.json | paste -sd ' '
}

cpu_seconds() {
    json .summary.cpu_s report --build last
}

# Usage: is_below SHARE BEFORE. Compares the last build's CPU time.
is_below() {
    jq -en "$(cpu_seconds) < $1 * $2" >/dev/null || fail "$(cpu_seconds) s is not under $1 of $2 s"
}

keeps_kernels() {
    is "$(json '.summary | .changed_kernels + .gone_kernels + .new_kernels' diff last~1 last)" 0
}

cmake_project() {
    printf 'cmake_minimum_required(VERSION 3.19)\nproject(p CXX CUDA)\nadd_library(p STATIC %s)\n' "$*" >CMakeLists.txt
    cmake -B b -DCMAKE_BUILD_TYPE=Release -DCMAKE_CUDA_ARCHITECTURES="${ARCHS:-80}" -DCMAKE_CUDA_FLAGS="-L$(dirname "$NVCC")/../lib ${FLAGS:-}" >/dev/null
    T run --quiet -- cmake --build b -j2 >/dev/null
}

# Usage: follow_with_cmake ID
follow_with_cmake() {
    echo "include($BOX/advice/$1.cmake)" >>CMakeLists.txt
    cmake b >/dev/null
    T run --quiet -- cmake --build b -j2 --clean-first >/dev/null
}

@test "a heavy function is no longer inlined, by a patch that git takes, and the tree is untouched" {
    git init -q
    printf '__device__ __forceinline__ double heavy(double x)\r\n{\r\n    return pow(x, 1.7) + lgamma(x) * sin(x) + erfinv(x);\r\n}' >'heavy math.cuh'
    printf '#include "heavy math.cuh"\n__global__ void run(double *x)\n{\n#pragma unroll\n    for (int i = 0; i < 32; i++)\n        x[i] = heavy(x[i]);\n}\n' >run.cu
    T run --quiet -- nvcc -O2 -c run.cu
    before=$(cpu_seconds) files=$(cksum ./*)
    T advise --verify --output ../advice --format json >../answer.json 2>/dev/null
    is "$(cksum ./*)" "$files"
    mv ../answer.json .
    is "$(verified noinline '.measured, .group, .identical, .title')" "1 other-code 0 do not inline heavy, at heavy math.cuh:1"
    is "$(verified unroll .measured)" 1
    git apply --check "$(verified unroll .patch)"
    git apply "$(verified noinline .patch)"
    T run --quiet -- nvcc -O2 -c run.cu
    is_below 0.6 "$before"
    scratch_is_gone
}

@test "an include that a file does not use is named and measured; one that it uses is not" {
    git init -q
    echo '#include <cub/cub.cuh>' | cat - k.cu >idle.cu
    printf '#include <cub/cub.cuh>\n__global__ void lane(int *x) { *x = cub::WarpReduce<int>(*(cub::WarpReduce<int>::TempStorage *)x).Sum(*x); }\n' >busy.cu
    T run --quiet -- sh -c 'nvcc -O2 -c idle.cu && nvcc -O2 -c busy.cu'
    is "$(json '.advice[] | select(.id == "unused-include") | .title, .measured' advise)" "remove <cub/cub.cuh> from idle.cu 0"
    has "$(T advise)" "a guess): remove <cub/cub.cuh>"
    is "$(verified unused-include '.measured, .identical, .cpu_share < 0.6')" "1 1 true"
    git apply "$(verified unused-include .patch)"
    cmp idle.cu k.cu
}

@test "an include that only seems unused is dropped when it is tried" {
    printf '#include <cub/cub.cuh>\n__device__ inline int operator+(dim3 a, dim3 b) { return a.x + b.x; }\n' >sum.cuh
    printf '#include "sum.cuh"\n__global__ void f(int *x) { *x = blockDim + gridDim; }\n' >adding.cu
    T run --quiet -- nvcc -O2 -c adding.cu
    is "$(verified unused-include .id)" ""
    has "$(jq -r '.dropped[].reason' answer.json)" "adding.cu does not compile"
}

@test "forty small files, two of which clash, become batches that compile" {
    for n in $(seq 40); do printf '#include <cuda_fp16.h>\n__global__ void k%d(half *x) { *x = %d; }\n' "$n" "$n" >"u$n.cu"; done
    # No scan of the text can see this clash.
    echo '#define HELPER static __device__ int helper() { return 1; }' >helper.h
    for n in 3 4; do printf '#include "helper.h"\nHELPER\n' >>"u$n.cu"; done
    cmake_project u?.cu u??.cu
    before=$(cpu_seconds)
    is "$(verified unity '.measured, .identical, (.files | length) > 35')" "1 1 true"
    follow_with_cmake unity
    keeps_kernels
    is_below 0.5 "$before"
}

@test "one run of cicc serves architectures with the same PTX, and not one that has its own" {
    printf '__global__ void own(int *x)\n{\n#if __CUDA_ARCH__ >= 900\n    *x = 1;\n#endif\n}\n' | cat - j.cu >own.cu
    ARCHS='80-real;86-real;89-real;90' cmake_project own.cu
    is "$(verified shared-ptx '.measured, .identical')" "1 1"
    has "$(verified shared-ptx .make)" "arch=compute_80,code=sm_89" "arch=compute_90,code=sm_90" "arch=compute_90,code=compute_90"
    follow_with_cmake shared-ptx
    keeps_kernels
    is "$(sql "SELECT count(*) FROM phases WHERE phase = 'cicc' AND call_id = (SELECT max(id) FROM calls WHERE source NOT NULL)")" 2
}

@test "launch code is not optimised, and compression is quick, through the makefile" {
    {
        echo 'template <int N> __global__ void k(float *x, int a, int b, int c, int d) { x[a] = x[b] * N + x[c] / x[d]; }'
        echo 'template <int N> void go(float *x) { k<N><<<1, N>>>(x, 1, 2, 3, 4); if constexpr (N > 1) go<N - 1>(x); }'
        echo 'template void go<150>(float *);'
    } >many.cu
    printf 'many.o: many.cu\n\tnvcc -O3 -std=c++17 -compress-mode=size -c many.cu -o many.o\n' >Makefile
    T run --quiet -- make -s
    is "$(verified host-opt '.measured, .identical')" "1 1"
    is "$(jq -r '.combinations[0] | .group, (.ids | contains("host-opt"))' answer.json | paste -sd ' ')" "same-code true"
    echo "include $BOX/advice/host-opt.mk" >>Makefile
    T run --quiet -- make -sB 2>/dev/null
    keeps_kernels
    is "$(json '.files[0].host_opt' report)" 0
    is "$(json '.variants[1].flags' try many.cu --together --remove -O0 --remove -O3 --add -O1 --compiles 1 | cut -d' ' -f1)" -O1
}

@test "the standard headers of C++ files are precompiled" {
    for n in $(seq 24); do printf '#include <filesystem>\n#include <regex>\nint f%d() { return 1; }\n' "$n" >"h$n.cpp"; done
    cmake_project h*.cpp
    before=$(cpu_seconds)
    is "$(verified precompiled-header '.measured, .cpu_share < 0.6')" "1 true"
    follow_with_cmake precompiled-header
    is_below 0.9 "$before"
}

@test "a library's header that only host code needs moves out of the CUDA file" {
    mkdir ../library
    printf '#include <regex>\n#include <filesystem>\n#include <future>\n#include <random>\n#include <cub/cub.cuh>\nnamespace big { struct Tensor { float *data; }; }\n' >../library/big.h
    printf '#include <big.h>\n%s\nvoid run(big::Tensor t)\n{\n    twice<<<1, 1>>>(t.data);\n}\n' "$(cat k.cu)" >op.cu
    T run --quiet -- nvcc -O2 -I../library -c op.cu
    is "$(verified move-host-code '.measured, .identical, .cpu_share < 0.5')" "1 1 true"
    has "$(verified move-host-code .make)" "move run to a C++ file"
}

@test "cores that others keep busy are not idle" {
    for name in a b; do cp k.cu $name.cu; done
    printf 'all: a.o b.o\n%%.o: %%.cu\n\tnvcc -c $<\n' >Makefile
    others=()
    for _ in $(seq $((2 * $(nproc)))); do
        sh -c 'while :; do :; done' 3>&- &
        others+=($!)
    done
    T run --quiet -- make -sj1 a.o b.o || true
    kill "${others[@]}"
    is "$(json '[.advice[].id] | index("parallelism")' advise)" null
    has "$(T advise)" "busy with other work"
}

@test "nothing runs past the budget, and what was not tried stays a guess" {
    T run --quiet -- nvcc -O2 -c slow.cu
    is "$(json '[.advice[].measured] | unique[]' advise --verify --budget 1s)" 0
    has "$(T advise --verify --budget 1s)" "could not be tried"
    run -2 T advise --budget 1m
}
