#!/usr/bin/env bats
# Meson, setuptools, and the other programs that a build runs.
load ../helper

setup() {
    enter "$BATS_TEST_TMPDIR"
    # Meson uses any cache that answers, and sccache's server would outlive the test.
    mkdir "$BOX/no-caches"
    ln -s /bin/false "$BOX/no-caches/sccache"
    ln -s /bin/false "$BOX/no-caches/ccache"
    PATH=$BOX/no-caches:$PATH
}

@test "Meson, with a link named nvcc" {
    mkdir link
    ln -s "$ROOT/build/nvcc-trace" link/nvcc
    printf "project('p', 'cuda')\nexecutable('app', 'm.cu', 'k.cu')\n" >meson.build
    PATH=$PWD/link:$PATH meson setup out --buildtype release
    PATH=$PWD/link:$PATH ninja -C out
    is "$(out/app)" hello
    is "$(json '[.files[].file] | sort[]' report)" "k.cu m.cu out/app (link)"
}

@test "the example builds with Meson under run" {
    T meson setup out "$ROOT/examples/nbody"
    T meson compile -C out
    is "$(json '.summary | .sources, .links' report)" "4 1"
}

@test "a setuptools extension that finds nvcc through CUDA_HOME" {
    cp "$ROOT"/examples/extension/* .
    # The nvcc on PATH can be a script that lies outside its toolkit.
    home=$(nvcc --dryrun -c saxpy.cu 2>&1 | sed -n 's/^#$ _HERE_=//p')/..
    CUDA_HOME=$home T run -- python3 setup.py build_ext --inplace
    python3 -c 'import saxpy; assert saxpy.launch'
    is "$(sql "SELECT driver, kind FROM calls WHERE kind != 'query'")" "nvcc|compile host|compile host|link"
}

@test "32-bit, static and sanitized programs run as before" {
    [ "$(uname -m)" = x86_64 ] || skip "32-bit programs are built on x86_64 only"
    printf '#include <stdlib.h>\nint main(int n, char **a) { return n > 1 ? system(a[1]) != 0 : 0; }\n' >main.c
    gcc -m32 main.c -o small
    gcc -static main.c -o fixed
    gcc -fsanitize=address main.c -o checked
    printf 'all:\n\t@./small\n\t@./fixed ./checked\n\t@./checked ./small\n\t@python3 -c "import subprocess; subprocess.run([\\"./small\\"], check=True)"\n\t@./fixed "gcc -c c.c"\n' >Makefile
    run -0 nvcc-trace run --quiet -- make
    is "$output" ""
    is "$(sql 'SELECT source FROM calls')" "$PWD/c.c"
}

@test "make's jobserver and the terminal pass through" {
    printf 'all:\n\t+@nvcc-trace run -- $(MAKE) -s a b\na b:\n\t@test -t 0 -o -t 1; touch $@; until [ -e a -a -e b ]; do sleep 0.1; done; test -t 1\n' >Makefile
    run -0 timeout 30 script -qec 'nvcc-trace run --quiet -- make -j2' /dev/null
    lacks "$output" jobserver
}
