# shellcheck shell=bash
# For tests of `validate` on an installed copy whose kernels are tiny.

setup() {
    enter "$BATS_TEST_TMPDIR"
    PREFIX="$BOX/my prefix"
    KERNELS=$PREFIX/share/nvcc-trace/kernels
    mkdir -p "$PREFIX/bin" "${KERNELS%/*}"
    cp "$ROOT/build/nvcc-trace" "$ROOT/build/libnvcc-trace-probe.so" "$PREFIX/bin"
    cp -r "$ROOT/tests/kernels/tiny" "$KERNELS"
    touch "$KERNELS"/common/{harness,reference}.cpp
    export PATH=$PREFIX/bin:$PATH CUDA_VISIBLE_DEVICES=''
}

# Usage: validate STATUS ARGUMENT... Leaves its JSON in out.json.
validate() {
    local status=0
    nvcc-trace validate --kernel photon --format json "${@:2}" >out.json || status=$?
    is "$status" "$1" || fail "$(cat out.json)"
}

got() {
    jq -r "$1" out.json | paste -sd ' '
}
