#!/usr/bin/env bats
# Compiles inside a process, with the real NVRTC and nvJitLink. Neither needs a GPU.
load ../helper

OLD=$TOOLKITS/jit-12.9/lib NEW=$TOOLKITS/jit-13/lib

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    local libraries=("$OLD/libnvrtc.so.12" "$OLD/libnvJitLink.so.12" "-Wl,-rpath,$OLD" -lpthread)
    gcc "$BATS_TEST_DIRNAME/caller.c" -Wl,-z,lazy "${libraries[@]}" -o lazy
    gcc "$BATS_TEST_DIRNAME/caller.c" -Wl,-z,now,-z,relro "${libraries[@]}" -o now
    gcc "$BATS_TEST_DIRNAME/caller.c" -fno-plt -fno-pie -no-pie "${libraries[@]}" -o without-plt
    gcc "$BATS_TEST_DIRNAME/driver.c" -o driver
}

setup() {
    enter "$BATS_TEST_TMPDIR"
    PATH=$BATS_FILE_TMPDIR:$PATH:$TOOLKITS/tools-13/bin
    cp "$BATS_TEST_DIRNAME/caller.py" .
    printf '#include "given.h"\nextern "C" __global__ void __launch_bounds__(64) saxpy(float a, float *x) { *x *= a + SHIFT; }\n' >saxpy.cu
    echo 'template <class T> __global__ void fill(T *x) { *x = 1; }' >fill.cu
    export HEADER='#define SHIFT 1'
}

# Usage: alike COMMAND... It must print the same traced as plain.
alike() {
    local plain traced
    plain=$("$@" 2>&1) traced=$(T run --quiet -- "$@" 2>&1)
    is "$traced" "$plain"
}

reasons() {
    json '.rebuilt[].reason' explain
}

@test "a compile is recorded however the program was bound to NVRTC" {
    for program in lazy now without-plt; do
        rm -f "$NVCC_TRACE_DB"*
        alike $program once saxpy.cu -arch=sm_90 --use_fast_math
        is "$(sql 'SELECT driver, toolkit_version, source, exit_status, archs, fast_math, cpu_s > wall_s / 10, cpu_s <= wall_s + 0.001 FROM calls')" \
            "nvrtc|12.9.86|$PWD/(jit)/saxpy.cu|0|[\"sm_90\"]|1|1|1"
        is "$(sql 'SELECT name, arch, registers > 0 FROM kernels') $(sql 'SELECT flag FROM flags')" "saxpy|sm_90|1 -arch=sm_90 --use_fast_math"
        is "$(sql 'SELECT phase FROM phases') $(sql 'SELECT count(*) FROM problem')" "nvrtc 0"
    done
    scratch_is_gone
}

@test "a program that uses dlsym finds the same symbols in the same places, with two releases" {
    alike python3 caller.py fill.cu "$OLD/libnvrtc.so.12" "$NEW/libnvrtc.so.13"
    run -0 python3 caller.py fill.cu "$OLD/libnvrtc.so.12"
    has "$output" "0 True b'$OLD/libnvrtc.so.12' b'nvrtcCompileProgram' False"
    is "$(sql "SELECT substr(toolkit_version, 1, 3), source FROM calls WHERE driver = 'nvrtc' ORDER BY id")" "12.|$PWD/(jit)/fill.cu 13.|$PWD/(jit)/fill.cu"
    is "$(findings)" ""
    run -0 T doctor
    lacks "$output" "was built with"
}

@test "a library that is closed and opened again is seen every time" {
    AGAIN=40 alike python3 caller.py fill.cu "$OLD/libnvrtc.so.12"
    is "$(sql "SELECT count(*) FROM calls WHERE driver = 'nvrtc'") $(sql 'SELECT count(*) FROM problem')" "40 0"
}

@test "a script that looks for a library is no recording problem" {
    run -0 T run -- python3 -c 'import ctypes.util, platform; ctypes.util.find_library("m"); platform.architecture()'
    is "$output" "nvcc-trace: no compile or link was seen"
}

@test "nvJitLink is one call, with the time of its inputs, and its logs stay as they were" {
    alike now link saxpy.cu -arch=compute_90
    is "$(sql "SELECT toolkit_version, calls.source, name, arch FROM calls JOIN kernels ON call_id = id WHERE driver = 'nvjitlink'")" \
        "12.9.86|$PWD/(jit)/saxpy.link|saxpy|sm_90"
    alike now ptx-link saxpy.cu -arch=compute_90
    rm "$NVCC_TRACE_DB"*
    alike now bad-link saxpy.cu -arch=compute_90
    has "$(sql "SELECT exit_status, error FROM calls WHERE driver = 'nvjitlink'")" "1|" "Missing .target"
}

@test "threads and forked workers that compile one input are each counted, and told apart" {
    alike now threads saxpy.cu -arch=sm_90
    is "$(json '[.files[].wall_s] | length' report) $(json '.jit | .compiles, .wall_s <= .run_s' explain)" "5 5 true"
    is "$(json '.rebuilt[] | .sources, .reason' explain)" "4 one process compiled the same input more than once"
    rm "$NVCC_TRACE_DB"*
    alike now fork saxpy.cu -arch=sm_90
    is "$(reasons)" "several processes compiled the same input"
}

@test "a second run is told that its cache was lost, or what differs" {
    T run --quiet -- now once saxpy.cu -arch=sm_90
    is "$(reasons)" ""
    run -0 T run -- now once saxpy.cu -arch=sm_90
    has "$(paste -sd ' ' <<<"$output" | tr -s ' ')" "Compiling at run time took" "in 1 call of nvrtc" "no cache kept what an earlier run made of the same input"
    HEADER='#define SHIFT 2' T run --quiet -- now once saxpy.cu -arch=sm_90
    is "$(reasons)" "of a difference from an earlier run, in given.h"
    HEADER='#define SHIFT 2' T run --quiet -- now once saxpy.cu -arch=sm_90 -DUNUSED=1
    is "$(reasons)" "of a difference from an earlier run, in the options (added -DUNUSED=1)"
    echo '// edited' >>saxpy.cu
    HEADER='#define SHIFT 2' T run --quiet -- now once saxpy.cu -arch=sm_90 -DUNUSED=1
    is "$(reasons)" "of a difference from an earlier run, in the source"
}

@test "a temporary name changes nothing, but another instance, toolkit or header on disk does" {
    for _ in 1 2; do T run --quiet -- python3 caller.py fill.cu "$OLD/libnvrtc.so.12"; done
    has "$(reasons)" "no cache kept"
    INSTANCE='fill<float>' T run --quiet -- python3 caller.py fill.cu "$OLD/libnvrtc.so.12"
    has "$(reasons)" "earlier run, in the source"
    T run --quiet -- python3 caller.py fill.cu "$NEW/libnvrtc.so.13"
    has "$(reasons)" "the toolkit (12.9.86 to 13."
    for shift in 1 2; do
        printf '__constant__ int table[2] = {%s};\n#define SHIFT table[0]\n' $shift >disk.h
        HEADER='#include "disk.h"' T run --quiet -- now once saxpy.cu -arch=sm_90 "-I$PWD"
    done
    has "$(reasons)" "something on the disk changed"
}

@test "a failure that the program handles fails nothing, and one that ends it is named" {
    echo 'template <class T> __global__ void fill(T *x) { *x = unknown; }' >fill.cu
    run -0 T run -- python3 caller.py fill.cu "$OLD/libnvrtc.so.12"
    has "$output" "1 failed"
    is "$(sql 'SELECT outcome FROM builds')" succeeded
    has "$(sql "SELECT error FROM calls WHERE driver = 'nvrtc'")" 'identifier "unknown" is undefined'
    T run --quiet -- bash -c "python3 caller.py fill.cu $OLD/libnvrtc.so.12; now once saxpy.cu"
    run -0 T check
    STRICT=1 run -1 T run -- python3 caller.py fill.cu "$OLD/libnvrtc.so.12"
    has "$(paste -sd ' ' <<<"$output" | tr -s ' ')" "after the compile of fill.cu failed" '"unknown" is undefined'
    lacks "$output" "never started nvcc" "try --fix"
}

@test "every reader takes these calls, and no experiment starts on one" {
    T run --quiet --label before -- now link saxpy.cu -arch=compute_90
    T run --quiet --label after -- now link saxpy.cu -arch=compute_90 -G
    run -0 T report
    has "$output" "(jit)/saxpy.cu" nvrtc -G
    run -0 T diff before after
    has "$output" -G
    run -0 T explain saxpy.cu
    has "$output" "compiling device code inside a process"
    T export --output page.html
    run -2 T advise
    has "$output" "compiled only at run time"
    for command in try repro; do
        run -2 T $command '(jit)/saxpy.cu'
        has "$output" "its source is not kept"
    done
}

write_endless() {
    echo 'template <int N, int M> struct Tree { static const int size = Tree<N - 1, 2 * M>::size + Tree<N - 1, 2 * M + 1>::size; };
        template <int M> struct Tree<0, M> { static const int size = 1; };
        __global__ void endless(int *x) { *x = Tree<19, 1>::size; }' >endless.cu
}

@test "a compile whose process is killed counts until then, and fails nothing" {
    write_endless
    # shellcheck disable=SC2016
    T run --quiet -- bash -c 'now once endless.cu & until ls "$NVCC_TRACE_JIT"/*.running; do sleep 0.05; done; sleep 0.2; kill -9 $!; sleep 4' &>/dev/null
    is "$(sql 'SELECT outcome, calls.exit_status, calls.wall_s < builds.wall_s - 2 FROM calls, builds')" "succeeded|1|1"
}

@test "top shows a compile in progress, and Ctrl-C names it" {
    write_endless
    is_shown() { [ "$(json '.running[] | (.source | near), .phase' top --db "$NVCC_TRACE_DB")" = "(jit)/endless.cu nvrtc" ]; }
    setsid env --default-signal nvcc-trace run -- now once endless.cu -arch=sm_90 &>log 3>&- &
    wait_for is_shown
    kill -INT -- -$!
    wait $! || true
    has "$(cat log)" "was interrupted" "(jit)/endless.cu (in nvrtc)"
}

@test "a program with NVRTC linked in statically is named" {
    gcc -DWITHOUT_LINK -c "$BATS_TEST_DIRNAME/caller.c"
    g++ caller.o "$OLD"/../targets/*/lib/lib{nvrtc,nvrtc-builtins,nvptxcompiler}_static.a -lpthread -o whole
    for _ in 1 2; do
        run -0 T run -- ./whole once saxpy.cu -arch=sm_90
        has "$(paste -sd ' ' <<<"$output" | tr -s ' ')" "compile: result 0" "compiled inside whole cannot be seen, since NVRTC is linked in statically"
    done
}

@test "a large program that only holds the names of NVRTC's errors, as PyTorch does, is not" {
    printf '#include <stdio.h>\n__asm__(".text; .fill 20000000");\nint main(void) { puts("NVRTC_ERROR_BUILTIN_OPERATION_FAILURE"); }\n' >large.c
    gcc large.c -o large
    run -0 T run -- ./large
    is "${lines[*]}" "NVRTC_ERROR_BUILTIN_OPERATION_FAILURE nvcc-trace: no compile or link was seen"
}

@test "a compile goes on where nothing can be written, and a profiled program keeps its profile" {
    plain=$(now once saxpy.cu -arch=sm_90)
    is "$(T run --quiet -- bash -c 'ulimit -f 0; now once saxpy.cu -arch=sm_90 | cat')" "$plain"
    has "$(sql 'SELECT message FROM problem')" "libnvrtc.so.12 cannot be seen"
    T run --quiet -- bash -c 'ulimit -f 100000; now once saxpy.cu -arch=sm_90'
    is "$(sql 'SELECT name FROM kernels')" saxpy
    # shellcheck disable=SC2016
    is "$(T run --quiet -- bash -c 'rm -r "$NVCC_TRACE_JIT"; now once saxpy.cu -arch=sm_90')" "$plain"
    echo 'int main(void) { return 0; }' | gcc -pg -x c - -o profiled
    T run --quiet -- ./profiled
    [ -s gmon.out ]
}

@test "ptxas on temporary files without a suffix is named by its kernel" {
    sed "1c $HEADER" saxpy.cu >whole.cu
    nvcc -arch=sm_90 -ptx whole.cu -o first.ptx
    # shellcheck disable=SC2016
    T run --quiet -- bash -c 'for text in first.ptx first.ptx saxpy.cu; do in=$(mktemp); cp $text $in; ptxas $in -o $(mktemp) -arch=sm_90 2>/dev/null; done; true'
    is "$(json '.files[] | file' report)" "(jit)/saxpy.ptx (jit)/saxpy.ptx"
    is "$(reasons) $(sql 'SELECT outcome FROM builds')" "this run compiled the same input more than once succeeded"
}

# Usage: with_driver RELEASE PTX-FILE [LIBRARY...]
with_driver() {
    T run -- driver "$TOOLKITS/driver-$1/cuda-compat/libnvidia-ptxjitcompiler.so.1" "$2" traced.cubin "${@:3}"
}

# Usage: library NAME FLAG... Builds NAME.so from saxpy.cu, and takes its PTX out with cuobjdump.
library() {
    echo "$HEADER" >given.h
    nvcc -shared -Xcompiler -fPIC saxpy.cu -o "$1.so" "${@:2}"
    cuobjdump -xptx all "$1.so"
    mv "$1".*.ptx "$1.ptx"
}

@test "the driver's compile is recorded, and the library that lacks machine code is named" {
    library libold -gencode arch=compute_80,code=sm_80 -gencode arch=compute_80,code=compute_80
    HEADER='#define SHIFT 2' library libother -gencode arch=compute_80,code=compute_80
    driver "$TOOLKITS/driver-595/cuda-compat/libnvidia-ptxjitcompiler.so.1" libold.ptx plain.cubin
    run -0 with_driver 595 libold.ptx ./libother.so ./libold.so
    cmp plain.cubin traced.cubin
    has "$(paste -sd ' ' <<<"$output" | tr -s ' ')" "result 0" "in 1 call of driver-jit. The driver found no machine code for sm_90 in libold.so"
    is "$(sql 'SELECT driver, substr(toolkit_version, 1, 4), source, archs, exit_status, cpu_s > 0 FROM calls')" \
        "driver-jit|13.2|$PWD/(jit)/saxpy.ptx|[\"sm_90a\"]|0|1"
    has "$(cuobjdump -res-usage plain.cubin)" "REG:$(sql 'SELECT registers FROM kernels') "
    run -0 T check
    has "$output" "note[jit-only]: libold.so has no machine code for sm_90" "it has code for compute_80, sm_80" "arch=compute_80,code=sm_90 "
    run -0 with_driver 595 libold.ptx ./libold.so
    is "$(reasons)" "no cache kept what an earlier run made of the same input"
}

@test "no library is blamed for PTX that it does not hold, or that it has machine code for" {
    library libnew -arch=sm_90
    HEADER='#define SHIFT 2' library libother -gencode arch=compute_90,code=compute_90
    run -0 with_driver 595 libnew.ptx ./libother.so ./libnew.so
    has "$output" "result 0" "1 call of driver-jit"
    lacks "$output" "machine code"
    is "$(findings)" ""
}

@test "an older driver is seen too, and PTX that it refuses fails nothing" {
    printf '.version 8.0\n.target sm_80\n.address_size 64\n.visible .entry _Z4fillPf() { ret; }\n' >good.ptx
    sed 's/ret;/nonsense;/' good.ptx >bad.ptx
    run -0 with_driver 575 good.ptx
    alike driver "$TOOLKITS/driver-575/cuda-compat/libnvidia-ptxjitcompiler.so.1" bad.ptx none.cubin
    is "$(sql 'SELECT substr(toolkit_version, 1, 4), source, exit_status FROM calls ORDER BY id')" \
        "12.9|$PWD/(jit)/fill.ptx|0 12.9|$PWD/(jit)/fill.ptx|1"
    is "$(findings)" ""
}

@test "a driver whose operations differ gets its arguments and gives its result, unrecorded" {
    cat >other.c <<'END'
#include <stdarg.h>
long __cuda_CallJitEntryPoint(int operation, ...)
{
    va_list words;
    va_start(words, operation);
    long sum = 0;
    for (int i = 0; i < 12; i++)
        sum = sum * 16 + va_arg(words, long);
    return sum;
}
END
    gcc -shared -fPIC other.c -o libnvidia-ptxjitcompiler.so.1
    run -0 T run -- python3 -c 'from ctypes import *
enter = CDLL("./libnvidia-ptxjitcompiler.so.1").__cuda_CallJitEntryPoint
enter.restype = c_long
print(hex(enter(1, *map(c_long, range(7, -5, -1))) + 0x1234), hex(enter(1, *map(c_long, range(7, 19))) >> 12))'
    is "$output" "$(printf '0x765432100000 0x789abcdf0\nnvcc-trace: no compile or link was seen')"
}
