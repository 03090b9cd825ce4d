#!/usr/bin/env bats
# The gate on branches and partial builds, with the real nvcc and git.
load team

@test "a header's constant that doubles a compile is a regression against the file's last compile on main" {
    build full
    echo 'int more;' >>util.c && commit util
    build partial
    git checkout -qb feature && make_solver_slow
    build slow
    is "$(gate)" time-regression
    is "$(json '.summary.verdict, (.causes[0] | .kind, .subject), (.files[0] | file)' diff main)" "regression header config.h solver.cu"
    is "$(baseline_label main)" partial
    sentence=$(json .summary.sentence diff main)
    has "$(said check --baseline main)" "$sentence" "main at the merge base"
    has "$(T export --format markdown --baseline main | tr -d "\\\\")" "$sentence"
    has "$(T export --format html --baseline main)" "$sentence"
    is "$(json '[.advice[].id] | index("cache")' advise --build slow)" null
}

@test "a heavy new file fails the gate by name; a small one, or a split, does not" {
    build base
    git checkout -qb small
    echo 'int small;' >small.c && commit small
    build small
    is "$(gate)" passed
    is "$(json '.summary.new, .summary.verdict' diff main)" "1 unchanged"
    git checkout -qb heavy main
    printf '#include <thrust/%s.h>\n' device_vector sort >heavy.cu
    echo 'void order(thrust::device_vector<int> &v) { thrust::sort(v.begin(), v.end()); }' >>heavy.cu && commit heavy
    build heavy
    is "$(gate)" total-time-regression
    is "$(json '.findings[] | select(.severity == "error") | .files[]' check --baseline main)" "$PWD/heavy.cu"
    has "$(said diff main)" "Regression: " "the largest cause is new file (heavy.cu"
    git checkout -q main && git merge -q heavy && build merged
    git checkout -qb split && git mv heavy.cu moved.cu && echo '// moved' >>moved.cu && touch heavy.cu && commit split
    build split
    # On a busy runner, the same compile would have waited twice as long as it worked.
    sql "UPDATE unit SET wall_s = 3 * cpu_s WHERE target_id IN (SELECT id FROM target WHERE project_source = 'moved.cu')"
    is "$(gate)" passed
}

@test "a host file that includes much more is slower by the number of its headers" {
    printf '#include <%s>\n' vector >host.cpp
    T run --quiet --label base -- g++ -std=c++20 -c host.cpp -o out.o
    printf '#include <%s>\n' regex future filesystem random >>host.cpp && commit headers
    T run --quiet --label heavy -- g++ -std=c++20 -c host.cpp -o out.o
    is "$(gate)" time-regression
    count() { sql "SELECT count(*) FROM headers JOIN calls ON calls.id = call_id JOIN builds ON builds.id = build_id WHERE label = '$1'"; }
    has "$(said diff main)" "$(count heavy) headers, from $(count base), and the first new one is <regex>"
}

@test "a branch is not blamed for what the baseline's commit did to a file that its build never came to" {
    build base
    base=$(git rev-parse --short=7 HEAD)
    make_solver_slow && echo 'int broken(' >a.c && commit broken
    run ! build broken SOURCES='a.c solver.cu util.c'
    git checkout -qb repair && echo 'int whole;' >a.c && set_constant SCALE 4
    build repair
    is "$(gate)" passed
    has "$(said check --baseline main)" "the baseline's build ended without it, and commits since $base may have changed it"
    git checkout -q main && git merge -q repair && build merged -B
    has "$(said report --trend)" "Stepped up" "one of the 3 commits in $base..$(git rev-parse --short=7 HEAD)"
}

@test "nor for a flag that such a baseline brought" {
    echo 'int a;' >a.cu && commit a && build base
    wide='FLAGS=-O2 -arch=sm_80 -gencode arch=compute_86,code=sm_86 -gencode arch=compute_90,code=sm_90'
    echo 'int broken(' >a.cu && commit broken && run ! build broken -B "$wide"
    git checkout -qb repair && echo 'int a;' >a.cu && commit repair && build repair -B "$wide" SOURCES=solver.cu
    is "$(gate)" passed
}

@test "over a broken main, a branch answers for the failed file and for what main left alone" {
    echo 'int a;' >a.cu && commit a && build base
    echo 'int broken(' >a.cu && commit broken && run ! build broken -B
    git checkout -qb heavy && echo '#include <thrust/sort.h>' >a.cu && commit heavy && build heavy
    is "$(json '.findings[] | select(.id == "time-regression") | .files[] | near' check --baseline main)" a.cu
    git checkout -qb slow main && echo 'int a;' >a.cu && make_solver_slow && build slow
    is "$(json '.findings[] | select(.id == "time-regression") | .files[] | near' check --baseline main)" solver.cu
}

@test "a macro that is used is a cause, however often it has changed" {
    sed -i 's/int DEPTH = .*/int DEPTH = TILE;/' config.h
    for tile in 2 4; do commit "tile $tile" && build "tile-$tile" -B FLAGS="-O2 -arch=sm_80 -DTILE=$tile"; done
    git checkout -qb feature && commit large && build large -B FLAGS='-O2 -arch=sm_80 -DTILE=16'
    is "$(gate)" time-regression
    has "$(said check --baseline origin/main)" "Check failed" "main at the merge base" "added -DTILE=16, removed -DTILE=4"
}

@test "a flag that costs some host files nothing is no regression" {
    for n in 1 2 3 4 5; do printf '#include <regex>\nint f%d() { return 1; }\n' $n >f$n.cpp; done
    T run --quiet -- sh -c 'g++ -c f?.cpp'
    git checkout -qb feature && commit flag
    T run --quiet -- sh -c 'g++ -fno-plt -c f?.cpp'
    is "$(gate)" passed
}

@test "a renamed file is the same file, and no cause" {
    build base
    git checkout -qb feature && git mv solver.cu z.cu && commit renamed && build renamed
    is "$(json '.summary | .new, .removed' diff main)" "0 0"
    is "$(json '.files[] | select(file == "z.cu") | .verdict' diff main)" "same work, renamed from solver.cu"
    is "$(json '.causes[].kind' diff main)" machine
    is "$(steps)" ""
}

@test "a step between two builds names the range of commits" {
    build base
    base=$(git rev-parse --short=7 HEAD)
    make_solver_slow && commit second && commit third && build later
    has "$(said report --trend)" "one of the 3 commits in $base..$(git rev-parse --short=7 HEAD)"
}

@test "under CC=nvcc-trace, a file that failed and then left the build is forgotten" {
    # shellcheck disable=SC2016
    printf 'app.a: $(OBJECTS)\n\t$(CC) -lib -o $@ $^\n' >plain.mk
    echo 'int broken(' >old.c && commit old
    run ! make -f plain.mk CC=nvcc-trace OBJECTS='util.o old.o'
    has "$(findings)" build-failed
    make -f plain.mk CC=nvcc-trace OBJECTS=util.o
    run -0 nvcc-trace check
}

@test "a branch is judged against its merge base, and an added architecture is the cause" {
    make_solver_slow && build base
    git branch feature
    set_constant DEPTH 10 && build lighter
    git checkout -q feature && echo 'int more;' >>util.c && commit util
    build feature
    is "$(gate)" passed
    is "$(baseline_label main)" base
    commit architecture
    build wide -B FLAGS='-O2 -gencode arch=compute_80,code=sm_80 -gencode arch=compute_86,code=sm_86 -gencode arch=compute_90,code=sm_90'
    is "$(gate)" time-regression
    is "$(json '.causes[0] | .kind, .subject' diff main)" "architecture added sm_86 sm_90, removed compute_80"
}

@test "registers, stack and size are judged once the config asks, and the summary names the changed kernels" {
    echo '__global__ void hungry(float *x, int rounds) { x[0] = rounds; }' >hungry.cu && commit plain
    build base
    git checkout -qb comment && echo '// No code changes.' >>hungry.cu && commit comment
    build comment
    has "$(T export --format markdown --baseline main)" "No machine code changed"
    git checkout -qb greedy main && cp "$ROOT/tests/data/hungry.cu" . && commit greedy
    build greedy
    echo 'regressions: {time: 900%}' >.nvcc-trace.yaml
    is "$(findings check --baseline main)" register-regression:note
    has "$(T export --format markdown --baseline main | tr -d "\\\\")" "Machine code changed for sm_80: hungry."
    echo 'regressions: {time: 900%, registers: 25%, size: 10%}' >.nvcc-trace.yaml
    is "$(gate)" "register-regression size-regression"
    build capped -B SOURCES=hungry.cu FLAGS='-O2 -arch=sm_80 -maxrregcount=24'
    echo "budgets: [{stack: 16}, {path: out/libapp.so, size: $(($(stat -c %s out/libapp.so) - 1))}]" >.nvcc-trace.yaml
    is "$(findings)" "register-cap:warning size-budget:error stack-budget:error"
    echo "budgets: [{stack: 4KiB}, {path: out/libapp.so, size: $(stat -c %s out/libapp.so)}]" >.nvcc-trace.yaml
    is "$(findings)" register-cap:warning
}

@test "a pull request, a detached HEAD and a fork's main join neither main's trend nor its baseline" {
    export SOURCES=util.c
    build first
    git checkout -q --detach && commit detached && build detached -B
    git checkout -qb fork main && commit fork
    GITHUB_EVENT_NAME=pull_request GITHUB_HEAD_REF=main GITHUB_BASE_REF=main GITHUB_REF=refs/pull/7/merge build fork -B
    git checkout -q main && commit second && build second -B
    is "$(json '.trend[].label' report --trend)" "first second"
    is "$(baseline_label)" first
    has "$(T export --format markdown)" "(first)"
    git checkout -qb feature && commit feature && build feature -B
    is "$(baseline_label main)" second
}

@test "the very first run has no baseline yet, and still gives a page and a verdict" {
    git checkout -qb feature
    build first SOURCES=util.c
    has "$(T export --format html --baseline main)" "There is no baseline yet"
    has "$(T export --format markdown --baseline never-built)" "There is no baseline yet"
    run -0 nvcc-trace check --baseline main
    has "${lines[0]}" "Check passed" "no baseline yet"
    run -2 nvcc-trace check --baseline mian
    has "$output" "no build is called 'mian'"
}

@test "a runner that keeps its workspace does not blame a later commit for what a merge brought" {
    build base
    git checkout -qb feature && make_solver_slow && build slow
    git branch -f main && git checkout -q main
    build merged
    is "$(gate)" time-regression
    set_constant SCALE 4 && build later
    is "$(gate)" passed
}

@test "a commit that compiled nothing, or was never built, is a baseline too" {
    unborn=$(git rev-parse HEAD) && commit second && build base
    commit "Words alone" && build idle && idle=$(git rev-parse HEAD)
    commit "Never built" && skipped=$(git rev-parse --short HEAD)
    make_solver_slow && build slow
    for name in "$idle" "$skipped"; do
        is "$(json '.summary.verdict, (.files[0] | file)' diff "$name")" "regression solver.cu"
        has "$(T export --format markdown --baseline "$name")" solver.cu "$(json .summary.before_build diff "$name")"
    done
    has "$(said check --baseline "$idle")" "at the commit that was named"
    has "$(said check --baseline "$skipped")" "nearest recorded ancestor of $skipped"
    has "$(said check --baseline "$unborn")" "no build at ${unborn:0:7} or before it"
    run -2 nvcc-trace check --baseline 0123456789
}

@test "a macro that left the other files' work alone is not the cause in a file that was edited" {
    echo 'int a;' >a.cu && commit a && build base 'FLAGS=-arch=sm_80 -DGIT_SHA=a1'
    git checkout -qb feature && sed -i 's/tree<DEPTH/tree<16/' solver.cu && commit deeper
    build slow -B 'FLAGS=-arch=sm_80 -DGIT_SHA=b2'
    is "$(json '.summary.verdict, (.causes[0] | .kind, .subject)' diff main)" "regression source solver.cu"
}
