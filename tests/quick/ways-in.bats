#!/usr/bin/env bats
# Drop-in, launcher, link and `run`. The build systems and caches are in tests/builds.
load ../helper

makefile() {
    printf '%b\n' "$@" >Makefile
}

@test "CC=nvcc-trace builds a makefile with gcc's options, C and CUDA" {
    printf '#include <stdio.h>\nint answer(void);\nint main(void) { int class = answer(); printf("%%d\\n", class); }\n' >main.c
    makefile 'CFLAGS = -Wall -O3 -std=c99 -fopenmp' 'app: main.o c.o k.o\n\t$(CC) $(CFLAGS) -o $@ $^' '%.o: %.cu\n\t$(CC) -c $<'
    CC=nvcc-trace make
    is "$(./app)" 42
    is "$(sql 'SELECT driver, kind, host_opt FROM calls')" "host|compile|3 host|compile|3 nvcc|compile|0 host|link|NULL"
    is "$(sql 'SELECT count(*) FROM builds')" 1
    said=$(T report)
    lacks "$said" "Recording problem"
}

@test "what nvcc accepts goes to nvcc, and NVCC_TRACE_CC takes the rest" {
    printf '#!/bin/sh\necho mine\n' >my-cc
    chmod +x my-cc
    export NVCC_TRACE_CC=$PWD/my-cc
    as_plain -O2 -c c.c
    NVCC_APPEND_FLAGS=-forward-unknown-to-host-compiler as_plain -Wall -c c.c
    is "$(T -Wall -c c.c)" mine
    is "$(sql 'SELECT driver FROM calls')" "nvcc nvcc host"
}

@test "after --, any program runs, and is recorded if it compiles" {
    printf '#!/bin/sh\necho "$#"\nexec "$@"\n' >launcher
    chmod +x launcher
    is "$(T -- ./launcher nvcc -c k.cu)" 3
    is "$(T -- echo a; T -- : && T -- sh -c 'exit 3'; echo $?)" $'a\n3'
    is "$(sql 'SELECT driver, source FROM calls; SELECT name FROM kernels')" "nvcc|$PWD/k.cu _Z5twicePf"
}

@test "objects that reach a link unseen are named, with the way in that catches them" {
    makefile 'app: m.o\n\t$(CC) -o $@ $^' '%.o: %.cu\n\tnvcc -c $<'
    CC=nvcc-trace make
    has "$(json '.problems[].message' report)" m.o "nvcc-trace make"
}

@test "a link named nvcc, with a copy of the tool behind it, runs the real nvcc once" {
    mkdir link copy
    ln -s "$ROOT/build/nvcc-trace" link/nvcc
    cp "$ROOT/build/nvcc-trace" copy/nvcc
    PATH=$PWD/link:$PWD/copy:$PATH nvcc -ptx k.cu
    is "$(sql "SELECT count(*) FROM calls; SELECT count(*) FROM phases WHERE phase = 'cicc'")" "1 1"
    run link/nvcc report
    has "$output" "nvcc fatal"
}

@test "a script named nvcc that calls the tool does not loop" {
    mkdir bin
    printf '#!/bin/sh\nexec nvcc-trace "$@"\n' >bin/nvcc
    chmod +x bin/nvcc
    is "$(PATH=$PWD/bin:$PATH timeout 20 nvcc --version)" "$("$NVCC" --version)"
    is "$(sql 'SELECT count(*) FROM calls')" 1
}

@test "wrappers inside wrappers make one record a call" {
    mkdir link
    ln -s "$ROOT/build/nvcc-trace" link/nvcc
    makefile 'all:\n\t$(NVCC) -c c.c\n\tnvcc -c c.c\n\tnvcc-trace nvcc-trace nvcc -c c.c\n\tnvcc-trace run -- gcc -c c.c'
    PATH=$PWD/link:$PATH T make NVCC=nvcc-trace
    is "$(sql "SELECT count(*) FROM calls; SELECT count(*) FROM phases WHERE phase = 'cc1'; SELECT count(*) FROM builds")" "4 4 1"
}

@test "run records nvcc by its absolute path, host compiles, archives and links, and sums up on stderr" {
    makefile "app: m.o libc2.a\n\t@$NVCC -o app m.o libc2.a" "m.o:\n\t@$NVCC -O2 -c m.cu" 'libc2.a:\n\t@cc -O2 -c c.c && ar rc $@ c.o && ld -r c.o -o r.o'
    run -0 --separate-stderr nvcc-trace make -j2
    is "$output" ""
    has "$stderr" "nvcc-trace: 2 files and 3 links" "slowest m.cu"
    is "$(sql 'SELECT driver, kind FROM calls ORDER BY 1, 2')" "archiver|archive host|compile linker|link nvcc|compile nvcc|link"
    is "$(sql 'SELECT jobs, exit_status FROM builds')" "2|0"
    is "$(./app)" hello
}

@test "run ends as its command did" {
    run -7 nvcc-trace run -- sh -c 'exit 7'
    is "$(python3 -c 'import subprocess; print(subprocess.call(["nvcc-trace", "run", "--", "sh", "-c", "kill $$"]))')" -15
    is "$("$TOOLS/interrupt.py" TERM process sleep nvcc-trace run -- sleep 60)" "signal 15"
    run -127 nvcc-trace run -- no-such-program
    has "$output" no-such-program
}

@test "run hands on stdin, descriptors and ignored signals, and adds no descriptor" {
    look='cat; ls /proc/self/fd; grep -E "^Sig(Ign|Blk)" /proc/self/status'
    is "$(trap '' HUP && echo in | T run --quiet -- sh -c "$look" 9<c.c)" "$(trap '' HUP && echo in | sh -c "$look" 9<c.c)"
}

@test "under run an ASan program is built and runs" {
    echo 'int main(void) { return 0; }' >main.c
    run -0 nvcc-trace run --quiet -- sh -c 'gcc -fsanitize=address main.c -o app && ./app && env ./app'
    is "$output" ""
    T run --quiet -- ./app
}

@test "the user's LD_PRELOAD still reaches every step" {
    cat >spy.c <<'C'
#define _GNU_SOURCE
#include <errno.h>
#include <stdio.h>
__attribute__((constructor)) static void say(void) { fprintf(stderr, "%s\n", program_invocation_short_name); }
C
    gcc -shared -fPIC spy.c -o spy.so
    has "$(LD_PRELOAD=$PWD/spy.so nvcc-trace -c k.cu 2>&1)" cicc ptxas cudafe++ fatbinary cc1plus
    is "$(sql "SELECT count(*) FROM phases WHERE phase = 'cicc'")" 1
}

@test "without its probe a call is as plain, recorded with totals, and the report says why" {
    mkdir "$BOX/alone"
    cp "$ROOT/build/nvcc-trace" "$BOX/alone"
    PATH=$BOX/alone:$PATH as_plain -c k.cu
    is "$(sql 'SELECT wall_s > 0, cpu_s > 0, device_debug FROM calls; SELECT count(*) FROM phases')" "1|1|NULL 0"
    has "$(json '.problems[].message' report)" "probe" "is missing"
}

@test "the tool works from a folder with a space, and as installed" {
    mkdir -p "a b/bin" "a b/lib/nvcc-trace"
    cp "$ROOT/build/nvcc-trace" "a b/bin"
    cp "$ROOT"/build/*.so "a b/lib/nvcc-trace"
    run -0 "a b/bin/nvcc-trace" run --quiet -- gcc -c c.c
    is "$output" ""
    is "$(sql 'SELECT phase FROM phases')" "cc1 as"
    scratch_is_gone
}

@test "nvcc through a link to its folder works, through a link to its file fails, and doctor says why" {
    real=$(real_nvcc_folder)
    mkdir "$BOX/file"
    ln -s "$real/.." "$BOX/folder"
    ln -s "$real/nvcc" "$BOX/file/nvcc"
    PATH=$BOX/folder/bin:$PATH as_plain -ptx k.cu
    PATH=$BOX/file:$PATH COMPARE_FAILS=1 as_plain -c k.cu
    has "$(PATH=$BOX/file:$PATH finding nvcc-unusable doctor)" nvcc.profile "$BOX/file/nvcc"
}

@test "nvcc is found through CUDA_HOME, and a wrong NVCC_TRACE_NVCC is named" {
    mkdir -p home/bin
    cp "$TOOLS/stand-in" home/bin/nvcc
    has "$(PATH=/none CUDA_HOME=$PWD/home "$ROOT/build/nvcc-trace" --version 2>&1)" out
    NVCC_TRACE_NVCC=/no/nvcc run -127 nvcc-trace --version
    has "$output" "NVCC_TRACE_NVCC is '/no/nvcc'"
}

@test "NVCC_TRACE_DISABLE records nothing" {
    export NVCC_TRACE_DISABLE=1
    T -c c.c
    T -Wall -c c.c
    T run -- gcc -c c.c
    [ ! -e "$NVCC_TRACE_DB" ]
}

@test "a build is one make, one NVCC_TRACE_BUILD or one labelled run" {
    makefile 'all:\n\tnvcc-trace gcc -c c.c\n\t$(MAKE) inner' 'inner:\n\tsh -c "nvcc-trace gcc -c c.c; true"'
    make
    make
    NVCC_TRACE_BUILD=job-7 make
    NVCC_TRACE_BUILD=job-7 T make
    NVCC_TRACE_BUILD=job-7 T run --label mine -- make
    is "$(sql 'SELECT label, count(*) FROM builds JOIN calls ON build_id = builds.id GROUP BY builds.id ORDER BY builds.started_at')" \
        "NULL|2 NULL|2 job-7|4 mine|2"
}

@test "a build knows its commit and branch, also from packed references and a worktree" {
    git init -q -b trunk
    git add c.c
    git -c user.name=test -c user.email=test@example.com commit -qm first
    git pack-refs --all
    git worktree add -q -b side "$BOX/side"
    T run -- gcc -c c.c
    (cd "$BOX/side" && T run -- gcc -c c.c)
    is "$(sql 'SELECT git_commit, git_branch FROM builds ORDER BY started_at')" "$(git rev-parse HEAD)|trunk $(git rev-parse HEAD)|side"
}

@test "a lone --help is ours, followed by nvcc's for makefiles" {
    has "$(T --help)" "nvcc-trace make" "--gpu-architecture"
}

@test "a link that goes to the host compiler gets the CUDA runtime, through -l and for -shared" {
    T -Xcompiler -fPIC -c k.cu m.cu
    ar rc libm2.a m.o
    T -Wall -L. -lm2 -o app
    is "$(./app)" hello
    T -shared -fPIC k.o -o libk.so.1
    said=$(nm -Du libk.so.1)
    lacks "$said" cuda
    T ./libk.so.1 m.o -o app
}

@test "under run, ldd and a program with a loader of its own see no probe" {
    printf '#include <stdlib.h>\nint main(void) { return getenv("LD_PRELOAD") != 0; }\n' >main.c
    gcc main.c -o usual
    cp "$(readelf -l usual | sed -n 's/.*interpreter: \(.*\)]/\1/p')" loader
    gcc main.c -Wl,--dynamic-linker="$PWD/loader" -o foreign
    run -1 nvcc-trace run -- sh -c ./usual
    run -0 nvcc-trace run -- sh -c ./foreign
    said=$(T run --quiet -- ldd usual)
    lacks "$said" probe
}

@test "a build script as the first argument is a build" {
    printf '#!/bin/sh\ngcc -c c.c\n' >build.sh
    chmod +x build.sh
    has "$(T ./build.sh -j8 2>&1)" "nvcc-trace: 1 file"
}
