#!/usr/bin/env bats
# diff and check --baseline. Planted regressions and noise are in tests/toolkits.
load ../helper

build() {
    T run --quiet --label "$1" -- "${@:2}"
}

@test "nothing changed, or only the checkout's folder: no regression" {
    echo '#include <assert.h>' >common.h
    build first nvcc -O2 -I"$PWD" -include common.h -c "$PWD/k.cu"
    build second nvcc -O2 -I"$PWD" -include common.h -c "$PWD/k.cu"
    is "$(json '.summary.compared, .files[].verdict, .summary.identical_kernels' diff)" "1 same work 1"
    cp -r . "$BOX/elsewhere"
    cd "$BOX/elsewhere"
    NVCC_TRACE_DB=$BOX/other.db build third nvcc -O2 -I"$PWD" -include common.h -c "$PWD/k.cu"
    is "$(json '.summary.compared, .files[].verdict' diff first "$BOX/other.db")" "1 same work"
    run -0 nvcc-trace check --db "$BOX/other.db" --baseline "$NVCC_TRACE_DB"
    has "$output" "No regression"
}

@test "a second -gencode is the cause, the tables add up, and the way back is an improvement" {
    build one nvcc -O2 -c slow.cu -gencode arch=compute_80,code=sm_80
    build three nvcc -O2 -c slow.cu -gencode arch=compute_80,code=sm_80 -gencode arch=compute_86,code=sm_86 -gencode arch=compute_90,code=sm_90
    is "$(json '.summary.verdict, (.causes[0] | .kind, .subject)' diff)" "regression architecture added sm_86 sm_90"
    is "$(json '.summary.change_s as $total | (.phases, .files, .causes) | (map(.change_s) | add) - $total | fabs < 0.001' diff)" "true true true"
    has "$(json .summary.sentence diff)" "Regression: compiling took" "the largest cause is architecture" "slow.cu got"
    has "$(T diff one three | tail -n 1)" "nvcc-trace explain slow.cu --build"
    is "$(json '.summary.verdict, .causes[0].subject' diff three one)" "improvement removed sm_86 sm_90"
    is "$(findings check --baseline one)" "size-regression:note time-regression:error"
    echo 'regressions: {time: 900%}' >.nvcc-trace.yaml
    is "$(findings check --baseline one)" size-regression:note
}

@test "a cap shows as the kernel's new spills, with the flag" {
    build free nvcc -O2 -arch=sm_80 -c hungry.cu k.cu
    build capped nvcc -O2 -arch=sm_80 -c hungry.cu k.cu -maxrregcount=24
    is "$(json '.summary.verdict, (.kernels[0] | .name, .after_registers, .new_spill_bytes > 100, .cause)' diff)" \
        "regression hungry 24 true added -maxrregcount=24"
    has "$(findings check --baseline last~1)" spill-regression:error
}

@test "a partial build is compared on what it shares, and says so" {
    for i in 0 1 2 3 4 5 6 7 8 9; do echo "int f$i(void) { return $i; }" >f$i.c; done
    build all gcc -c f?.c
    build other gcc -c c.c
    build one gcc -c f3.c
    is "$(json '.summary.compared, (.files[] | file)' diff all one)" "1 f3.c"
    has "$(T diff all one)" "Compared on the 1 file that both built" "(all)"
    is "$(json '.summary.compared, .summary.not_rebuilt, (.files[] | file)' diff)" "1 10 f3.c"
}

@test "static kernels of one name that move to other files keep their code" {
    for n in 1 2 3 4 5; do echo "static __global__ void f(int *x) { *x = $n; } void g$n(int *x) { f<<<1, 1>>>(x); }" >s$n.cu; done
    build apart sh -c 'nvcc -O2 -c s?.cu && ar rc x.a s?.o'
    cat s5.cu >t1.cu && cat s2.cu >t2.cu && rm s?.* x.a
    build merged sh -c 'nvcc -O2 -c t?.cu && ar rc x.a t?.o'
    is "$(json '.summary | .identical_kernels, .changed_kernels, .gone_kernels, .new, .removed' diff apart merged)" "2 0 3 0 3"
}

@test "a macro that only looks like a secret is still an input" {
    echo 'SORT_KEY key;' >key.c
    for type in char double; do build $type gcc -DSORT_KEY=$type -c key.c; done
    said=$(json '.files[].verdict, .rebuilt[].reason' diff char double)
    lacks "$said" "same work" "no source, header"
    build again gcc -DSORT_KEY=double -c key.c
    is "$(json '.files[].verdict' diff double again)" "same work"
}

@test "files of one name in different folders are not mistaken for each other" {
    mkdir a b
    cp c.c a/u.c
    echo 'int other;' >b/u.c
    build first gcc -c a/u.c
    build second gcc -c b/u.c
    run -2 nvcc-trace diff first second
    has "$output" "no compiled file in common"
    run -2 nvcc-trace diff
    has "$output" "no earlier build"
    run -2 nvcc-trace diff none.db
    has "$output" "none.db does not exist"
    run -2 nvcc-trace check --baseline last
    has "$output" "the baseline is the build under test"
}

@test "the same work beside a CPU hog is a busy machine" {
    core=$(awk '/Cpus_allowed_list/ { print $2 + 0 }' /proc/self/status)
    build quiet taskset -c "$core" nvcc -O2 -c k.cu
    hogs=()
    for _ in 1 2 3 4; do
        taskset -c "$core" timeout 60 sh -c 'while :; do :; done' 3>&- &
        hogs+=($!)
    done
    build busy taskset -c "$core" nvcc -O2 -c k.cu
    kill "${hogs[@]}"
    is "$(json '.summary.verdict, .causes[0].kind' diff)" "busy-machine machine"
    run -0 nvcc-trace check --baseline quiet
}

# Usage: set_times CONDITION. Every step takes 1 s, but 2 s where the condition holds.
set_times() {
    sqlite3 "$NVCC_TRACE_DB" "UPDATE step SET cpu_s = iif($1, 2, 1), wall_s = iif($1, 2, 1);
        UPDATE unit SET (cpu_s, wall_s) = (SELECT sum(cpu_s), sum(wall_s) FROM step WHERE call_id = unit.call_id)"
}

@test "an edited file is judged at the pace of the same work, and by its time alone only past the margin" {
    build before sh -c 'nvcc -O2 -c j.cu && nvcc -O2 -c k.cu'
    echo 'int more;' >>k.cu
    build after sh -c 'nvcc -O2 -c j.cu && nvcc -O2 -c k.cu'
    edited="call_id = $(sql 'SELECT max(id) FROM calls')"
    set_times "call_id IN (SELECT id FROM calls WHERE build_id = (SELECT id FROM builds WHERE label = 'after'))"
    is "$(json .summary.verdict diff)" busy-machine
    set_times "$edited"
    is "$(json .summary.verdict diff)" regression
    set_times "$edited AND phase IN ('cicc', 'ptxas')"
    is "$(json .summary.verdict diff)" busy-machine
    sqlite3 "$NVCC_TRACE_DB" "UPDATE step SET peak_rss_bytes = 2 * peak_rss_bytes WHERE $edited AND phase IN ('cicc', 'ptxas')"
    is "$(json .summary.verdict diff)" regression
}

@test "a flag that acts on one phase is blamed for it, though the file's whole time is within the noise" {
    build before nvcc -O1 -c k.cu
    build after nvcc -O3 -c k.cu
    later="call_id = $(sql 'SELECT max(id) FROM calls')"
    set_times "$later AND phase IN ('cc1plus', 'as')"
    is "$(json '.causes[] | select(.change_s > 0.01) | .kind, .subject, .change_s' diff)" "flag added -O3, removed -O1 2"
    sqlite3 "$NVCC_TRACE_DB" "UPDATE step SET cpu_s = 1.3 WHERE $later AND phase IN ('cc1plus', 'as')"
    is "$(json '.causes[].kind' diff)" machine
    set_times "$later AND phase = 'ptxas'"
    is "$(json '.causes[].kind' diff)" machine
}

@test "a slower machine does not hide what a new file added" {
    cp k.cu l.cu
    # shellcheck disable=SC2016
    printf 'all: $(patsubst %%.cu,%%.o,$(wildcard [j-l].cu n.cu))\n%%.o: %%.cu\n\tnvcc -O2 -c $<\napp: all\n\tar rc app.a *.o\n' >Makefile
    build before make -sB app
    echo 'int n;' >n.cu
    build after make -sB app
    set_times "call_id IN (SELECT id FROM calls WHERE build_id = '$(sql "SELECT id FROM builds WHERE label = 'after'")')"
    echo 'regressions: {total_time: 90%}' >.nvcc-trace.yaml
    is "$(json .summary.verdict diff)" busy-machine
    has "$(json .summary.sentence diff)" "the build itself added" "new file (n.cu"
}

@test "two checkouts built from one folder are paired, edited files too" {
    mkdir old new
    cp c.c old/a.c
    cp c.c new/a.c
    echo 'int b;' >old/b.c
    echo 'int b = 1;' >new/b.c
    for side in old new; do build $side gcc -DDATA="$PWD/$side" -c $side/a.c $side/b.c; done
    is "$(json '.summary.compared, ([.differences[].what] | index("flags"))' diff old new)" "2 null"
}

@test "a linked kernel counts once, a new architecture hides no spill, and check keeps to its path" {
    build free sh -c 'nvcc -O2 -arch=sm_80 -dc hungry.cu && nvcc -arch=sm_80 -dlink hungry.o && gcc -c c.c'
    build capped sh -c 'nvcc -O2 -arch=sm_90 -maxrregcount=24 -dc hungry.cu && nvcc -arch=sm_90 -dlink hungry.o && gcc -c c.c'
    is "$(json '.summary.changed_kernels, .summary.new_kernels' diff)" "1 0"
    has "$(json .summary.sentence diff)" "1 kernel spills more (added -maxrregcount=24"
    run -0 nvcc-trace check --baseline free c.c
}

@test "a file that failed is the first thing said" {
    cp c.c d.c
    build good gcc -c c.c d.c
    echo 'int broken(' >>d.c
    run ! build bad gcc -c c.c d.c
    [[ $(T diff) == "The build failed: d.c failed"* ]]
}

@test "another project in the database is neither judged nor taken for the baseline" {
    mkdir ../a ../b && cp c.c ../a/a.c && cp c.c ../b/b.c
    for project in a b; do
        for label in old new; do env -C ../$project nvcc-trace run --quiet --label $label -- gcc -c $project.c; done
    done
    cd ../a
    is "$(json '(.files[] | file)' diff)" a.c
    has "$(T check --baseline old)" "Against build $(sql "SELECT id FROM builds WHERE label = 'old' AND root = '$PWD'")"
}

@test "a build with nothing to do passes its baseline, and a mistyped command is no build" {
    build main gcc -c c.c
    build idle true
    has "$(json .baseline.sentence check --baseline main)" "nothing was compiled since the baseline"
    run ! nvcc-trace ./missing.sh
    run -2 nvcc-trace --db x.db report
    has "$output" "follows a command"
    is "$(json '.builds[].label' builds)" main
}
