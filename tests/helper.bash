# shellcheck shell=bash
# Gives each test a folder, a home, a TMPDIR and a database of its own, and some assertions.
bats_require_minimum_version 1.5.0

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
TOOLKITS=$(realpath -m "$ROOT/build/toolkits")
TOOLS=$ROOT/tests/tools

# Usage: enter FOLDER
enter() {
    BOX=$(mkdir -p "$1" && cd "$1" && pwd -P)
    mkdir -p "$BOX/work" "$BOX/tmp" "$BOX/home"
    cd "$BOX/work" || return
    local nvcc_folder=${TOOLKIT:+$TOOLKITS/$TOOLKIT/bin}
    nvcc_folder=${nvcc_folder:-$("$ROOT/scripts/nvcc-folder")}
    unset "${!NVCC_@}" "${!CUDA@}" "${!XDG_@}" "${!GITHUB_@}" "${!CI_@}" "${!BUILDKITE@}" "${!GIT_@}"
    unset BUILD_NUMBER BRANCH_NAME TRACEPARENT MAKEFLAGS MAKELEVEL MFLAGS CC CFLAGS LD_LIBRARY_PATH
    export PATH=$ROOT/build:$nvcc_folder:/usr/bin:/bin HOME=$BOX/home TMPDIR=$BOX/tmp LC_ALL=C.UTF-8
    export NVCC_TRACE_DB=$BOX/trace.db NVCC=$nvcc_folder/nvcc
    cp "$ROOT"/tests/data/* .
}

# Meson uses any cache that answers, and sccache's server would outlive the test and hold up its file.
hide_caches() {
    mkdir "$BOX/no-caches"
    ln -s /bin/false "$BOX/no-caches/sccache"
    ln -s /bin/false "$BOX/no-caches/ccache"
    PATH=$BOX/no-caches:$PATH
}

setup() {
    enter "$BATS_TEST_TMPDIR"
}

T() {
    nvcc-trace "$@"
}

# Usage: with_toolkit VERSION COMMAND...
with_toolkit() {
    NVCC_TRACE_NVCC=$TOOLKITS/$1/bin/nvcc "${@:2}"
}

# Prints the folder of the toolkit's own nvcc, since the one on PATH may be a script.
real_nvcc_folder() {
    nvcc --dryrun -E -x c /dev/null 2>&1 | sed -n 's/^#\$ _HERE_=//p'
}

# Puts a stand-in first on PATH, for faults and load. Its arguments are in `stand-in`.
use_stand_in() {
    mkdir -p "$BOX/stand-in"
    cp "$TOOLS/stand-in" "$BOX/stand-in/nvcc"
    PATH=$BOX/stand-in:$PATH
}

# A reader runs first, to take in the records that wait in spools.
sql() {
    nvcc-trace builds >/dev/null
    sqlite3 -nullvalue NULL "$NVCC_TRACE_DB" "$1" | paste -sd ' '
}

# In a filter, `near` takes the working folder off a path, and `file` names a row of files by it.
# shellcheck disable=SC2016
export JQ_NAMES='def near: ltrimstr($ENV.PWD + "/"); def file: .source // .output | near;'

# Usage: json FILTER ARGUMENT... A command that fails must not pass for one that found nothing.
json() {
    local lines
    lines=$(nvcc-trace "$2" --format json "${@:3}" | jq -rn "$JQ_NAMES input | $1") || { echo FAILED && return 1; }
    echo "${lines//$'\n'/ }"
}

# Prints "id:severity" for each finding, of `check` unless another command is given.
findings() {
    json '[.findings[] | .id + ":" + .severity] | sort[]' "${@:-check}"
}

# Usage: finding ID [COMMAND]. Prints all that it says.
finding() {
    json ".findings[] | select(.id == \"$1\") | .message, .evidence, .fix, .files[]" "${2:-check}"
}

fail() {
    printf '%s\n' "$@" >&2
    return 1
}

is() {
    [ "$1" = "$2" ] || fail "     got: $1" "expected: $2"
}

# A sentence may be wrapped anywhere.
has() {
    local part unwrapped=${1//$'\n'  / }
    for part in "${@:2}"; do
        [[ $1 == *"$part"* || $unwrapped == *"$part"* ]] || fail "no '$part' in:" "$1" || return
    done
}

# Give it what a command printed into a variable, so that a failure of that command fails the test.
lacks() {
    local part
    [ -n "$1" ] || fail "there is no text to look at" || return
    for part in "${@:2}"; do
        [[ $1 != *"$part"* ]] || fail "'$part' is in:" "$1" || return
    done
}

# Runs nvcc, and then nvcc-trace, on the same files, and compares all that can be seen.
as_plain() {
    "$TOOLS/compare.py" nvcc nvcc-trace "$@"
}

scratch_is_gone() {
    is "$(find "$TMPDIR" -path '*nvcc-trace-*')" ""
}

# Usage: wait_for COMMAND...
wait_for() {
    local tries
    for ((tries = 0; tries < 1200; tries++)); do
        "$@" && return
        sleep 0.05
    done
    fail "gave up waiting for: $*"
}

# Compiles that belong to this test and are still running.
running_steps() {
    pgrep -af "$TMPDIR/" || true
}
