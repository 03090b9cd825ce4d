#!/usr/bin/env bats
load ../helper

# Usage: project [CMAKE LINE...]. A library with separately compiled device code, and a program.
project() {
    printf '%s\n' 'cmake_minimum_required(VERSION 3.21)' 'project(p C CUDA)' 'find_package(CUDAToolkit REQUIRED)' \
        'file(WRITE ${CMAKE_BINARY_DIR}/toolkit "${CUDAToolkit_VERSION} ${CUDAToolkit_INCLUDE_DIRS}")' \
        'set(CMAKE_CUDA_SEPARABLE_COMPILATION ON)' 'add_library(k STATIC k.cu c.c)' 'add_executable(app m.cu)' \
        'target_link_libraries(app k)' "$@" >CMakeLists.txt
}

build() {
    cmake -S . -B out -DCMAKE_CUDA_ARCHITECTURES=80 -DCMAKE_BUILD_TYPE=Release "$@"
    said=$(cmake --build out -j2 2>&1)
    lacks "$said" nvcc-trace:
    is "$(out/app)" hello
}

ranked() {
    json '[(.files[] | file)] | sort | join(",")' report
}

@test "as CMAKE_CUDA_COMPILER_LAUNCHER" {
    project
    for generator in Ninja "Unix Makefiles"; do
        rm -rf out "$NVCC_TRACE_DB"
        build -G "$generator" -DCMAKE_CUDA_COMPILER_LAUNCHER=nvcc-trace
        is "$(ranked)" k.cu,m.cu
        is "$(sql 'SELECT count(*), jobs FROM builds')" "1|2"
        is "$(findings)" ""
    done
}

@test "through the include, which also covers links and archives" {
    project
    for generator in Ninja "Unix Makefiles"; do
        rm -rf out "$NVCC_TRACE_DB"
        build -G "$generator" -DCMAKE_PROJECT_INCLUDE="$ROOT/shims/nvcc-trace.cmake"
        is "$(ranked)" "c.c,k.cu,m.cu,out/CMakeFiles/app.dir/cmake_device_link.o,out/app,out/libk.a"
        is "$(json '.problems + .findings | length' report)" 0
    done
}

@test "as CUDACXX, where CMake still finds the real toolkit and its test compiles are in no ranking" {
    project
    cmake -S . -B plain -DCMAKE_CUDA_ARCHITECTURES=80
    for generator in Ninja "Unix Makefiles"; do
        rm -rf out "$NVCC_TRACE_DB"
        CUDACXX=nvcc-trace build -G "$generator"
        is "$(cat out/toolkit)" "$(cat plain/toolkit)"
        is "$(ranked)" "k.cu,m.cu,out/CMakeFiles/app.dir/cmake_device_link.o"
    done
}

@test "under run, where -G in a Release build is found in the binary" {
    project 'include(CheckIPOSupported)' 'check_ipo_supported(LANGUAGES C)' 'set_source_files_properties(k.cu PROPERTIES COMPILE_OPTIONS -G)'
    T cmake -S . -B out -G Ninja -DCMAKE_CUDA_ARCHITECTURES=80 -DCMAKE_BUILD_TYPE=MinSizeRel -DCMAKE_CUDA_FLAGS_MINSIZEREL=-O1
    is "$(ranked)" ""
    T ninja -C out
    has "$(finding device-debug)" "k.cu: -G is on the command line, in a MinSizeRel build"
    has "$(finding mixed-debug)" "files in out/app"
}

@test "the example builds with CMake" {
    T run -- sh -c "cmake -S '$ROOT/examples/nbody' -B out -G Ninja -DCMAKE_CUDA_ARCHITECTURES=80 -DCMAKE_BUILD_TYPE=Release && ninja -C out"
    is "$(json '.summary | .sources, .links' report)" "4 2"
    is "$(findings)" ""
}

@test "the include survives the launchers that a project sets later, and they still run" {
    printf '#!/bin/sh\necho "$MARK" >>%s/launched\nexec "$@"\n' "$PWD" >launch && chmod +x launch
    mkdir inner && cp c.c inner/d.c && cp c.c e.c
    printf '%s\n' "set_property(DIRECTORY PROPERTY RULE_LAUNCH_COMPILE \"MARK='a folder' $PWD/launch\")" 'add_library(d OBJECT d.c)' >inner/CMakeLists.txt
    printf '%s\n' 'cmake_minimum_required(VERSION 3.10)' 'project(p C)' 'set_property(GLOBAL PROPERTY RULE_LAUNCH_COMPILE ccache)' \
        'add_library(c OBJECT c.c)' 'add_library(e OBJECT e.c)' 'add_library(none INTERFACE)' 'add_subdirectory(inner)' \
        "set_property(TARGET e PROPERTY RULE_LAUNCH_COMPILE \"env MARK=target $PWD/launch\")" >CMakeLists.txt
    for generator in Ninja "Unix Makefiles"; do
        rm -rf out launched "$NVCC_TRACE_DB" "$HOME/.cache"
        cmake -S . -B out -G "$generator" -DCMAKE_PROJECT_INCLUDE="$ROOT/shims/nvcc-trace.cmake"
        cmake --build out
        is "$(sql 'SELECT source, cache FROM calls ORDER BY 1')" "$PWD/c.c|miss $PWD/e.c|NULL $PWD/inner/d.c|NULL"
        is "$(sort launched | paste -sd ,)" "a folder,target"
    done
}
