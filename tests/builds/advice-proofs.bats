#!/usr/bin/env bats
# Advice that claims the same program, on programs with traps. Each is built and run before and after.
load ../helper
load advice

@test "batches of relocatable code keep the program and its kernels" {
    small_files 6
    with_make '-O2 -rdc=true' u?.cu main.cu
    result=$(./app) kernels=$(kernels_in app)
    verify
    follow unity
    is "$(./app)" "$result"
    is "$(kernels_in app)" "$kernels"
}

@test "batches under CMake keep the program and its kernels, and other configurations stay as they are" {
    small_files 12
    # No scan of the text can see this clash.
    echo '#define HELPER static int helper() { return 1; }' >helper.h
    for n in 3 4; do returns $n '#include "helper.h"\nHELPER' 'helper()'; done
    mv u[1-9].cu u1?.cu helper.h "$(mkdir src && echo src)"
    with_cmake src/u*.cu
    cicc_runs() { work 'count(*)' phases "phase = 'cicc'"; }
    before=$(cicc_runs) result=$(b/app) kernels=$(kernels_in b/app)
    verify
    is "$(advised unity '.group, .measured, .identical, (.files | length) >= 9')" "same-behaviour 1 1 true"
    has "$(advised unity .proof)" "1 link worked"
    follow unity
    is "$(b/app)" "$result"
    is "$(kernels_in b/app)" "$kernels"
    is_under 0.6 "$before" "$(cicc_runs)"
    configure debug Debug -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
    is "$(jq -c '[length, any(.command | contains("pre-include"))]' debug/compile_commands.json)" "[13,false]"
    scratch_is_gone
}

@test "batches under make keep macros, overloads, statics and initialisers apart, and follow an edit" {
    small_files 12
    echo -e '#ifndef LIMIT\n#define LIMIT DEFAULT\n#endif' >limit.h
    echo 'static int next() { static int count; return ++count; }' | sed '1i #pragma once' >next.h
    returns 1 'enum { A = 10 };\n#define DEFAULT_1\n#ifndef LIMIT\n#include "one.h"\n#endif' LIMIT
    returns 2 '#ifndef LIMIT\n#include "two.h"\n#endif' LIMIT
    echo '#define LIMIT 10' >one.h && echo '#define LIMIT 20' >two.h
    echo 'static int pick(int) { return 1; }' >int.h && echo 'static int pick(double) { return 2; }' >double.h
    returns 3 '#include "int.h"' 'pick(1)'
    returns 4 '#include "double.h"' 'pick(1)'
    for n in 5 6; do returns $n '#include "next.h"' 'next()'; done
    returns 7 '#include <cstdio>\nstatic int said = puts("seven");' said
    with_make -O2 u{1..12}.cu main.cu
    result=$(./app)
    is "$result" $'seven\n10 20 1 2 1 1 6 8 9 10 11 12 '
    verify --jobs 1 --budget 20m
    is "$(advised unity '.group, .measured, (.measurement | contains("u7.cu"))')" "same-behaviour 1 false"
    follow unity
    is "$(./app)" "$result"
    is "$(cat ../warnings)" ""
    sed -i 's/return [0-9]*;/return 0;/' u9.cu u10.cu
    make -s
    is "$(./app)" $'seven\n10 20 1 2 1 1 6 8 0 0 11 12 '
}

@test "a proof that lacks time says what has stood in its way so far" {
    small_files 16
    printf '#pragma once\nstatic int next() { static int count; return ++count; }\n' >next.h
    for n in {1..16}; do returns "$n" '#include "next.h"' 'next()'; done
    with_make -O2 u{1..16}.cu
    # The record is made to say that each step took a minute, so the budget has room for few batches.
    sqlite3 "$NVCC_TRACE_DB" "UPDATE step SET wall_s = 60, cpu_s = 60; UPDATE unit SET wall_s = 480, cpu_s = 480"
    verify --jobs 1 --budget 240m
    has "$(advised unity '.group, .proof')" "unproven not finished" "the variables in next, at next.h:2"
}

@test "a batch in which a kernel would get another constant is not made" {
    small_files 4
    for n in 1 2 3 4; do
        echo "#define LIMIT $n" >"limit$n.h"
        printf '#ifndef LIMIT\n#include "limit%d.h"\n#endif\n__global__ void own%d(int *x) { *x = LIMIT; }\n' "$n" "$n" >>"u$n.cu"
    done
    with_make -O2 u{1..4}.cu main.cu
    verify --jobs 1
    is "$(advised unity .id)" ""
    has "$(dropped unity)" "would be lost or would change"
    [ ! -e ../advice/unity.mk ]
}

@test "seeded programs with traps print the same after all advice of the first two groups" {
    RANDOM=${TEST_SEED:-26}
    for round in 1 2; do
        mkdir "$BOX/work/round$round" && cd "$BOX/work/round$round"
        small_files 6
        printf '#pragma once\nstatic int calls;\ninline int shared() { static int n; return ++n; }\n' >state.h
        for n in 1 2 3 4 5 6; do
            value=$((RANDOM % 90 + 10)) heavy='#include <regex>\n'
            case $((RANDOM % 7)) in
            0) header="#ifndef SIZE\n#define SIZE $value\n#endif" use=SIZE ;;
            1) header="static int choose($([ $((n % 2)) = 0 ] && echo long || echo int)) { return $value; }" use='choose(1)' ;;
            2) header='#include "state.h"' use='++calls + shared()' ;;
            3) header="$heavy#include <cstdio>\nstatic int hello$n = printf(\"[$value]\");" use=$value ;;
            4) header="$heavy#include <cstdio>\n__attribute__((constructor)) static void start$n() { printf(\"($value)\"); }" use=$value ;;
            5) header="$heavy#pragma pack(1)" use='[] { struct Pair { char c; long l; }; return int(sizeof(Pair)); }()' ;;
            6) header=$heavy use=$value ;;
            esac
            printf '%b\n' "$header" >"h$n.h"
            returns $n "#include \"h$n.h\"" "$use"
        done
        if [ $round = 2 ]; then with_cmake u?.cu && app=b/app; else with_make -O2 u?.cu main.cu && app=./app; fi
        result=$($app)
        verify --jobs 1 --budget 20m
        jq -r '.advice[] | select(.group // "" | startswith("same")) | .id' "$BOX/answer.json" >>"$BOX/followed"
        follow_claims
        is "$($app)" "$result"
    done
    has "$(cat "$BOX/followed")" unity unused-include
}
