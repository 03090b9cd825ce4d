#!/usr/bin/env bats
# Meson, setuptools, and the other programs that a build runs.
load ../helper

setup() {
    enter "$BATS_TEST_TMPDIR"
    hide_caches
}

@test "Meson, with a link named nvcc" {
    mkdir link
    ln -s "$ROOT/build/nvcc-trace" link/nvcc
    printf "project('p', 'cuda')\nexecutable('app', 'm.cu', 'k.cu')\n" >meson.build
    PATH=$PWD/link:$PATH meson setup out --buildtype release
    PATH=$PWD/link:$PATH ninja -C out
    is "$(out/app)" hello
    is "$(json '[(.files[] | file)] | sort[]' report)" "k.cu m.cu out/app"
}

@test "the example builds with Meson under run" {
    T meson setup out "$ROOT/examples/nbody"
    T meson compile -C out
    is "$(json '.summary | .sources, .links' report)" "4 1"
}

@test "a setuptools extension that finds nvcc through CUDA_HOME" {
    cp "$ROOT"/examples/extension/* .
    # The nvcc on PATH can be a script that lies outside its toolkit.
    home=$(real_nvcc_folder)/..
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
    [[ $output != *jobserver* ]]
}

@test "what Triton compiles at run time is recorded with its own toolkit, under the kernel's name" {
    TRITON_PTXAS_PATH=$TOOLKITS/triton/bin/ptxas T run --quiet -- "$TOOLKITS/triton/bin/python" "$TOOLS/jit.py"
    version=$("$TOOLKITS/triton/bin/ptxas" --version | sed -n 's/.*, V//p')
    is "$(sql 'SELECT driver, toolkit_version, name, arch FROM calls JOIN kernels ON call_id = id')" \
        "ptxas|$version|scale|sm_90a ptxas|$version|scale|sm_90a"
    is "$(sql 'SELECT project_source, count(DISTINCT project_output) FROM target GROUP BY 1')" "(jit)/scale.ptx|2"
    is "$(sql 'SELECT root FROM builds')" "$PWD"
}

@test "nothing that configure tries with libtool is ranked" {
    printf '%s\n' 'AC_INIT([p], [1])' 'AM_INIT_AUTOMAKE([foreign])' AC_PROG_CC AC_PROG_CXX AM_PROG_AR LT_INIT \
        'AC_CHECK_FUNCS([strdup no_such_function])' 'AC_CONFIG_FILES([Makefile])' AC_OUTPUT >configure.ac
    printf 'lib_LTLIBRARIES = libp.la\nlibp_la_SOURCES = c.c\n' >Makefile.am
    autoreconf -i
    T run --quiet -- sh -c './configure && make'
    is "$(sql "SELECT DISTINCT project_output FROM unit JOIN target ON id = target_id WHERE outcome != 'unranked' ORDER BY 1")" \
        ".libs/c.o .libs/libp.a .libs/libp.so.0.0.0 c.o"
    is "$(sql 'SELECT outcome FROM builds')" succeeded
}

@test "a repository with a reftable has its commit and branch, and keeps CI's under a git too old for it" {
    git=$TOOLKITS/git/bin/git
    "$git" init -q -b trunk --ref-format=reftable
    "$git" -c user.name=test -c user.email=test@example.invalid commit -q --allow-empty -m first
    head=$("$git" rev-parse HEAD)
    mkdir new && ln -s "$git" new
    PATH=$PWD/new:$PATH T run --quiet -- gcc -c c.c
    PATH=$PWD/new:$PATH sh -c 'nvcc-trace gcc -c c.c; nvcc-trace gcc -c c.c; true'
    GITHUB_SHA=$head GITHUB_REF_NAME=trunk T run --quiet -- gcc -c c.c
    is "$(sql 'SELECT count(*), git_commit, git_branch FROM builds GROUP BY 2, 3')" "3|$head|trunk"
}
