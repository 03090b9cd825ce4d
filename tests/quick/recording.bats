#!/usr/bin/env bats
# What a call leaves in the database.
load ../helper

@test "a typical call is as plain, and its effective flags are recorded" {
    as_plain -c -lineinfo -Xptxas -v,-dlcm=cg --maxrregcount 77 -Xcompiler -fopenmp -use_fast_math -MD k.cu
    is "$(sql 'SELECT kind, lineinfo, maxrregcount, fast_math, device_debug, host_opt, ptxas_opt FROM calls')" "compile|1|77|1|0|0|3"
    is "$(sql 'SELECT cwd, source, output FROM calls')" "$PWD|$PWD/k.cu|$PWD/k.o"
    is "$(sql 'SELECT toolkit_version FROM calls')" "$(nvcc --version | sed -n 's/.*, V//p')"
    is "$(sql 'SELECT host_compiler FROM calls')" "gcc $(gcc -dumpfullversion)"
    is "$(sql 'SELECT load >= 0 AND available_bytes > 0 FROM calls')" 1
    is "$(sql 'SELECT intermediates FROM call')" keep
    is "$(stat -c %a "$NVCC_TRACE_DB")" 600
    scratch_is_gone
}

@test "each spelling of a register cap gives the cap" {
    T -cubin k.cu -maxrregcount=32
    T -cubin k.cu --maxrregcount 32
    T -cubin k.cu -Xptxas --maxrregcount=32
    T -cubin k.cu
    is "$(sql 'SELECT maxrregcount FROM calls')" "32 32 32 0"
}

@test "-G is seen in a variable and in a nested options file, with its origin" {
    mkdir sub
    echo '-optf inner.rsp' >sub/a.rsp
    printf -- '-G\r\n' >inner.rsp
    NVCC_APPEND_FLAGS=-G T -ptx k.cu
    T -ptx k.cu -optf sub/a.rsp
    is "$(sql "SELECT device_debug, origin FROM calls JOIN flags ON call_id = id WHERE flag = '-G'")" \
        "1|NVCC_APPEND_FLAGS 1|$PWD/inner.rsp"
}

@test "what only looks like -G is not device debug" {
    T -c k.cu -DX=-G -o -G.o -Xcompiler -g
    T -cubin k.cu -G -dopt on
    is "$(sql 'SELECT device_debug, host_debug, lineinfo FROM calls')" "0|1|0 0|NULL|1"
}

@test "nvcc's own -O comes last and wins" {
    T -O3 -Xcompiler ',"-fPIC","-O0","-g"' -c k.cu
    is "$(sql 'SELECT host_opt, host_debug FROM calls')" "3|1"
}

@test "each architecture has its own steps and kernels" {
    T -c k.cu -gencode arch=compute_80,code=sm_80 -gencode 'arch=compute_90a,code=[sm_90a,compute_90a]'
    is "$(sql "SELECT phase, arch FROM phases WHERE arch NOT NULL ORDER BY 1, 2")" \
        "cicc|compute_80 cicc|compute_90a preprocess|compute_80 preprocess|compute_90a ptxas|sm_80 ptxas|sm_90a"
    is "$(sql 'SELECT value FROM calls, json_each(archs) ORDER BY 1')" "compute_90a sm_80 sm_90a"
    is "$(sql 'SELECT arch, name FROM kernels ORDER BY 1')" "sm_80|_Z5twicePf sm_90a|_Z5twicePf"
    is "$(sql "SELECT count(*) FROM phases WHERE phase != 'other' AND NOT (wall_s > 0 AND cpu_s >= 0 AND peak_rss_bytes > 0
               AND exit_status = 0 AND (coalesce(output_bytes, 0) > 0 OR phase = 'cc1plus'))")" 0
}

@test "sources of one name in one call link, and each has its own time" {
    mkdir a b
    mv k.cu a/u.cu
    mv j.cu b/u.cu
    as_plain a/u.cu b/u.cu m.cu -o app
    is "$(sql 'SELECT kind, source, output FROM calls')" "compile-link|NULL|$PWD/app"
    is "$(sql "SELECT source FROM phases WHERE phase = 'cicc'")" "$PWD/a/u.cu $PWD/b/u.cu $PWD/m.cu"
    is "$(sql "SELECT count(*) FROM units WHERE abs(wall_s - (SELECT sum(wall_s) FROM phases WHERE source = units.source)) < 0.001")" 3
    is "$(sql 'SELECT source, name FROM kernels ORDER BY 1')" "$PWD/a/u.cu|_Z5twicePf $PWD/b/u.cu|_Z5halvePf"
    is "$(sql "SELECT DISTINCT source FROM phases WHERE phase IN ('nvlink', 'link')")" NULL
}

@test "two calls at once on sources of one name do not meet" {
    mkdir a b
    mv k.cu a/u.cu
    mv j.cu b/u.cu
    T -c a/u.cu -o a.o &
    T -c b/u.cu -o b.o
    wait $!
    has "$(nm a.o)" twice
    has "$(nm b.o)" halve
    is "$(sql 'SELECT source, name FROM kernels ORDER BY 1')" "$PWD/a/u.cu|_Z5twicePf $PWD/b/u.cu|_Z5halvePf"
}

@test "a TMPDIR with a space, a comma or no existence is as plain" {
    mkdir "$BOX/a b" "$BOX/a,b"
    TMPDIR="$BOX/a b" as_plain -c k.cu
    TMPDIR="$BOX/a,b" as_plain -cubin k.cu
    TMPDIR="$BOX/none" COMPARE_FAILS=1 as_plain -c k.cu
}

@test "a failed compile is as plain, and recorded with the step that failed" {
    echo 'int broken(' >syntax.cu
    echo '__global__ void k(int *x) { __shared__ int s[99999]; s[*x] = 1; *x = s[x[1]]; }' >shared.cu
    COMPARE_FAILS=1 as_plain -c syntax.cu
    COMPARE_FAILS=1 as_plain -c shared.cu
    is "$(sql 'SELECT count(*) FROM calls WHERE exit_status')" 2
    [[ $(sql 'SELECT phase FROM phases WHERE exit_status') =~ ^(cudafe\+\+|cicc)\ ptxas$ ]]
    has "$(T report)" "FAILED in ptxas"
    has "$(T show shared.cu)" "FAILED with status 255" "exit 255"
}

@test "queries and dependency scans are as plain, and in no ranking" {
    as_plain --version
    as_plain -M k.cu
    as_plain --dryrun -c k.cu
    is "$(sql 'SELECT kind FROM calls')" "query preprocess query"
    is "$(json '.files | length' report)" 0
}

@test "what nvcc refuses in a CUDA call gets nvcc's own error" {
    echo '-c k.cu' >opts
    COMPARE_FAILS=1 as_plain -c k.cu --no-such-option
    COMPARE_FAILS=1 as_plain -c k.cu -Wall
    COMPARE_FAILS=1 as_plain -Werror k.cu
    COMPARE_FAILS=1 as_plain -c c.c -Wall -lineinfo
    COMPARE_FAILS=1 as_plain @opts
    COMPARE_FAILS=1 as_plain -c missing.cu
}

@test "a repeated option and an option's number are not sources" {
    as_plain -c -c k.cu -diag-suppress 177
    is "$(sql 'SELECT source FROM units')" "$PWD/k.cu"
}

@test "coverage notes name no scratch folder, and kernels are still read" {
    as_plain -Xcompiler --coverage -c k.cu
    [ -s k.gcno ]
    is "$(sql 'SELECT name FROM kernels')" _Z5twicePf
}

@test "the user's own --keep and --keep-dir work as they always did" {
    mkdir U
    NVCC_APPEND_FLAGS='--keep-dir U' as_plain -c k.cu
    is "$(ls U)" ""
    as_plain -c k.cu --keep --keep-dir U
    [ -s U/k.ptx ]
    is "$(sql 'SELECT count(*) FROM kernels')" 2
}

@test "NVCC_TRACE_KEEP keeps each call's intermediates" {
    NVCC_TRACE_KEEP=$BOX/kept T -c k.cu
    grep -q twice "$BOX"/kept/k.cu-*/k.ptx
    scratch_is_gone
}

@test "phases agree with nvcc --time, and peak memory with GNU time" {
    /usr/bin/time -f %M -o peak nvcc-trace --time times.csv -arch=sm_80 slow.cu m.cu -o app
    "$TOOLS/oracles.py" times times.csv
    is "$(sql "SELECT abs(peak_rss_bytes / 1024.0 / $(cat peak) - 1) < 0.05 FROM calls")" 1
    is "$(sql 'SELECT max(peak_rss_bytes) FROM phases')" "$(sql 'SELECT peak_rss_bytes FROM calls')"
    is "$(sql "SELECT sum(wall_s) / (SELECT wall_s FROM calls) BETWEEN 0.95 AND 1 FROM phases WHERE phase != 'other'")" 1
}

@test "under --threads each step keeps its own time, and the report tells wall from summed" {
    T -c k.cu --threads 3 -gencode arch=compute_80,code=sm_80 -gencode arch=compute_86,code=sm_86 -gencode arch=compute_90,code=sm_90
    is "$(sql "SELECT count(*) FROM phases WHERE phase = 'cicc' AND cpu_s BETWEEN 0.01 AND wall_s + 0.03")" 3
    is "$(sql 'SELECT sum(wall_s) > (SELECT wall_s FROM units) FROM phases')" 1
    has "$(T report)" wall summed
}

@test "only the listed variables are stored" {
    API_TOKEN=hunter2 CPATH=/some/folder T gcc -c c.c
    said=$(sqlite3 "$NVCC_TRACE_DB" .dump)
    lacks "$said" hunter2
    has "$(sqlite3 "$NVCC_TRACE_DB" .dump)" /some/folder
}
