#!/usr/bin/env bats
# The kernels' own source, run on the CPU under ASan and UBSan. See emulator/cuda_runtime.hpp.
load ../helper

KERNELS=$ROOT/examples/kernels
HERE=$ROOT/tests/kernels

setup_file() {
    g++ -O1 -shared -fPIC "$HERE/emulator/cublas.cpp" -o "$BATS_FILE_TMPDIR/libcublas.so.13"
}

setup() {
    enter "$BATS_TEST_TMPDIR"
    export LD_LIBRARY_PATH=$BATS_FILE_TMPDIR
}

# Usage: build SOURCES PROGRAM
build() {
    "$HERE/emulator/build" "$1" "$BATS_FILE_TMPDIR" "$2" -Werror -fsanitize=address,undefined -fno-sanitize-recover=all
    cp "$BATS_FILE_TMPDIR/$2" .
}

# Usage: passes PROGRAM SIZE...
passes() {
    local size
    [ -x "$1" ] || build "$KERNELS" "$1"
    for size in "${@:2}"; do
        "./$1" --json --size "$size" --repeats 1 >report.json || fail "$1 failed at $size:" "$(cat report.json)" || return
        is "$(jq -c '[.passed, .size, ([.checks[].passed] | unique), ([.results[].time_s > 0] | unique)]' report.json)" \
            "[true,$size,[true],[true]]"
    done
}

@test "sgemm is right for whole and ragged tiles, and is compared with cuBLAS" {
    passes sgemm 128 131
    is "$(jq -c '[.results[1].baseline, .checks[-1].check, .skipped]' report.json)" "[\"cuBLAS\",\"values unlike cuBLAS's\",[]]"
}

@test "sgemm without cuBLAS skips only that" {
    build "$KERNELS" sgemm
    sed 's/libcublas\.so/libabsent.so/g' sgemm >alone
    chmod +x alone
    passes alone 20
    is "$(jq -c '[.results[].name]' report.json)" '["tiled"]'
    has "$(jq -r '.skipped[]' report.json)" cuBLAS
}

@test "reduce is exact at any size" {
    passes reduce 1 3 4 1025 100003
}

@test "scan is exact at any size, and when it looks back past 32 tiles" {
    passes scan 1 16383 16384 16385 680003
}

@test "permutations finds the records" {
    passes permutations 5 6 9
}

@test "binomial, photon and integrate agree with their references" {
    passes binomial 9
    passes photon 100000
    passes integrate 1000 100001
}

@test "bandwidth, copy and sort keep every word" {
    passes bandwidth 1 1000
    passes copy 1 1024 1027
    passes sort 1 5000
}

@test "multi_gpu uses however many devices there are" {
    EMULATED_GPUS=1 passes multi_gpu 1024
    is "$(jq -c '[.results[].name]' report.json)" '["device 0","all devices"]'
    EMULATED_GPUS=3 passes multi_gpu 10001
    is "$(jq '.results | length' report.json)" 4
}

@test "a mistake planted in any kernel fails its check" {
    local program file edit size check tested=()
    while IFS='|' read -r program file edit size check; do
        rm -rf broken && mkdir broken && cp -r "$KERNELS"/*.cu "$KERNELS/common" broken
        sed -i "$edit" "broken/$file"
        run -1 cmp -s "broken/$file" "$KERNELS/$file"
        build broken "$program"
        run -1 "./$program" --size "$size" --repeats 1
        has "$(grep '^  FAILED' <<<"$output")" "$check"
        tested+=("$program.cu")
    done < <(grep -v '^#' "$HERE/faults.txt")
    is "$(printf '%s\n' "${tested[@]}" | sort -u)" "$(cd "$KERNELS" && printf '%s\n' *.cu | sort)"
}

@test "a program explains wrong use" {
    build "$KERNELS" permutations
    run -2 ./permutations --size 14
    has "$output" "from 5 to 13"
    run -2 ./permutations --size
    run -2 ./permutations --fast
    has "$output" "--help"
    run -0 ./permutations --help
    has "$output" cards
}
