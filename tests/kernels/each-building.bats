#!/usr/bin/env bats
# Every kernel builds with this toolkit, without a warning.
load ../helper

# Usage: all_built FOLDER. With no GPU in sight, each program must start and say so.
all_built() {
    local source
    for source in "$ROOT"/examples/kernels/*.cu; do
        CUDA_VISIBLE_DEVICES='' run -77 "$1/$(basename "$source" .cu)"
        has "$output" "was not run"
        lacks "$output" passed
    done
}

@test "make builds every kernel" {
    run -0 make -s -C "$ROOT/examples/kernels" BUILD="$PWD/out" ARCH=sm_90
    is "$output" ""
    all_built out
}

@test "CMake builds every kernel" {
    cmake -S "$ROOT/examples/kernels" -B out -DCMAKE_CUDA_COMPILER="$NVCC"
    run -0 cmake --build out
    lacks "$output" warning
    all_built out
    CUDA_VISIBLE_DEVICES='' run -0 ctest --test-dir out
    is "$(grep -c '(Skipped)' <<<"$output")" "$(find "$ROOT/examples/kernels" -maxdepth 1 -name '*.cu' | wc -l)"
}
