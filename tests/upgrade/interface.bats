#!/usr/bin/env bats
# released.txt holds what `interface.py` printed for each release. A name leaves it only with an
# upgrade step in CHANGELOG.md.
load ../helper

@test "every released command, option, variable, config key, JSON key and view column is still there" {
    run -0 "$BATS_TEST_DIRNAME/interface.py" "$ROOT/build/nvcc-trace" "$BATS_TEST_DIRNAME/released.txt"
    is "$output" ""
}
