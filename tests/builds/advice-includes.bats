#!/usr/bin/env bats
# Advice on includes, on programs with traps. Each is built and run before and after.
load ../helper
load advice

@test "an include that a file does not use goes, and one that only seems unused stays" {
    printf '#include <regex>\n#include <cstdio>\nstruct Plugin { Plugin() { puts("registered"); } };\nstatic Plugin plugin;\n' >plugin.h
    printf '#include <regex>\n#define FAST_PATH\n' >tuning.h
    small_files 3
    returns 1 '#include <cub/cub.cuh>' 1
    returns 2 '#include "plugin.h"' 2
    returns 3 '#include "tuning.h"\n#define JOIN(a, b) a##b\n#define TEXT(x) #x\n#define SHOW(x) TEXT(x)' 'sizeof SHOW(JOIN(FAST_, PATH))'
    with_make -O2 u{1..3}.cu main.cu
    result=$(./app) files=$(cksum ./*)
    is "$(json '[.advice[] | select(.id == "unused-include") | .group, .make, .patch] | unique[]' advise --output ../untried)" "null unproven"
    verify --budget 20m
    is "$(cksum ./*)" "$files"
    has "$(advised unused-include '.title, .group')" "remove cub/cub.cuh from u1.cu same-behaviour"
    has "$(dropped unused-include)" "would be lost or would change"
    follow_claims
    is "$(./app)" "$result"
    has "$(cat u2.cu u3.cu)" plugin.h tuning.h
    run -1 grep cub u1.cu
}

@test "under -rdc an include goes unless it defines device code that another file can use" {
    small_files 2
    printf '#include <regex>\ntemplate <class T> __device__ __noinline__ T twice(T x) { return 2 * x; }\ntemplate __device__ int twice(int);\n' >twice.cuh
    returns 1 '#include <thrust/extrema.h>' 1
    returns 2 '#include "twice.cuh"' 2
    with_make '-O2 -rdc=true' u1.cu u2.cu main.cu
    result=$(./app)
    verify --budget 20m
    is "$(advised unused-include '.title, .group')" "remove thrust/extrema.h from u1.cu same-behaviour"
    has "$(dropped unused-include)" "twice would be lost"
    follow unused-include
    is "$(./app)" "$result"
}

@test "an include whose removal leaves every byte as it is claims the same binary" {
    small_files 1
    seq -f 'template <class T> struct Unused%g { T value; int get() { return 1; } };' 20000 >types.h
    returns 1 '#include "types.h"' __LINE__
    with_make -O2 u1.cu main.cu
    result=$(./app)
    strip u1.o -o before.o
    verify
    is "$(advised unused-include .group)" same-binary
    follow unused-include
    is "$(./app)" "$result"
    strip u1.o
    cmp before.o u1.o
}

@test "a header that includes Thrust for one template is split, and its users get the new one" {
    mkdir common
    cat >common/convert.cuh <<'END'
#pragma once
#include <thrust/execution_policy.h>
#include <thrust/transform.h>

namespace app {
struct Twice { __host__ __device__ int operator()(int x) const { return 2 * x; } };

// Doubles each element.
template <class T> void twice_all(T *x, int n) { thrust::transform(thrust::host, x, x + n, x, Twice()); }
template <class T> T twice_one(T x) { twice_all(&x, 1); return x + __LINE__ - __LINE__; }

inline int line() { return __LINE__; }
}
END
    sed -i 's/$/\r/' common/convert.cuh
    small_files 3
    for n in 1 2; do returns $n '#include "common/convert.cuh"' "app::Twice()($n)"; done
    returns 3 '#include "common/convert.cuh"' 'app::twice_one(3)'
    with_make -O2 u{1..3}.cu main.cu
    thrust_readers() { work 'count(DISTINCT source)' headers "header GLOB '*/thrust/transform.h'"; }
    is "$(thrust_readers)" 3
    result=$(./app)
    verify
    is "$(advised heavy-header '.group, .measured, .cpu_share < 0.6')" "same-behaviour 1 true"
    has "$(advised heavy-header '.title, .evidence, .proof')" "split common/convert.cuh" "twice_all, twice_one" "line numbers"
    follow heavy-header
    is "$(./app)" "$result"
    has "$(cat common/convert_thrust.cuh u3.cu)" "Doubles each" '#include "common/convert_thrust.cuh"'
    is "$(thrust_readers)" 1
}

@test "a file that needs a common header's include without naming it gets the include back" {
    printf '#include <regex>\ninline int operator!(dim3) { return 7; }\n' >big.h
    printf '#pragma once\n#include "big.h"' >common.h
    small_files 3
    for n in 1 2; do returns $n '#include "common.h"' $n; done
    returns 3 '#include "common.h"' '!dim3(1)'
    with_make -O2 u{1..3}.cu main.cu
    verify --budget 20m
    follow_claims
    is "$(./app)" "1 2 7 "
    has "$(advised heavy-header .proof)" "Left out: for 1 file"
}

@test "a header that other compiles read too does not get the include, which they could not find" {
    mkdir ../heavy low
    echo '#include <regex>' >../heavy/big.h
    printf '#pragma once\n#include <big.h>\n' >common.h
    printf '#ifdef WITH_REGEX\ninline int matches() { return std::regex_match("a", std::regex("a")); }\n#endif\n' >low/low.h
    small_files 4
    for n in 1 2 3; do returns $n '#include "common.h"' $n; done
    returns 4 '#define WITH_REGEX\n#include "common.h"\n#include "low/low.h"' 'matches()'
    printf '#include "low/low.h"\nint other;\n' >other.cu
    # shellcheck disable=SC2016
    with_make '-O2 $(if $(filter u%,$<),-I../heavy)' u{1..4}.cu other.cu main.cu
    verify --budget 20m
    is "$(advised heavy-header .group)" same-behaviour
    follow heavy-header
    is "$(./app)" "1 2 3 1 "
    run -1 grep '#include' low/low.h
}

@test "a header is left alone if a file that reads it was not compiled in this build" {
    echo '#include <regex>' >common.h
    small_files 3
    for n in 1 2 3; do returns $n '#include "common.h"' $n; done
    with_make -O2 u{1..3}.cu
    has "$(about heavy-header)" "remove regex from common.h"
    rebuild u1.o u2.o
    no_advice heavy-header
}

@test "nor is an include removed that another target of the same source may need, or a link leads to" {
    echo '#include <regex>' >common.h
    small_files 3
    for n in 1 2 3; do returns $n '#include "common.h"' $n; done
    with_make -O2 u{1..3}.cu
    mkdir elsewhere other
    ln -s ../common.h other/linked.h
    echo '#include "linked.h"' >other/linked.cpp
    for other in '-DOTHER u1.cu' other/linked.cpp; do
        # shellcheck disable=SC2086
        T run --quiet -- nvcc -c $other -o other/other.o
        rebuild
        (cd elsewhere && no_advice heavy-header)
    done
    T run --quiet -- nvcc -c c.c -o other/other.o
    rebuild
    has "$(about heavy-header)" "remove regex from common.h"
}

@test "a compile whose list from -MMD leaves out a folder may read any header" {
    mkdir common
    echo '#include <regex>' >common/common.h
    small_files 3
    for n in 1 2 3; do returns $n '#include "common/common.h"' $n; done
    with_make -O2 u{1..3}.cu
    printf '#include <common.h>\nstd::regex *pattern;\n' >other.cpp
    T run --quiet -- g++ -MMD -isystem common -c other.cpp
    is "$(tr -d '\n' <other.d)" "other.o: other.cpp"
    rebuild
    no_advice heavy-header
    echo 'int other;' >other.cpp
    T run --quiet -- g++ -MMD -c other.cpp
    rebuild
    has "$(about heavy-header)" "remove regex from common/common.h"
}

@test "a source that gets its include back is proven again in its other compile" {
    printf '#include <regex>\n#define MARK 1\ninline int operator!(dim3) { return 7; }\n' >big.h
    printf '#pragma once\n#include "big.h"' >common.h
    small_files 3
    for n in 1 2; do returns $n '#include "common.h"' $n; done
    cat >u3.cu <<'END'
#include <cstdio>
#define JOIN(a, b) a##b
enum { early = 0
#if JOIN(MA, RK)
    + 1
#endif
};
#include "common.h"
#ifdef SECOND
int second() { return early; }
#else
int f3() { return !dim3(1); }
#endif
END
    sed -i 's/int main() {/int second();\n& printf("%d ", second());/' main.cu
    with_make -O2 u{1..3}.cu
    # shellcheck disable=SC2016
    printf 'all: app\napp: main.o second.o\nsecond.o: u3.cu\n\t$(NVCC) $(NVCCFLAGS) -DSECOND -c $< -o $@\n' >>Makefile
    rebuild
    is "$(./app)" "0 1 2 7 "
    verify --budget 20m
    has "$(cat "$BOX/progress")" "heavy-header fails for u3.cu: second would be lost or would change"
    follow_claims
    is "$(./app)" "0 1 2 7 "
}

@test "a change after which the program does not link is dropped" {
    printf '#include <regex>\n#include <vector>\ntemplate void std::vector<short>::resize(size_t);\n' >instances.h
    small_files 1
    returns 1 '#include "instances.h"' 1
    printf '#include <vector>\nextern template void std::vector<short>::resize(size_t);\nint main(int n, char **) { std::vector<short> v; (v.*(void (std::vector<short>::*volatile)(size_t))&std::vector<short>::resize)(n); }\n' >main.cu
    with_make -O0 u1.cu main.cu
    verify
    has "$(dropped unused-include)" "app (link) does not link"
}
