#!/usr/bin/env bats
# Advice that has a price or needs a person, written for each build system and then followed.
load ../helper
load advice

needs_cuda_12_9() {
    nvcc --help | grep -q -e -Ofc || skip "this nvcc is older than 12.9"
}

# A kernel with two switches, of which the project has a macro for one.
with_switches() {
    cat >switches.h <<'END'
#define BOOL_SWITCH(COND, NAME, ...) if (COND) { constexpr static bool NAME = true; __VA_ARGS__; } else { constexpr static bool NAME = false; __VA_ARGS__; }
#ifdef APP_NO_NOISE
#define NOISE_SWITCH(COND, NAME, ...) { constexpr static bool NAME = false; __VA_ARGS__; }
#else
#define NOISE_SWITCH BOOL_SWITCH
#endif
END
    cat >run.cu <<'END'
#include "switches.h"
template <bool Has_noise, bool Is_wide> __global__ void run(double *x)
{
#pragma unroll
    for (int i = 0; i < 12; i++)
        x[i] = pow(x[i], 1.7 + Is_wide) + (Has_noise ? lgamma(x[i]) * erfinv(x[i]) : 0);
}
void start(double *x, bool noise, bool wide) { NOISE_SWITCH(noise, Has_noise, BOOL_SWITCH(wide, Is_wide, run<Has_noise, Is_wide><<<1, 1>>>(x))) }
END
    printf 'int has_noise()\n{\n#ifdef APP_NO_NOISE\n    return 0;\n#endif\n    return 1;\n}\n' >api.cpp
}

has_no_noise() {
    is "$(sql "SELECT count(*) FROM kernels WHERE call_id = (SELECT max(call_id) FROM kernels)")" 2
    is "$(sql "SELECT count(*) FROM flags WHERE flag = '-DAPP_NO_NOISE'")" 2
}

@test "launch code gets -O1 under -O3 and under -Xcompiler -O3, with no warning; real host code keeps -O3" {
    launches many.cu
    printf '#include <algorithm>\n#include <vector>\n%s\nvoid order(std::vector<float> &v) { std::sort(v.begin(), v.end()); }\n' "$(cat k.cu)" >sort.cu
    for flags in -O3 '-Xcompiler -O3' '-O3 -Xcompiler -O3'; do
        with_make "-std=c++17 $flags" many.cu sort.cu
        kernels=$(kernels_in many.o)
        T advise --output ../advice --format json >../answer.json
        is "$(advised host-opt '.group, (.files[] | ltrimstr($ENV.PWD))')" "trade /many.cu"
        follow host-opt
        is "$(last_flags many.cu host_opt) $(last_flags sort.cu host_opt) $(cat ../warnings)" "1 3 "
        is "$(kernels_in many.o)" "$kernels"
    done
    has "$(make -nB NVCCFLAGS='-O2 -G' many.o)" "nvcc -O2 -G -c"
}

@test "under CMake two trades replace flags of one file, in the recorded configuration alone" {
    needs_cuda_12_9
    launches many.cu && echo '__device__ int table[4000000] = {1, 2, 3}; __global__ void at(int *i) { *i = table[*i]; }' >>many.cu
    export FLAGS='-std=c++17 -compress-mode=size'
    with_cmake many.cu k.cu
    sqlite3 "$NVCC_TRACE_DB" "UPDATE step SET wall_s = 2, cpu_s = 2 WHERE phase = 'fatbinary'"
    T advise --output ../advice --format json >../answer.json
    echo 'set_property(GLOBAL PROPERTY RULE_LAUNCH_COMPILE ccache)' >>CMakeLists.txt
    export CCACHE_DIR=$BOX/cache
    follow host-opt compression
    is "$(last_flags many.cu host_opt) $(cat ../warnings)" "1 "
    arguments=$(last_flags many.cu argv)
    has "$arguments" -compress-mode=balance && lacks "$arguments" =size ADVISED
    rebuild
    is "$(last_flags many.cu cache)" hit
    configure other RelWithDebInfo
    T run --quiet -- cmake --build other >/dev/null
    is "$(last_flags many.cu "host_opt, argv GLOB '*=size*'")" "2|1"
}

@test "flags that a recipe spells out become a variable, and leaving out -g keeps -O2" {
    git init -q && launches many.cu
    printf 'many.o: many.cu\n\tnvcc -std=c++17 -O2 -g -c many.cu -o many.o\n' >Makefile
    rebuild
    verify
    has "$(advised debug-flag '.make, .measurement')" "git apply debug-flag.patch, and include debug-flag.mk" "every kernel identical"
    follow debug-flag
    is "$(last_flags many.cu 'host_opt, host_debug') $(cat ../warnings)" "2|0 "
}

@test "a goal that adds flags of its own is left alone" {
    launches many.cu
    with_make '-std=c++17 -O3' many.cu
    printf 'debug: NVCCFLAGS += -G\ndebug: all\n' >>Makefile
    T advise --output ../advice >/dev/null
    take host-opt
    has "$(make -nB)" -O1
    has "$(make -nB debug)" "-O3 -G"
}

@test "-Ofc=max states its price first, and reaches no release: not through ccache, nor under CMake" {
    needs_cuda_12_9
    with_make -O2 slow.cu
    release=$(kernels_in slow.o)
    T advise --output ../advice >../said
    has "$(grep -A1 '^[0-9].*Save' ../said | tr -s '\n ' ' ')" "but kernels run 5 to 300 times slower: develop with -Ofc=max"
    CCACHE_DIR=$BOX/cache make -sB -f Makefile -f ../advice/fast-compile.mk NVCC='ccache nvcc'
    [ "$(kernels_in slow.o)" != "$release" ]
    CCACHE_DIR=$BOX/cache make -sB NVCC='ccache nvcc'
    is "$(kernels_in slow.o)" "$release"
    with_cmake slow.cu
    T advise --output ../advice >/dev/null
    take fast-compile
    configure b Release -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
    configure quick Release -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DFAST_COMPILE=ON
    is "$(grep -c Ofc {b,quick}/compile_commands.json | paste -sd ' ')" "b/compile_commands.json:0 quick/compile_commands.json:1"
}

@test "a project's own switch reaches its C++ files too, under plain ninja" {
    git init -q && with_switches
    # shellcheck disable=SC2016
    printf 'rule cuda\n  command = nvcc -O2 -c $in -o $out\nrule cxx\n  command = g++ -c $in -o $out\nbuild run.o: cuda run.cu\nbuild api.o: cxx api.cpp\n' >build.ninja
    T run --quiet -- ninja -j1 >/dev/null
    verify
    has "$(advised feature-macros '.group, .price, .measurement')" "trade the kernels lose the features behind Has_noise" "run.cu took"
    take feature-macros
    T run --quiet -- ninja >/dev/null
    has_no_noise
}

@test "the same under Meson, whose own arguments stay" {
    hide_caches
    with_switches
    printf "project('p', 'cuda', 'cpp')\nstatic_library('p', 'run.cu', 'api.cpp')\n" >meson.build
    mkdir link && ln -s "$NVCC" link/nvcc
    meson setup out --buildtype release -Dcuda_args=-DMINE >/dev/null
    T run --quiet -- meson compile -C out >/dev/null
    eval "$(json '.advice[] | select(.id == "feature-macros") | .make' advise)" >/dev/null
    T run --quiet -- meson compile -C out >/dev/null
    has_no_noise
    has "$(last_flags run.cu argv)" -DMINE
}

@test "the same in setup.py, whose jobs are MAX_JOBS, and which needs ninja to use them" {
    git init -q && with_switches && cp run.cu other.cu
    cat >setup.py <<'END'
import subprocess
# extra_compile_args={"nvcc": ["-G"]}
other = "old_app_2_cuda", {"cxx": ["-O1"], "nvcc": ["-O1"]}
name = "package.app_2_cuda"
extra_compile_args = {"cxx": ["-O2"], 'nvcc': ["-O2"] + ["-DTORCH_EXTENSION_NAME=app_2_cuda"]}
subprocess.check_call(["g++", "-c", "api.cpp", "-DTORCH_EXTENSION_NAME=app_2_cuda"] + extra_compile_args["cxx"])
for source in SOURCES:
    subprocess.check_call(["nvcc", "-c", source] + extra_compile_args["nvcc"])
END
    sed -i 's/SOURCES/"run.cu", "other.cu"/' setup.py
    T run --quiet -- python3 setup.py build_ext
    has "$(about parallelism --cores 4)" "pip install ninja" "MAX_JOBS=3 NVCC_THREADS=1 python3 setup.py build_ext"
    T advise --output ../advice >/dev/null
    take feature-macros
    has "$(cat setup.py)" '{"cxx": ["-O1"], "nvcc": ["-O1"]}'
    sed -i 's/, "other.cu"/,/' setup.py
    T run --quiet -- python3 setup.py build_ext
    has_no_noise
}

@test "Thrust gets one offset type in every file, and its costly call is named with what it costs" {
    grep -qr THRUST_FORCE_64_BIT "$(real_nvcc_folder)"/../{,targets/*/}include/{,cccl/}thrust/system/cuda/detail/dispatch.h 2>/dev/null || skip "this Thrust has no such macro"
    cat >above.cu <<'END'
#include <thrust/execution_policy.h>
#include <thrust/logical.h>
template <class T> bool all_above(const T *x, size_t n, T least)
{
    return thrust::all_of(thrust::device, x, x + n, [=] __device__(T v) { return v > least; });
}
bool check(float *f, double *d, int *i, size_t n) { return all_above(f, n, 0.f) && all_above(d, n, 0.) && all_above(i, n, 0); }
END
    with_make '-O2 --extended-lambda' above.cu k.cu
    before=$(sql "SELECT count(*) FROM kernels WHERE source GLOB '*/above.cu'")
    verify --budget 20m
    has "$(advised cheaper-call '.group, .title, .measurement, .make, .patch')" "by-hand make the call of thrust::all_of in all_above cheaper, at above.cu:5" "with that code gone" "plain kernel"
    is "$(advised cheaper-call '.cpu_share < 0.7, .patch')" "true null"
    is "$(advised feature-macros .id)" ""
    follow thrust-offsets
    has "$(last_flags k.cu argv)" THRUST_FORCE_64_BIT
    is "$(sql "SELECT count(*) < $before FROM kernels WHERE call_id = (SELECT max(id) FROM calls WHERE source GLOB '*/above.cu')")" 1
}

@test "a function with several calls into Thrust is named with them, and not by its first" {
    printf '#include <thrust/execution_policy.h>\n#include <thrust/fill.h>\n#include <thrust/sort.h>\nvoid order(int *x, int n)\n{\n    thrust::fill(thrust::device, x, x + 1, 0);\n    thrust::sort(thrust::device, x, x + n);\n}\n' >order.cu
    with_make -O2 order.cu
    has "$(about cheaper-call)" "the calls of thrust::fill, thrust::sort in order cheaper, at order.cu:5"
}

@test "an inline function whose kernels each includer compiles is named, with its line" {
    printf '#include <thrust/execution_policy.h>\n#include <thrust/sort.h>\nstruct Table {\n    void order(int *x, int n)\n    {\n        thrust::sort(thrust::device, x, x + n);\n    }\n};\n' >table.cuh
    for name in a b c; do printf '#include "table.cuh"\nTable %s;\n' $name >$name.cu; done
    with_make -O2 a.cu b.cu c.cu
    verify --budget 100s
    has "$(advised inline-function '.title, .evidence, .measurement')" "move order out of its header, at table.cuh:6" "each of 3 CUDA files" "with that code gone"
}

@test "inline functions that the same files read get one piece of advice, and no kernel counts twice" {
    cat >table.cuh <<'END'
#include <thrust/execution_policy.h>
#include <thrust/sort.h>
inline void order(int *x, int n) { thrust::sort(thrust::device, x, x + n); }
inline void order(short *x, int n) { thrust::sort(thrust::device, x, x + n); }
END
    echo 'inline void on_host(int *x, int n) { thrust::sort(thrust::host, x, x + n); }' >few.cuh
    for name in a b c; do echo '#include "table.cuh"' >$name.cu; done
    echo '#include "few.cuh"' | tee -a a.cu >>b.cu
    with_make -O2 a.cu b.cu c.cu
    is "$(json '.advice[] | select(.id == "inline-function") | .title' advise)" "move 2 functions out of table.cuh"
    has "$(about inline-function)" "order (table.cuh:3), order (table.cuh:4)"
}

@test "a kernel that several files compile is named, and two kernels of one name are not" {
    sed '$d' slow.cu >shared.cuh
    printf '#include "shared.cuh"\ntemplate void launch<1, 2, 3>(float *);\n' >a.cu
    printf '#include "shared.cuh"\ntemplate void launch<2, 3, 4>(float *);\n' >b.cu
    with_make -O2 a.cu b.cu
    has "$(about repeated-kernel)" "each instance of churn<...> once, at shared.cuh:" "extern template"
    sed s/sinf/cosf/ shared.cuh >other.cuh && sed -i s/shared.cuh/other.cuh/ b.cu
    run -1 cmp -s shared.cuh other.cuh
    rebuild
    no_advice repeated-kernel
}

@test "a library's kernel that several files compile is named, unless a plain function in a header makes it" {
    cat >order.cuh <<'END'
#include <cub/device/device_radix_sort.cuh>
template <class T> void order(T *in, T *out, size_t bytes) { cub::DeviceRadixSort::SortKeys(in, bytes, in, out, 9); }
END
    for name in a b; do printf '#include "order.cuh"\nvoid %s(int *x) { order(x, x, 1); }\n' $name >$name.cu; done
    with_make -O2 a.cu b.cu
    has "$(json '.advice[] | select(.id == "repeated-kernel") | .title, .make' advise)" \
        "each instance of cub::DeviceRadixSort" "extern template" "explain --recompile"
    sed -i 's/template <class T>/using T = int; inline/' order.cuh
    rebuild
    has "$(about inline-function)" "move order out of its header"
    no_advice repeated-kernel
}

@test "a heavy function is no longer inlined, by a patch that git takes" {
    git init -q
    printf '__device__ __forceinline__ double heavy(double x)\r\n{\r\n    return pow(x, 1.7) + lgamma(x) * sin(x) + erfinv(x);\r\n}' >'heavy math.cuh'
    printf '#include "heavy math.cuh"\n__global__ void run(double *x)\n{\n#pragma unroll\n    for (int i = 0; i < 32; i++)\n        x[i] = heavy(x[i]);\n}\n' >run.cu
    with_make -O2 run.cu
    ptx_bytes() { work 'sum(output_bytes)' phases "phase = 'cicc'"; }
    before=$(ptx_bytes)
    verify
    is "$(advised noinline '.measured, .group, .identical, .title')" "1 trade 0 do not inline heavy, at heavy math.cuh:1"
    follow noinline
    is_under 0.2 "$before" "$(ptx_bytes)"
    # A C++ file that reads the header must still compile.
    printf '#include <cuda_runtime.h>\n#include <cmath>\ndouble erfinv(double);\n#include "heavy math.cuh"\n' >host.cpp
    nvcc -c host.cpp
}

@test "a library's header that only host code needs moves out of the CUDA file" {
    mkdir ../library
    printf '#include <regex>\n#include <filesystem>\n#include <future>\n#include <random>\n#include <cub/cub.cuh>\nnamespace big { struct Tensor { float *data; }; }\n' >../library/big.h
    printf '#include <big.h>\n%s\nvoid run(big::Tensor t)\n{\n    twice<<<1, 1>>>(t.data);\n}\n' "$(cat k.cu)" >op.cu
    with_make '-O2 -I../library' op.cu
    verify
    is "$(advised move-host-code '.measured, .cpu_share < 0.5')" "1 true"
    has "$(advised move-host-code .make)" "move run to a C++ file"
}

@test "host code that makes a library's kernels is not sent to a C++ file" {
    mkdir ../library
    cat >../library/big.h <<'END'
#include <filesystem>
#include <future>
#include <random>
#include <regex>
#include <cub/cub.cuh>
namespace big {
template <class T> __global__ void clear_all(T *x) { x[threadIdx.x] = 0; }
template <class T> void clear(T *x) { clear_all<<<1, 32>>>(x); }
}
END
    printf '#include <big.h>\nvoid run(float *x)\n{\n    big::clear(x);\n}\n' >op.cu
    with_make '-O2 -I../library' op.cu
    no_advice move-host-code
    printf '#include <big.h>\nvoid run(float *x, size_t bytes)\n{\n    cub::DeviceReduce::Sum(x, bytes, x, x, 9);\n}\n' >op.cu
    rebuild
    no_advice move-host-code
    rm op.cu
    no_advice move-host-code
}

@test "the default budget stretches to the most promising change; a given one does not" {
    with_switches && cp run.cu other.cu
    with_make -O2 run.cu other.cu
    # The record is made to say that each file took ten minutes.
    sqlite3 "$NVCC_TRACE_DB" "UPDATE step SET wall_s = 600, cpu_s = 600 WHERE phase = 'cicc'; UPDATE unit SET wall_s = 610, cpu_s = 610"
    T advise --verify --budget 1m >../said 2>/dev/null
    said=$(<../said)
    has "$said" "not tried" "That needs about --budget"
    lacks "$said" measured
    verify --jobs 1
    has "$(advised feature-macros '.measured, .measurement')" "1 " "scaled from that to 1 other file"
    run -2 T advise --budget 1m
}
