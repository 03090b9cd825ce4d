#!/usr/bin/env bats
# Plain nvcc and the wrapper, side by side. tests/run runs this once for each TOOLKIT.
load ../helper

@test "-c with dependency files" {
    as_plain -c k.cu -MD -MF k.d -MT target -arch=sm_80
    is "$(sql 'SELECT substr(toolkit_version, 1, 4), archs FROM calls')" "$TOOLKIT|[\"sm_80\",\"compute_80\"]"
    is "$(sql "SELECT phase FROM phases WHERE phase != 'other' ORDER BY 1")" "as cc1plus cicc cudafe++ fatbinary preprocess preprocess ptxas"
}

@test "-g, -G and -lineinfo" {
    as_plain -c k.cu -g -lineinfo
    as_plain -c k.cu -G
    as_plain -c k.cu -lineinfo
    is "$(sql 'SELECT host_debug, device_debug, lineinfo FROM calls; SELECT count(*) FROM kernels')" "1|0|1 0|1|0 0|0|1 3"
}

@test "-dc, -dlink, -lib, -shared and a link" {
    as_plain -dc k.cu m.cu -Xcompiler -fPIC
    as_plain -dlink k.o m.o
    as_plain -lib k.o -o libk.a
    as_plain -shared k.o -o libk.so -Xcompiler -fPIC
    as_plain m.o libk.a -o app
    is "$(sql 'SELECT kind FROM calls')" "compile device-link archive link link"
    is "$(sql 'SELECT count(*) FROM calls WHERE output IS NULL')" 1
}

@test "-dlto, whose kernels are made by the link" {
    echo '__global__ void twice(float *); int main() { twice<<<1, 1>>>(0); }' >use.cu
    as_plain -dc -dlto -arch=sm_80 k.cu use.cu
    as_plain -dlto -arch=sm_80 k.o use.o -o app
    is "$(sql 'SELECT ptxas_opt FROM calls LIMIT 1; SELECT source, arch, name FROM kernels')" "NULL NULL|sm_80|_Z5twicePf"
    has "$(sql 'SELECT archs FROM calls LIMIT 1')" lto_80
}

@test "-ptx, -cubin, -fatbin and -optix-ir" {
    for mode in -ptx -cubin -fatbin -optix-ir; do as_plain $mode -arch=sm_80 k.cu; done
    is "$(sql 'SELECT output FROM calls ORDER BY id')" "$PWD/k.ptx $PWD/k.cubin $PWD/k.fatbin $PWD/k.optixir"
}

@test "-E, -M and -cuda" {
    as_plain -E k.cu
    as_plain -M k.cu
    as_plain -cuda k.cu
}

@test "-run, whose program sees nothing of the probe" {
    printf '#include <stdio.h>\n#include <stdlib.h>\nint main() { puts(getenv("LD_PRELOAD") ? "probe" : "clean"); return 3; }\n' >env.cu
    COMPARE_FAILS=1 as_plain -run env.cu
}

@test "-x cu, and a source on stdin" {
    cp k.cu k.txt
    as_plain -x cu -c k.txt
    COMPARE_STDIN='int f() { return 1; }' as_plain -x c++ -c - -o in.o
}

@test "--threads and --split-compile" {
    as_plain -c varied.cu --threads 2 -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90
    is "$(sql "SELECT arch FROM phases WHERE phase = 'ptxas' ORDER BY 1")" "sm_80 sm_90"
    [ "$TOOLKIT" = 12.0 ] || as_plain -c varied.cu --split-compile 2
}

@test "options files and the two flag variables" {
    echo '-O2 "-DA=a b" k.cu' >a.rsp
    NVCC_PREPEND_FLAGS=-lineinfo NVCC_APPEND_FLAGS='-maxrregcount 40' as_plain -c --options-file a.rsp
    is "$(sql 'SELECT host_opt, lineinfo, maxrregcount, source FROM calls')" "2|1|40|$PWD/k.cu"
}

@test "clang as the host compiler" {
    as_plain -ccbin clang++ -allow-unsupported-compiler -O2 k.cu m.cu -o app
    is "$(sql "SELECT DISTINCT phase FROM phases WHERE source LIKE '%k.cu' ORDER BY 1")" "cc1plus cicc cudafe++ fatbinary preprocess ptxas"
    has "$(sql 'SELECT host_compiler, host_opt FROM calls')" clang "|2"
}

@test "odd paths" {
    mkdir "a b" out
    cp k.cu "a b/it's ü 1.cu"
    as_plain -c "a b/it's ü 1.cu" -odir out
    is "$(sql 'SELECT output FROM calls')" "$PWD/out/it's ü 1.o"
    cp k.cu a,b.cu
    COMPARE_FAILS=1 as_plain -c a,b.cu
}

@test "warnings, and errors of each step" {
    echo '__global__ void k() { int unused; } int f() { }' >warn.cu
    as_plain -c warn.cu -Xcompiler -Wall
    COMPARE_FAILS=1 as_plain -c warn.cu -Werror all-warnings
    echo '#include "none.h"' >include.cu
    COMPARE_FAILS=1 as_plain -c include.cu
    echo '__global__ void k() { asm("nonsense;"); }' >asm.cu
    COMPARE_FAILS=1 as_plain -c asm.cu
    echo 'void f(); int main() { f(); }' >link.cu
    COMPARE_FAILS=1 as_plain link.cu
}

@test "a reproducible build stays so, to the byte" {
    nvcc -c k.cu --objdir-as-tempdir
    mv k.o plain.o
    T -c k.cu --objdir-as-tempdir
    cmp k.o plain.o
}

@test "kernel resources equal ptxas -v and cuobjdump" {
    cat varied.cu hungry.cu >all.cu
    T -c all.cu -maxrregcount 32 -Xptxas -v -gencode arch=compute_75,code=sm_75 -gencode arch=compute_80,code=sm_80 \
        -gencode arch=compute_90,code=sm_90 2>ptxas.log
    "$TOOLS/oracles.py" ptxas ptxas.log
    "$TOOLKITS/tools-${TOOLKIT%.*}/bin/cuobjdump" -res-usage all.o >dump.log
    "$TOOLS/oracles.py" cuobjdump dump.log
    has "$(finding register-cap)" hungry
}

@test "phases agree with nvcc --time" {
    T --time times.csv -c slow.cu
    "$TOOLS/oracles.py" times times.csv
}
