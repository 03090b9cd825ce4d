#!/usr/bin/env bats
# Several series in one database, and shared caches, with the real nvcc, git and ccache.
load team

# Both entries build into one folder, as the jobs of a matrix do on their own machines.
debug() {
    build "debug-$1" -B FLAGS='-G -g -arch=sm_80'
}

release() {
    build "release-$1" -B FLAGS='-O2 -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90'
}

cached() {
    build "$1" -B CACHE=ccache
}

@test "each entry of a matrix is judged against its own kind, whichever ran last" {
    debug 1 && release 1
    commit second && release 2 && debug 2
    for entry in debug release; do
        is "$(json '.trend[] | .label, .step_change_s, .changes' report --trend --build $entry-2)" "$entry-1 null null $entry-2 null null"
    done
    has "$(said report --trend)" "For the others: --build"
    git checkout -qb feature && commit nothing
    for entry in release debug; do
        $entry same
        is "$(gate) $(baseline_label main)" "passed $entry-2"
    done
    make_solver_slow && debug slow
    is "$(gate) $(json .summary.verdict diff main)" "time-regression regression"
    build other -B FLAGS='-O1 -arch=sm_80'
    has "$(said check --baseline main)" "no baseline yet" "have no name" NVCC_TRACE_SERIES
}

@test "each output folder is a series, also in a build of a part of it" {
    # shellcheck disable=SC2016
    mkdir sub && git mv util.c sub && sed -i 's/mkdir -p .(OUT)/mkdir -p $(@D)/' Makefile && commit moved
    export SOURCES='solver.cu sub/util.c'
    build debug OUT=out/debug FLAGS='-g -arch=sm_80'
    commit second && build release OUT=out/release
    echo 'int more;' >>sub/util.c && commit third && build part OUT=out/debug FLAGS='-g -arch=sm_80'
    is "$(sql "SELECT replace(series, '$PWD', '') FROM builds ORDER BY started_at")" ", in out/debug , in out/release , in out/debug"
    is "$(baseline_label)" debug
}

@test "a new named series has no baseline among unnamed builds" {
    export SOURCES=util.c
    build unnamed
    git checkout -qb feature && commit feature && NVCC_TRACE_SERIES=new build named -B
    has "$(said check --baseline main)" "no baseline yet" "main has no build of this series (new)"
}

@test "behind ccache, a comment, an inactive block or an unused macro changes nothing" {
    export SOURCES=solver.cu
    stamped() { commit "$1" && build "$1" -B CACHE=ccache FLAGS="-O2 -arch=sm_80 -DGIT_SHA=$(git rev-parse HEAD)"; }
    stamped base
    echo '// A remark.' >>solver.cu && stamped comment
    printf '#if 0\nint unused;\n#endif\n' >>config.h && stamped inactive
    stamped empty
    is "$(sql 'SELECT outcome FROM units ORDER BY call_id')" "measured cached cached cached"
    is "$(json '[.trend[].total_s] | max - min < 0.3' report --trend solver.cu) $(json '[.trend[] | .changes, .step_change_s] | unique[]' report --trend)" "true null"
    git checkout -qb feature && set_constant SCALE 4 && stamped constant
    is "$(gate) $(json .summary.compared diff main)" "passed 2"
}

@test "without a cache, such compiles are the same work" {
    export SOURCES=solver.cu
    build base FLAGS='-arch=sm_80 -DGIT_SHA=1'
    sed -i '1i // A remark.' solver.cu && printf '#if 0\nint unused;\n#endif\n' >>config.h && commit idle
    build idle FLAGS='-arch=sm_80 -DGIT_SHA=2 -Iunused'
    is "$(json '.files[] | select(.source) | .verdict' diff)" "same work"
}

@test "a warm cache and a new database give incomplete points, and no rise" {
    for name in a b; do echo "int $name;" >$name.cu; done
    NVCC_TRACE_DB=$BOX/lost.db cached warming
    cached warm
    for name in a b solver; do echo "int more_$name;" >>$name.cu && commit $name && cached $name; done
    is "$(json '.trend[].is_complete' report --trend) $(steps)" "0 0 0 1 "
    has "$(said report --trend)" "in the only fully measured build so far" "incomplete: 3 not measured"
}

@test "NVCC_TRACE_SERIES keeps apart what looks alike" {
    export SOURCES=util.c
    for name in one two; do NVCC_TRACE_SERIES=$name build $name -B; done
    git checkout -qb feature && commit feature
    NVCC_TRACE_SERIES=one build again -B
    is "$(baseline_label main)" one
    is "$(sql 'SELECT series FROM builds ORDER BY started_at')" "one two one"
}

@test "a cache hit repeats its compile: the guilty push fails, a later commit passes, and a revert steps down" {
    cached base
    git checkout -qb feature && make_solver_slow && cached push
    commit again && cached again
    is "$(sql "SELECT outcome FROM units WHERE source GLOB '*.cu' ORDER BY call_id DESC LIMIT 1")" cached
    is "$(gate)" time-regression
    git checkout -q main && git merge -q --no-ff feature -m merge && cached merged
    set_constant SCALE 4 && cached later
    is "$(gate)" passed
    git checkout -q main~2 -- config.h && commit revert && cached revert
    is "$(steps)" "merged:up revert:down"
    has "$(said report --trend)" "most in solver.cu" "header: config.h"
}

@test "a hit whose compile is on no record is not measured, its kernels are still judged, and nobody is blamed later" {
    echo '__global__ void hungry(float *x, int rounds) { x[0] = rounds; }' >hungry.cu && commit plain
    cached base
    git checkout -qb feature && cp "$ROOT/tests/data/hungry.cu" . && make_solver_slow
    NVCC_TRACE_DB=$BOX/lost.db cached elsewhere
    cached push
    run -0 nvcc-trace check --baseline main
    has "${lines[0]}" "2 files not measured"
    is "$(findings check --baseline main)" "not-measured:note register-regression:note"
    git checkout -q main && git merge -q --no-ff feature -m merge && cached merged
    set_constant SCALE 4 && cached later
    is "$(gate)" passed
    is "$(steps)" ""
}

@test "a history that starts with a warm cache, a failure or a pruned build has no step at a first measurement" {
    NVCC_TRACE_DB=$BOX/lost.db cached warming
    cached warm
    commit second && run ! build failed -B FLAGS=-no-such-flag
    commit third && build full -B
    is "$(steps)" ""
    echo 'int more;' >>util.c && commit util && build partial
    T prune --max-builds 1
    commit fifth && build again -B
    is "$(steps)" ""
    has "$(said report --trend)" "in the only fully measured build so far"
}

@test "a macro that holds the commit is no change of flags, and a dropped file leaves the total" {
    cp util.c spare.c && sed -i s/util/spare/ spare.c && commit spare
    for n in 1 2 3; do
        commit "empty $n" && build "run-$n" -B SOURCES='util.c spare.c' DEFINES="-DGIT_SHA=$(git rev-parse HEAD)"
    done
    is "$(json '[.trend[] | .changes, .step_change_s] | unique[]' report --trend)" null
    commit dropped && touch Makefile && build dropped SOURCES=util.c
    is "$(json '.files[] | select(.verdict == "removed") | file' diff)" spare.c
    total=$(json '.trend[-1].total_s' report --trend)
    is "$(json '[.files[] | select(file != "spare.c") | .wall_s] | add - '"$total"' | fabs < 0.001' report)" true
    T export --format html >../here.html
    rm ./*.c
    T export --format html | cmp - ../here.html
}

@test "two builds that only link are compared, and are in the trend" {
    nvcc -arch=sm_80 -dc solver.cu
    for label in one two; do
        commit $label && T run --quiet --label $label -- nvcc -arch=sm_80 -dlink solver.o -o out.o
    done
    is "$(json '.summary.compared, (.files[] | file)' diff)" "1 out.o"
    is "$(json '.trend[].label' report --trend)" "one two"
    is "$(findings)" nothing-recorded:error
}
