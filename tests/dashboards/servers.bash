# shellcheck shell=bash
# One recorded project for all tests of a file, and servers on loopback ports that end with a test.
load ../helper
CONSUMERS=$TOOLKITS/dashboards/bin
ODD='=<b>a|b_ *c* ü.cu'

setup_file() {
    enter "$BATS_FILE_TMPDIR"
    cp hungry.cu "$ODD"
    cat >build.sh <<SCRIPT
nvcc -O2 -DAPI_TOKEN=hunter2 -t 2 -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90 -c k.cu &
nvcc -O2 -maxrregcount=24 -c './$ODD' -o odd.o
nvcc -O2 -G -c m.cu
wait
nvcc k.o m.o odd.o -o app -Wno-deprecated-gpu-targets
SCRIPT
    TRACEPARENT=00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01 T run --quiet -- sh build.sh
}

setup() {
    enter "$BATS_TEST_TMPDIR"
    cp "$BATS_FILE_TMPDIR/trace.db" "$NVCC_TRACE_DB"
    servers=()
}

teardown() {
    ((${#servers[@]} == 0)) || kill "${servers[@]}"
}

free_address() {
    python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print("%s:%d" % s.getsockname())'
}

# Usage: serve URL COMMAND... Returns when the URL answers.
serve() {
    "${@:2}" >"$BOX/server-${#servers[@]}.log" 2>&1 3>&- &
    servers+=($!)
    wait_for fetch -o /dev/null "$1"
}

fetch() {
    curl --noproxy '*' -fs "$@"
}

consume() {
    "$CONSUMERS/$1" "${@:2}"
}
