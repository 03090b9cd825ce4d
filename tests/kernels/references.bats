#!/usr/bin/env bats
# The CPU references, against closed forms and published values.
load ../helper

setup_file() {
    g++ -std=c++17 -O2 -Wall -Wextra -Werror -I"$ROOT/examples/kernels" "$ROOT/tests/kernels/references.cpp" \
        "$ROOT/examples/kernels/common/reference.cpp" -o "$BATS_FILE_TMPDIR/references"
}

@test "a row of a product is right" {
    "$BATS_FILE_TMPDIR/references" product
}

@test "the sum is exact, and does not wrap" {
    "$BATS_FILE_TMPDIR/references" sum
}

@test "Black-Scholes and the tree agree with quadrature" {
    "$BATS_FILE_TMPDIR/references" options
}

@test "Topswops gives the published records" {
    "$BATS_FILE_TMPDIR/references" topswops
}

@test "photon transport gives van de Hulst's values and Beer's law" {
    "$BATS_FILE_TMPDIR/references" transport
}
