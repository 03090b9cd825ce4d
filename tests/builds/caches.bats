#!/usr/bin/env bats
load ../helper

setup() {
    enter "$BATS_TEST_TMPDIR"
    export CCACHE_DIR=$BOX/ccache SCCACHE_DIR=$BOX/sccache
    SCCACHE_SERVER_PORT=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
    export SCCACHE_SERVER_PORT
}

teardown() {
    [[ $BATS_TEST_DESCRIPTION != *sccache* ]] || sccache --stop-server
}

ccache_counts() {
    ccache --print-stats | awk '/^(direct|preprocessed)_cache_hit/ { hits += $2 } /^cache_miss/ { misses = $2 } END { print hits, misses }'
}

# What ./remote starts is hidden from the probe, as on another machine.
write_remote() {
    printf '#!/bin/sh\nexec env -u LD_PRELOAD "$@"\n' >remote && chmod +x remote
}

sccache_hits() {
    sccache --show-stats | awk '/^Cache hits +[0-9]/ { print $3 }'
}

@test "in front of ccache, a hit is a hit and the file keeps its rank" {
    T ccache nvcc -O2 -c k.cu
    missed=$(json '.files[].wall_s' report)
    T ccache nvcc -O2 -c k.cu
    ccache nvcc -O2 -c k.cu
    is "$(ccache_counts)" "2 1"
    is "$(sql 'SELECT cache, name, registers > 0 FROM calls JOIN kernels ON call_id = id ORDER BY id')" "miss|_Z5twicePf|1 hit|_Z5twicePf|1"
    is "$(json '.files[] | .wall_s, .state' report)" "$missed cached"
    is "$(json '.history[] | .outcome, .wall_s' show k.cu)" "cached null measured $missed"
    has "$(T report)" "cached; -O2"
}

@test "a hit with no compile on record has no time" {
    ccache nvcc -c k.cu
    T ccache nvcc -c k.cu
    is "$(json '.files[] | .wall_s, .state' report)" "null cached"
    run -1 nvcc-trace check
    has "$output" "were not checked, for k.cu (from a cache"
}

@test "a hit brings back the flags of the compile that it came from" {
    for flags in -Xptxas=-O1 -lineinfo -Xptxas=-O1; do T ccache nvcc -O3 $flags -c k.cu; done
    is "$(ccache_counts)" "1 2"
    is "$(findings)" ptxas-unoptimized:note
}

@test "behind ccache, as its prefix or as its compiler, only real compiles are recorded" {
    CCACHE_PREFIX=nvcc-trace ccache nvcc -c k.cu
    ccache nvcc -c k.cu
    ccache nvcc-trace -c j.cu
    ccache nvcc-trace -c j.cu
    is "$(ccache_counts)" "2 2"
    is "$(sql "SELECT source FROM calls WHERE kind = 'compile'; SELECT count(*) FROM builds WHERE id IN (SELECT build_id FROM calls)")" "$PWD/k.cu $PWD/j.cu 1"
}

@test "ccache under the name nvcc, with run and with a link of ours before it" {
    mkdir cache link
    ln -s "$(command -v ccache)" cache/nvcc
    ln -s "$ROOT/build/nvcc-trace" link/nvcc
    PATH=$PWD/cache:$PATH T run -- sh -c 'nvcc -c k.cu && nvcc -c k.cu'
    PATH=$PWD/link:$PWD/cache:$PATH timeout 60 nvcc -c j.cu
    is "$(sql 'SELECT cache FROM calls')" "miss hit miss"
}

@test "in front of sccache, hits are unchanged and its server does not hold the probe" {
    T sccache nvcc -O2 -c k.cu 3>&-
    missed=$(json '.files[].wall_s' report)
    T run -- sccache nvcc -O2 -c k.cu
    sccache nvcc -O2 -c k.cu
    is "$(sccache_hits)" 2
    is "$(json '.files[].wall_s' report)" "$missed"
    server=$(grep -lsz "^SCCACHE_DIR=$SCCACHE_DIR" /proc/[0-9]*/environ | while read -r file; do
        [ "$(cat "${file%/*}/comm" 2>/dev/null)" != sccache ] || echo "${file%/*}"
    done)
    has "$(cat "$server/maps")" sccache
    said=$(cat "$server/maps")
    lacks "$said" nvcc-trace-probe
}

@test "behind sccache, with a link named nvcc" {
    mkdir link
    ln -s "$ROOT/build/nvcc-trace" link/nvcc
    sccache link/nvcc -O2 -c k.cu 3>&-
    sccache link/nvcc -O2 -c k.cu
    is "$(sccache_hits)" 1
    is "$(json '(.files[] | file)' report)" k.cu
}

# Prints each unit's outcome, and whether it has the inputs and the headers of the first.
like_the_first() {
    sql 'SELECT outcome, input_digest = first_value(input_digest) OVER (ORDER BY call_id), header_set NOT NULL FROM unit'
}

@test "a hit in another checkout has the inputs of its compile, unless a header has changed since" {
    for source in f.c f.cu; do
        rm -rf a b "$NVCC_TRACE_DB"*
        compiler=nvcc && [ $source = f.cu ] || compiler=gcc
        mkdir a && echo '#define N 1' >a/n.h && printf '#include "n.h"\nint n = N;\n' >a/$source && cp -r a b
        (cd a && T ccache $compiler -c $source)
        (cd b && T ccache $compiler -c $source)
        is "$(sql "SELECT header FROM headers WHERE header LIKE '%/n.h' ORDER BY 1")" "$PWD/a/n.h $PWD/b/n.h"
        (cd b && echo '#define UNUSED' >>n.h && ccache $compiler -c $source && T ccache $compiler -c $source)
        is "$(like_the_first)" "measured|1|1 cached|1|1 cached|NULL|0"
    done
}

@test "a hit with a dependency file has those inputs in a database that lacks its compile" {
    mkdir masks && ln -s "$(command -v ccache)" masks/gcc
    echo '#define N 1' >n.h && printf '#include "n.h"\nint n = N;\n' | tee f.c >f.cu
    for command in "ccache gcc -MMD -c f.c" "masks/gcc -MD -O1 -c f.c" "ccache nvcc -MD -MF f.d -c f.cu"; do
        rm -f "$NVCC_TRACE_DB"* other.db*
        # shellcheck disable=SC2086
        T $command && NVCC_TRACE_DB=$PWD/other.db T $command
        T merge other.db
        is "$(like_the_first)" "measured|1|1 cached|1|1"
    done
}

@test "ccache never sees the variables that make a compiler list its headers" {
    T ccache gcc -c c.c
    ccache gcc -c c.c
    ccache gcc -O1 -c c.c
    T ccache gcc -O1 -c c.c
    is "$(ccache_counts)" "2 2"
}

@test "current sccache hides its steps, yet a miss has its time, flags and kernels, and a hit is told" {
    PATH=$TOOLKITS/sccache/bin:$PATH
    T sccache nvcc -O2 -G -arch=sm_80 -c k.cu -o k.o 3>&-
    T run --quiet -- sccache nvcc -O2 -G -arch=sm_80 -c k.cu -o k.o
    is "$(sql 'SELECT cache, device_debug, host_opt, archs, cpu_s FROM calls')" \
        'miss|1|2|["sm_80","compute_80"]|NULL hit|1|2|["sm_80","compute_80"]|NULL'
    is "$(sql 'SELECT outcome, wall_s > 0 FROM units ORDER BY call_id; SELECT name FROM kernels')" "measured|1 cached|1 _Z5twicePf _Z5twicePf"
    has "$(findings)" device-debug
}

@test "current sccache gives no evidence for a file that it served in part, or for host code" {
    PATH=$TOOLKITS/sccache/bin:$PATH
    sccache nvcc -O2 -c k.cu -o k.o 3>&-
    T sccache nvcc -O1 -c k.cu -o k.o
    T sccache gcc -c c.c
    is "$(sql 'SELECT cache, host_opt FROM calls')" "unknown|1 unknown|NULL"
}

@test "a compile that ccache hands to a remote worker is no hit, and has its flags and kernels" {
    write_remote
    for _ in 1 2; do CCACHE_PREFIX=$PWD/remote T ccache nvcc -O2 -lineinfo -c k.cu; done
    is "$(sql 'SELECT cache, lineinfo, name FROM calls JOIN kernels ON call_id = id ORDER BY id')" "miss|1|_Z5twicePf hit|NULL|_Z5twicePf"
}

@test "an nvcc that is a forwarding script, as Debian's is, hides nothing more behind a cache" {
    mkdir bin && printf '#!/bin/sh\n# The toolkit is elsewhere.\n\nexec "%s" "$@"\n' "$NVCC" >bin/nvcc
    chmod +x bin/nvcc && write_remote
    PATH=$PWD/bin:$PATH CCACHE_PREFIX=$PWD/remote T ccache nvcc -O2 -lineinfo -c k.cu
    is "$(sql 'SELECT cache, lineinfo, toolkit_version FROM calls')" "miss|1|$(nvcc --version | sed -n 's/.*, V//p')"
}

@test "an nvcc script that does more than forward is never run for our questions" {
    mkdir bin && printf '#!/bin/sh\necho "$*" >>%s/log\nexec "%s" "$@"\n' "$PWD" "$NVCC" >bin/nvcc
    chmod +x bin/nvcc && write_remote
    PATH=$PWD/bin:$PATH CCACHE_PREFIX=$PWD/remote T ccache nvcc -O2 -lineinfo -c k.cu
    has "$(cat log)" k.cu
    said=$(cat log)
    lacks "$said" dryrun version
    is "$(sql 'SELECT cache, lineinfo FROM calls')" "miss|NULL"
}

@test "ccache is seen behind env and inside a launcher script" {
    printf '#!/bin/sh\nexec ccache "$@"\n' >launch && chmod +x launch
    T -- env CCACHE_CPP2=yes ccache gcc -c c.c
    T -- env CCACHE_CPP2=yes ccache gcc -c c.c
    T ./launch gcc -c c.c
    is "$(sql 'SELECT cache FROM calls')" "miss hit hit"
}

@test "a script that calls nvcc behind ccache is an nvcc call, and its hit has its inputs and kernels" {
    cp k.cu k.cpp
    for _ in 1 2; do T run --quiet -- ccache "$TOOLS/nvcc_wrapper" -O2 -c k.cpp -o k.o; done
    is "$(sql "SELECT driver FROM calls WHERE cache = 'miss'; SELECT language FROM unit; SELECT name FROM kernels")" "nvcc cuda cuda _Z5twicePf _Z5twicePf"
    is "$(like_the_first)" "measured|1|1 cached|1|1"
}
