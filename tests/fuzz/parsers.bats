#!/usr/bin/env bats
# A few seconds of each fuzzer. `make fuzz` gives them minutes.
load ../helper

# Usage: survives TARGET
survives() {
    output=$("$ROOT/tests/fuzz/run" "$1" 5) || fail "$output"
    # A fuzzer that does not reach its parser covers a few edges of the harness.
    [[ $output =~ cov:\ ([0-9]+) ]]
    ((BASH_REMATCH[1] > 50))
}

@test "fuzzing nvcc's arguments and options files finds nothing" {
    survives arguments
}

@test "fuzzing the probe's events finds nothing" {
    survives events
}

@test "fuzzing line markers finds nothing" {
    survives markers
}

@test "fuzzing cubins, fatbins, objects and archives finds nothing" {
    survives binaries
}

@test "fuzzing size on all of those, and on wheels, finds nothing" {
    survives sizes
}

@test "fuzzing PTX finds nothing" {
    survives ptx
}

@test "fuzzing the config finds nothing" {
    survives config
}
