#!/usr/bin/env bats
# A library's kernels are charged to the project's code that caused them.
load ../helper

setup_file() {
    enter "$BATS_FILE_TMPDIR"
    cat >common.cuh <<'END'
#include <thrust/execution_policy.h>
#include <thrust/logical.h>
#include <thrust/reduce.h>
namespace app {
struct IsOne { __host__ __device__ bool operator()(int x) const { return x == 1; } };
inline bool has_one(int *values, int count)
{
    return thrust::any_of(thrust::device, values, values + count, IsOne{});
}
template <class T> T total(T *values) { return thrust::reduce(thrust::device, values, values + 9); }
template <class T> bool all_large(T *values)
{
    return thrust::all_of(thrust::device, values, values + 9, [] __device__(T x) -> bool { return x > 9; });
}
}
END
    echo '#include "common.cuh"' >outer.cuh
    echo '#include "outer.cuh"' | tee idle.cu >busy.cu
    T run --quiet --label before -- sh -c 'nvcc -O2 -arch=sm_80 --extended-lambda -c busy.cu'
    echo 'bool use(float *a, long *b, int *c, short *d) { using namespace app; return total(a) + all_large(a) + all_large(b) + all_large(c) + all_large(d); }' >>busy.cu
    T run --quiet --label after -- sh -c 'for file in busy idle; do nvcc -O2 -arch=sm_80 --extended-lambda -c $file.cu & done; wait'
}

setup() {
    enter "$BATS_FILE_TMPDIR"
}

said() {
    T "$@" | tr -s ' \n' ' '
}

@test "the function whose lambda the kernels run leads explain, diff and size, at its line" {
    is "$(json '.origins[0] | .name, .kind, .file, .line' explain)" "app::all_large function $PWD/common.cuh 11"
    is "$(json '.origins[0].kernels' explain)" "$(sql "SELECT count(*) FROM kernels WHERE name LIKE '%all_large%'")"
    has "$(said explain)" "app::all_large (common.cuh:11) costs most" "do not tell which call" "another file compiles too"
    has "$(said explain all_large)" "common.cuh:11" "for all_large"
    is "$(json '.origins[0].name' diff before after)" app::all_large
    is "$(json '.rows[0].name' size busy.o --by origin)" app::all_large
    is "$(json '.rows[0].origin' report --by origin)" app::all_large
}

@test "an inline function that nobody calls is found at its line, with the files that compile it" {
    has "$(said explain common.cuh)" "Each of the 2 CUDA files that read it compiles the same" "app::IsOne"
    T explain --recompile busy.cu --format json >answer.json
    call() { jq -r ".calls[] | select(.callee == \"thrust::$1\") | $2" answer.json | xargs; }
    is "$(call any_of '.function, .file, .line, .includers')" "has_one $PWD/common.cuh 8 2"
    is "$(call reduce '.function, .line, .includers')" "app::total 10 null"
    is "$(call all_of '.function, .line')" "app::all_large 13"
    is "$(call any_of .kernels)" "$(sql "SELECT count(*) FROM kernels WHERE source GLOB '*idle.cu' AND name NOT LIKE '%EmptyKernel%'")"
}

@test "names are short and tell their rows apart, and are whole on request and in JSON" {
    T report --kernels --each --slowest 99 busy.cu | sed -n 's/.* sm_80  *//p' | sed 's/  *busy.cu$//' >names
    is "$(sort -u names | wc -l)" "$(json '.kernels | length' report --kernels busy.cu)"
    (($(wc -L <names) < 110))
    whole=$(json '[.kernels[].name] | max_by(length)' report --kernels busy.cu)
    ((${#whole} > 400))
    has "$(T report --kernels --each --slowest 99 --full-names busy.cu | xargs -d '\n')" "$whole"
}

@test "headers that only pass an include on get no row" {
    run -0 json '.headers[].path' explain idle.cu
    has "$output" thrust/
    lacks "$output" outer.cuh
}

@test "cicc's front end agrees with nvcc's own timer, and the parts add up to the compile" {
    nvcc --help | grep -q fdevice-time-trace || skip "this toolkit has no time trace"
    export NVCC_TRACE_DB=$BATS_TEST_TMPDIR/timed.db
    T -arch=sm_80 --extended-lambda --fdevice-time-trace=times -c idle.cu -o timed.o
    own=$(jq '.traceEvents[] | select(.name == "CUDA C++ Front-End") | .dur / 1e6' times.json)
    is "$(sql "SELECT abs(front_end_s / $own - 1) < 0.1 FROM phases WHERE phase = 'cicc'")" 1
    is "$(json '([.parts[].wall_s] | add) / .summary.wall_s | . > 0.999 and . < 1.001' explain idle.cu)" true
    has "$(json '.parts[].part' explain idle.cu)" optimising
}

@test "a library's headers come after the project's own, however many files read them" {
    enter "$BATS_TEST_TMPDIR"
    mkdir -p src include library/include
    touch include/own.h library/include/logging.h
    printf '#include "logging.h"\n#include "own.h"\n' >src/a.c
    echo '#include "logging.h"' >src/b.c
    T run --quiet -- gcc -Iinclude -Ilibrary/include -c src/a.c src/b.c
    is "$(json '.headers[].path' report --rebuilds)" "$PWD/include/own.h $PWD/library/include/logging.h"
}
