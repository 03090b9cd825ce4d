#!/usr/bin/env bats
load ../helper

# Two real builds serve most tests. The second gains an architecture, a register cap and a secret.
setup_file() {
    enter "$BATS_FILE_TMPDIR"
    cp "$ROOT/tests/page/project.mk" Makefile
    local job=(env GITHUB_SERVER_URL=https://example.invalid GITHUB_REPOSITORY=a/b)
    "${job[@]}" GITHUB_RUN_ID=6 nvcc-trace run --quiet --label before -- make -s -j2
    "${job[@]}" GITHUB_RUN_ID=7 nvcc-trace run --quiet --label after -- make -s -j2 -B FLAGS=-DAPI_TOKEN=hunter2hunter2 FLAGS_hungry=-maxrregcount=32 \
        FLAGS_varied='--threads 2 -gencode arch=compute_90,code=sm_90'
    T export --format html --baseline before --output page.html
}

with_builds() {
    enter "$BATS_FILE_TMPDIR"
}

# Usage: browse CHECK [PAGE [ARGUMENT...]]. Fails also on any console message or network request.
browse() {
    timeout 300 python3 -B "$ROOT/tests/page/visit.py" "$1" "${2:-page.html}" "${@:3}"
}

@test "the page leads with the build's time, the change against the baseline, and the findings" {
    with_builds
    browse answer
}

@test "each file's times, steps, flags and kernels are those of the SQL views" {
    with_builds
    browse numbers
}

@test "the timeline draws each step where the views have it, and the memory curve beneath" {
    with_builds
    browse drawing
}

@test "the flame graph has the figures of report, and zooms by mouse and keyboard" {
    with_builds
    browse flame
}

@test "the legend, the size and the slowest file are those of the command line" {
    with_builds
    browse figures
}

@test "what is sorted by can be seen, also on a phone" {
    with_builds
    browse sorted_figure
}

@test "a search finds a flag, an outcome, a finding or one kernel, and only those" {
    mkdir rel dbg
    echo oops >broken.cu
    for n in $(seq 30); do echo "__global__ void kernel_$n(int *x) { *x = $n; }"; done >thirty.cu
    echo '__global__ void constructor() {}' >>thirty.cu
    run ! T run --quiet -- sh -c 'nvcc -O2 -c k.cu -o rel/k.o; nvcc -O2 -G -c k.cu -o dbg/k.o
        nvcc -O2 -g -gencode arch=compute_80,code=sm_80 -c thirty.cu -o failed-not.o; nvcc -c broken.cu'
    T export --format html --output page.html
    browse exact_search
}

@test "a call that is clicked under 32 lanes comes into view" {
    for n in $(seq 32); do cp c.c "c$n.c"; done
    use_stand_in
    # shellcheck disable=SC2016
    STAND_IN_DOES='sleep 2' T run --quiet -- sh -c 'for f in c?*.c; do nvcc-trace -c $f -o $f.o >/dev/null 2>&1 & done; wait'
    T export --format html --output page.html
    browse detail_in_view
}

@test "an incremental build says why it compiled" {
    echo '#define N 1' >config.h
    printf '#include "config.h"\nint f(void) { return N; }\n' >f.c
    printf 'f.o: f.c config.h\n\tgcc -O2 -c f.c\n' >Makefile
    T run --quiet -- make
    touch config.h
    T run --quiet -- make
    T export --format html --output page.html
    browse shows page.html '#remarks=config.h was touched; its contents are the same' '.opened=rebuilt because'
}

@test "the comparison is that of diff" {
    with_builds
    browse comparison
}

@test "the timeline zooms, pans and opens a call by mouse" {
    with_builds
    browse mouse
}

@test "the timeline zooms and pans by touch" {
    with_builds
    browse touch
}

@test "files sort, and are found by name, flag, kernel and finding" {
    with_builds
    browse sorting_and_searching
}

@test "the keyboard alone reaches and works the timeline, the files and the trend" {
    with_builds
    browse keyboard
}

@test "a narrow screen needs no sideways scrolling, with everything opened" {
    with_builds
    browse narrow
}

@test "light and dark follow the system and the button, and their text has contrast" {
    with_builds
    browse themes
}

@test "the phases' colours stay apart under each kind of colour blindness" {
    with_builds
    browse colours
}

@test "without JavaScript the page still has the answer and the slowest files" {
    with_builds
    browse without_script
}

@test "the page's policy stops requests, and markup made from strings" {
    with_builds
    browse policy
}

@test "a secret in a flag is masked" {
    with_builds
    has "$(cat page.html)" API_TOKEN
    said=$(cat page.html)
    lacks "$said" hunter2
}

@test "hostile names of files, kernels, flags and builds stay text" {
    # The first tag would end the page's data too soon, and the last two would keep it from ending.
    local name='</script></pre></title><img src=x onerror=alert(1)><!--<script>&amp;"\{{data}}'
    sqlite3 "$BATS_FILE_TMPDIR/trace.db" ".backup '$NVCC_TRACE_DB'"
    # Spelled in hexadecimal, with a byte that is not UTF-8 at the end.
    sqlite3 "$NVCC_TRACE_DB" "$(sed "s/@name/CAST(x'$(printf '%s\xff' "$name" | od -An -v -tx1 | tr -d ' \n')' AS TEXT)/g" \
        "$ROOT/tests/page/hostile.sql" | tail -n +2)"
    T export --format html --build last --baseline last~1 --project "$name" --output page.html
    browse hostile page.html "$name"
    browse narrow
}

@test "a real file and label with markup in their names stay text" {
    local name='</script><img src=x onerror=alert(1)>'
    mkdir -p "$(dirname "a$name")"
    cp c.c "a$name.c"
    T run --quiet --label "$name" -- gcc -c "a$name.c" -o a.o
    T export --format html --output page.html
    browse shows page.html "#identity=$name" ".opener=a$name.c" "#verdict=a$name.c"
}

@test "one call with no history makes a whole page" {
    T -O2 -c k.cu
    T export --format html --output page.html
    browse shows page.html '#headline=Compiled for' '#pace=1 call' '#figures=FindingsNone' '.steps=ptxas' \
        '#trend=No earlier build' '#comparison=no baseline'
}

@test "a failed build says so first, and names what failed" {
    echo 'oops' >broken.cu
    run ! T run --quiet -- sh -c 'nvcc --version; nvcc -O2 k.cu m.cu -o program; nvcc -c broken.cu'
    T export --format html --output page.html
    browse shows page.html '#headline=Failed after' '#findings=the build failed' '#findings=broken.cu' \
        '#pace=3 calls' '#matches=4 outputs' '.ranked .badge.error=failed'
}

@test "a build that compiled nothing makes a page that says so" {
    T run --quiet --label idle -- true
    T export --format html --build idle --output page.html
    browse shows page.html '#verdict=Nothing was compiled' '#pace=0 calls'
}

@test "the trend is marked where the toolkit and the flags changed" {
    "$TOOLS/populate.py" "$NVCC_TRACE_DB" 600 --files 20
    sqlite3 "$NVCC_TRACE_DB" "
        CREATE TEMP VIEW numbered AS SELECT id, CAST(substr(label, 5) AS INTEGER) AS number FROM build;
        UPDATE call SET toolkit_version = '13.2.51' WHERE build_id IN (SELECT id FROM numbered WHERE number >= 10);
        INSERT INTO flag SELECT 2, n, replace(spelling, '-O3', '-O1'), origin, effect FROM flag;
        UPDATE call SET flag_set = 2 WHERE build_id IN (SELECT id FROM numbered WHERE number >= 20)"
    cd project
    T export --format html --output page.html
    browse trend
}

@test "10,000 calls fit in 5 MB, even with more kernels than there is room for" {
    "$TOOLS/populate.py" "$NVCC_TRACE_DB" 19800 --files 9900
    cd project
    is "$(sql "SELECT count(*) >= 9999 FROM calls GROUP BY build_id")" "1 1"
    T export --format html --output page.html
    is "$(find page.html -size -5000000c)" page.html
    browse large page.html whole

    sqlite3 "$NVCC_TRACE_DB" "UPDATE string SET text = printf('k%s<%.300c>', text, 'T') WHERE text GLOB '_Z*'"
    T export --format html --output page.html
    is "$(find page.html -size -5000000c)" page.html
    browse large page.html cut
}

@test "the choice of a series changes every figure, and failed and incomplete builds are drawn so" {
    export CCACHE_DIR=$BOX/ccache
    echo 'int other;' >other.c
    both='ccache gcc -c c.c && ccache gcc -c other.c'
    sh -c "$both"
    T run --quiet -- sh -c "$both"
    for file in c.c other.c; do
        echo 'int more;' >>$file && T run --quiet -- sh -c "$both"
    done
    echo 'int broken(' >>c.c
    run ! nvcc-trace run --quiet --label broken -- sh -c "$both"
    NVCC_TRACE_SERIES=nightly T run --quiet --label night -- gcc -g -c other.c -o night.o
    T export --format html --build last --output page.html
    browse series
}

@test "kernels are ranked as by report, a row leads to its files, and the flame graph groups by it" {
    with_builds
    browse costs
}

@test "a double click, or a tap near the end of a bar on a phone, opens a call and leaves it open" {
    with_builds
    browse opening
}
