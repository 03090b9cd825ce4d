#!/usr/bin/env bats
# Each kind of advice on a real build that calls for it, and none on one that does not.
load ../helper

# Fails if that advice is given, or if there is no answer.
no_advice() {
    is "$(json "[.advice[].id] | index(\"$1\")" advise "${@:2}")" null
}

advice() {
    json '[.advice[].id] | sort[]' advise "$@"
}

# Usage: about ID ARGUMENT...
about() {
    json ".advice[] | select(.id == \"$1\") | .title, .evidence, .make, .cmake, .price" advise "${@:2}"
}

# Usage: build JOBS FLAGS SOURCE...
build() {
    # shellcheck disable=SC2016
    printf 'all: %s\n%%.o: %%.cu\n\tnvcc $(NVCCFLAGS) -c $< -o $@\n' "$(printf '%s.o ' "${@:3}")" >Makefile
    T run --quiet -- make -sB -j"$1" NVCCFLAGS="$2"
}

@test "one small file needs no advice, and no build is an error" {
    run -2 nvcc-trace advise
    has "$output" "no compile to replay"
    build 1 -O2 k
    is "$(advice --cores 8)" ""
    has "$(T advise)" "No change was found" estimate
}

@test "less optimisation is advised where making code takes CPU time, and not for a wait" {
    nvcc --help | grep -q -e -Ofc || skip "this nvcc is older than -Ofc"
    build 1 -O2 k
    # The record is made to say that cicc first waited for the disk, and then that it worked.
    sqlite3 "$NVCC_TRACE_DB" "UPDATE step SET wall_s = 5, cpu_s = 0.3 WHERE phase = 'cicc'"
    no_advice fast-compile
    sqlite3 "$NVCC_TRACE_DB" "UPDATE step SET cpu_s = 5 WHERE phase = 'cicc'"
    has "$(about fast-compile)" -Ofc=max "times slower"
}

@test "jobs follow the cores and the memory; a serial build's order is called inferred" {
    for name in a b c d; do cp k.cu $name.cu; done
    build 1 -O2 a b c d
    has "$(about parallelism --cores 4)" "make -j4" "cmake --build build -j4"
    is "$(json '.advice[0].saving_share > 0.55' advise --cores 4)" true
    peak=$(sql 'SELECT max(peak_rss_bytes) FROM calls')
    has "$(about parallelism --cores 4 --memory $((peak * 3))B)" "make -j2"
    has "$(about parallelism --cores 4 --jobs 4 --memory $((peak * 3))B)" "make -j2" "-j4 may need"
    has "$(T advise --memory 10MiB)" "Nothing fits"
    has "$(T advise | tr -s '\n ' ' ')" "side by side is inferred"
    touch a.cu && T run --quiet -- make -s NVCCFLAGS=-O2
    has "$(T advise)" "for 4 calls"
}

@test "architectures: threads, the cost of each, and the local GPU alone" {
    build 1 "-gencode arch=compute_80,code=sm_80 -gencode arch=compute_86,code=sm_86 -gencode arch=compute_90,code=sm_90" varied
    has "$(about parallelism --cores 8)" "NVCC_APPEND_FLAGS=--threads=3"
    has "$(about one-architecture)" "such as sm_90" "(80, 86)" "CMAKE_CUDA_ARCHITECTURES=90-real"
    nvcc -cubin -arch=sm_86 varied.cu
    is "$(json '.architectures[] | select(.arch == "sm_86") | .code_bytes / '"$(stat -c %s varied.cubin)"' * 10 | round' advise)" 10
    no_advice parallelism --cores 1
}

@test "a long file that starts last should start first, and be split at its kernels" {
    cp slow.cu long.cu
    for name in a b c d; do cp k.cu $name.cu; done
    build 2 -O2 a b c d long
    has "$(about start-first --cores 2)" "start long.cu" "list long.o"
    has "$(about split --cores 8 --jobs 8)" "split long.cu" "churn<" long_2.cu
    is "$(json '.critical_path | max_by(.wall_s).name' advise)" long.cu
}

@test "a .cu file without device code can go to the host compiler; one with a launch cannot" {
    echo 'cudaError_t wait() { return cudaDeviceSynchronize(); }' >plain.cu
    printf '__global__ void elsewhere();\nvoid go() { elsewhere<<<1, 1>>>(); }\n' >launch.cu
    echo '__device__ int counter;' >variable.cu
    build 1 -O2 plain launch variable
    is "$(json '.advice[] | select(.id == "host-only") | .files[]' advise)" "$PWD/plain.cu"
    about host-only | sed -E 's/.* (plain.o: [^,]*),.*/override \1/; s/override (plain.o:)/\1 override/' >>Makefile
    T run --quiet -- make -sB NVCCFLAGS=-O2
    is "$(json '.files[] | select(file == "plain.cu") | .cicc_s' report)" null
    no_advice host-only
}

@test "a source compiled twice alike is a duplicate, and a rebuild is what a cache saves" {
    T run --quiet -- sh -c 'nvcc -c k.cu -o one.o && nvcc -c k.cu -o two.o && nvcc -DOTHER -c k.cu -o three.o'
    has "$(about duplicate-compile)" "k.cu: 1 compile"
    no_advice cache
    T run --quiet -- sh -c 'nvcc -c k.cu -o one.o && nvcc -O1 -c k.cu -o three.o'
    has "$(about cache)" "1 of 2 files" ccache
    no_advice duplicate-compile
}

@test "one template kernel in several files is named" {
    sed '$d' slow.cu >shared.cuh
    printf '#include "shared.cuh"\ntemplate void launch<1, 2, 3>(float *);\n' >a.cu
    printf '#include "shared.cuh"\ntemplate void launch<2, 3, 4>(float *);\n' >b.cu
    build 1 -O2 a b
    has "$(about repeated-kernel)" "instantiate 2 kernels" "churn<2> (2 files)" b.cu
}

@test "a heavy library behind a common header is named, and the standard library is not" {
    for name in a b c; do (echo '#include "common.h"' && cat k.cu) >$name.cu; done
    echo '#include <fstream>' >common.h
    build 2 -O2 a b c
    no_advice heavy-header
    echo '#include <cub/cub.cuh>' >common.h
    build 2 -O2 a b c
    has "$(about heavy-header)" "remove <cub/cub.cuh> from common.h"
}

@test "a generated header is a wait that is inferred, and that more jobs do not remove" {
    # shellcheck disable=SC2016
    printf 'all: k.o j.o\nmade.h: m.o\n\tsleep 2\n\ttouch $@\nk.o j.o: made.h\n%%.o: %%.cu\n\tnvcc -c $<\n' >Makefile
    T run --quiet -- make -s -j4
    is "$(json '.summary.inferred_waits, (.critical_path[:2][] | .name, .order)' advise)" "1 m.cu known (not traced) inferred"
    is "$(json '.critical_path[1].wall_s >= 2' advise --cores 16 --jobs 16)" true
}

@test "a debug flag is priced from the file's own history" {
    build 1 -O2 k
    build 1 "-O2 -G" k
    # Whether -G slows a small compile is chance, so the record is made to say each in turn.
    sqlite3 "$NVCC_TRACE_DB" 'UPDATE unit SET cpu_s = iif(call_id = (SELECT max(call_id) FROM unit), 4, 2)'
    has "$(about debug-flag)" "leave out -G" "known from earlier builds"
    sqlite3 "$NVCC_TRACE_DB" 'UPDATE unit SET cpu_s = 6 - cpu_s'
    no_advice debug-flag
}

@test "a host file under two configurations is no duplicate, and a device function no host code" {
    for type in float double; do mkdir $type && echo "typedef $type real;" >$type/config.h; done
    (echo '#include <config.h>' && echo '#include <regex>' && echo 'real half(real x) { return x / 2; }') >half.cpp
    echo '#define BOTH __host__ __device__' >both.h
    printf '#include "both.h"\nBOTH int next(int x) { return x + 1; }\n' >next.cu
    T run --quiet -- sh -c 'env -C float g++ -I. -c ../half.cpp && env -C double g++ -I. -c ../half.cpp && nvcc -dc next.cu'
    no_advice duplicate-compile
    no_advice host-only
}
