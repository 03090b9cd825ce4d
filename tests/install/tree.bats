#!/usr/bin/env bats
# make install and uninstall.
load installed

in_checkout() {
    make -s -C "$ROOT" "$@"
}

@test "install honours DESTDIR and PREFIX, and uninstall takes only what it brought" {
    local top="$BOX/it's a stage/opt/x y"
    (umask 077 && in_checkout install DESTDIR="$BOX/it's a stage" PREFIX='/opt/x y')
    has "$(files_under "$top")" bin/nvcc-trace lib/nvcc-trace/libnvcc-trace-probe.so share/man/man1/nvcc-trace.1 \
        share/nvcc-trace/nvcc-trace.cmake share/doc/nvcc-trace/{LICENSE,README.md,docs/install.md}
    is "$(find "$top" ! -perm -044)" ""
    for example in "$ROOT"/examples/*; do
        [ -n "$(files_under "$top/share/nvcc-trace/${example##*/}")" ]
    done
    touch "$top/bin/other" "$top/share/nvcc-trace/mine"
    in_checkout uninstall DESTDIR="$BOX/it's a stage" PREFIX='/opt/x y'
    is "$(files_under "$top")" "bin/other share/nvcc-trace/mine"
    is "$(cd "$top" && find . -name '*nvcc-trace*')" ./share/nvcc-trace
}

@test "a tilde in PREFIX is the home folder, and a folder that cannot be made gets advice" {
    in_checkout install 'PREFIX=~/.local'
    is "$("$HOME/.local/bin/nvcc-trace" version)" "nvcc-trace $VERSION"
    run -2 in_checkout install PREFIX="$PWD/k.cu"
    has "$output" "cannot write to" "PREFIX="
}

@test "the links between the installed docs lead somewhere" {
    in_checkout install PREFIX="$BOX/prefix"
    cd "$BOX/prefix/share/doc/nvcc-trace"
    grep -oE '\]\([^):#]+[)#]' README.md docs/*.md | sed -E 's,[^/:]*:\]\((.*).,\1,' | sort -u >"$BOX/links"
    [ "$(wc -l <"$BOX/links")" -gt 8 ]
    xargs ls -dL <"$BOX/links"
}

@test "from a clone: CC, CFLAGS and LDFLAGS count, and the tree works when moved, with the sources gone" {
    [ -e "$ROOT/.git" ] || skip "this is no git checkout"
    git -c safe.directory='*' clone -q "file://$ROOT" "$BOX/source"
    CC=clang CFLAGS='-O0 -frecord-command-line' LDFLAGS=-Wl,--build-id=0xfeedc0de make_sources install PREFIX="$BOX/prefix"
    is "$(git -C "$BOX/source" status --porcelain)" ""
    rm -rf "$BOX/source"
    mv "$BOX/prefix" "$BOX/moved here"
    for file in bin/nvcc-trace lib/nvcc-trace/libnvcc-trace-probe.so; do
        has "$(readelf -n -p .GCC.command.line "$BOX/moved here/$file")" clang "-O0" feedc0de
    done
    mkdir "$BOX/links" && ln -s "$BOX/moved here/bin" "$BOX/links/bin"
    does_the_main_job "$BOX/links"
}

@test "the installed CMake include finds its own nvcc-trace, which is not on PATH" {
    in_checkout install PREFIX="$BOX/prefix"
    printf 'cmake_minimum_required(VERSION 3.21)\nproject(p C)\nadd_library(c OBJECT c.c)\n' >CMakeLists.txt
    cmake -B out -DCMAKE_PROJECT_INCLUDE="$BOX/prefix/share/nvcc-trace/nvcc-trace.cmake"
    cmake --build out
    is "$(sqlite3 "$NVCC_TRACE_DB" 'SELECT source FROM units')" "$PWD/c.c"
}

@test "the source archive is the same each time, installs without git, and packs itself again" {
    unpack_sources
    make_sources install PREFIX="$BOX/prefix" CFLAGS=-O0
    make_sources dist
    cmp "$BOX"/{dist,source/build}/"nvcc-trace-$VERSION.tar.gz"
    rm -rf "$BOX/source"
    does_the_main_job "$BOX/prefix"
}
