#!/usr/bin/env bats
# What a compile depends on: its headers, and the digests of its text and inputs.
load ../helper

# Usage: project FOLDER
project() {
    mkdir -p "$1/my include"
    echo '#define BLOCK 128' >"$1/my include/config.h"
    printf '#include "config.h"\n#include <stdio.h>\nint block(void) { return BLOCK; }\n' >"$1/f.c"
}

# Prints how many units there are, and how many different texts and inputs they have.
distinct() {
    sql 'SELECT count(*), count(DISTINCT text_digest), count(DISTINCT input_digest) FROM unit'
}

@test "a host compile records the headers that the compiler itself lists, and makes the same object" {
    project .
    for compiler in gcc nvcc $(command -v clang); do
        rm -f "$NVCC_TRACE_DB"*
        $compiler -I'my include' -c f.c -o plain.o
        T "$compiler" -I'my include' -c f.c
        cmp plain.o f.o
        listed=$($compiler -I'my include' -M f.c | grep -o '/usr/[^ ]*' | xargs realpath -s | sort -u)
        is "$(sqlite3 "$NVCC_TRACE_DB" "SELECT header FROM headers WHERE header LIKE '/usr/%'" | sort)" "$listed"
        is "$(sql 'SELECT text FROM header JOIN string ON string.id = path_id WHERE digest NOT NULL ORDER BY header.id')" "$PWD/my include/config.h"
    done
}

@test "the build's own dependency file is read and not altered, and -MMD makes the list partial" {
    project .
    for flags in -MD "-MMD -MP -MFf.d" -Wp,-MD,f.d; do
        # shellcheck disable=SC2086
        gcc -I'my include' $flags -c f.c && mv f.d plain.d && T gcc -I'my include' $flags -c f.c
        cmp plain.d f.d
    done
    T gcc -I'my include' -c f.c
    is "$(sql 'SELECT headers_are_partial FROM unit ORDER BY call_id')" "0 1 0 0"
    is "$(distinct)" "4|1|1"
}

@test "asking for headers changes nothing where the build asks too, or where gcc would refuse" {
    project .
    SUNPRO_DEPENDENCIES=own.d T gcc -I'my include' -c f.c
    has "$(cat own.d)" config.h
    is "$(distinct)" "1|0|0"
    run -1 T gcc -I'my include' -MP -c f.c
    has "$(T gcc -I'my include' -H -c f.c 2>&1)" config.h
}

@test "each source of one call has its own headers" {
    project .
    T gcc -I'my include' -c f.c c.c
    is "$(sql "SELECT source FROM headers WHERE header LIKE '%config.h'")" "$PWD/f.c"
    is "$(distinct)" "2|2|2"
}

@test "a constant in a header changes the text, a flag only the input, and a touch neither" {
    project .
    T gcc -I'my include' -DAPI_TOKEN=hunter2 -c f.c
    touch 'my include/config.h'
    T gcc -I'my include' -DAPI_TOKEN=hunter2 -c f.c -o other.o
    is "$(distinct)" "2|1|1"
    T gcc -I'my include' -O1 -c f.c
    is "$(distinct)" "3|1|2"
    sed -i s/128/256/ 'my include/config.h'
    T gcc -I'my include' -O1 -c f.c
    is "$(distinct)" "4|2|3"
}

@test "checkouts, links to them and ways in agree on digests and targets" {
    project a && project b && ln -s b link
    (cd a && T gcc -I"$PWD/my include" -DHOME="\"$PWD\"" -c "$PWD/f.c")
    (cd link && T run --quiet -- gcc -I"$PWD/my include" -DHOME="\"$(pwd -P)\"" -c "$PWD/f.c")
    is "$(distinct)" "2|1|1"
    is "$(sql 'SELECT DISTINCT project_source, project_output FROM target')" "f.c|f.o"
}

@test "a header of any pass counts, one that only #line names does not, and so do injected flags" {
    printf '#if __CUDA_ARCH__ == 900\n#include "new.h"\n#elif !defined __CUDA_ARCH__\n#include "host.h"\n#endif\n#line 1 "gone.y"\nint x;\n' >p.cu
    touch new.h host.h
    T -c p.cu -gencode arch=compute_80,code=compute_80 -gencode arch=compute_90,code=compute_90
    is "$(sql 'SELECT text FROM header JOIN string ON string.id = path_id WHERE digest NOT NULL ORDER BY header.id')" "$PWD/new.h $PWD/host.h"
    T -c c.c
    NVCC_APPEND_FLAGS=-O2 T -c c.c
    is "$(distinct)" "3|2|3"
}

@test "a file that changes during the compile, or hides in a precompiled header, leaves no digest" {
    project .
    mkdir tools
    printf '#!/bin/sh\nsleep 0.05\necho >>"my include/config.h"\nexec /usr/bin/as "$@"\n' >tools/as
    chmod +x tools/as
    T gcc -Btools -I'my include' -c f.c
    gcc 'my include/config.h'
    T gcc -I'my include' -c f.c
    is "$(distinct)" "2|0|0"
}

@test "a link's input is its objects and flags" {
    echo 'int main(void) { return 1; }' >main.c
    gcc -c main.c
    T gcc main.o -o one
    T gcc main.o -o two
    T gcc main.o -s -o one
    sed -i s/1/2/ main.c && gcc -c main.c
    T gcc main.o -o one
    is "$(distinct)" "4|0|3"
}

@test "-Ofc and -hls take no option for their value" {
    nvcc -Ofc -c c.c || skip "this nvcc is older than -Ofc"
    T -Ofc -c c.c
    T -hls -c c.c
    is "$(sql 'SELECT kind, output FROM calls')" "compile|$PWD/c.o compile|$PWD/c.o"
}

@test "a folder or a file whose name only starts like autoconf's is ranked" {
    mkdir conftests conftest
    for source in conftests/c.c conftest/c.c conftest_tools.c conftest.c; do cp c.c $source && T gcc -c $source; done
    is "$(sql 'SELECT outcome FROM unit ORDER BY call_id')" "measured measured measured unranked"
}

@test "a constant in a CUDA source's header changes its input, used in device code or in host code" {
    printf 'constexpr int N = 10;\n#define BLOCK 128\n' >n.cuh
    printf '#include "n.cuh"\n__global__ void k(int *x) { *x = N; }\nint block() { return BLOCK; }\n' >n.cu
    for edit in s/10/99/ s/128/256/ ''; do T -ptx n.cu && sed -i "$edit" n.cuh; done
    is "$(distinct)" "3|3|3"
}
