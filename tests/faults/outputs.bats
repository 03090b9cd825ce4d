#!/usr/bin/env bats
# What a build's names and command lines must not do to whoever receives our output.
load ../helper

@test "CSV on a terminal holds no raw escape, and in a file holds the name as it is" {
    name=$'a\e[31m\xc2\x9bb.c'
    cp c.c "$name"
    T gcc -c "$name"
    for command in "report --format csv" "export --format csv"; do
        shown=$(script -qec "nvcc-trace $command" /dev/null)
        has "$shown" 'a\x1b[31m\xc2\x9bb.c'
        lacks "$shown" $'\e'
        # shellcheck disable=SC2086
        has "$(T $command)" "$name"
    done
}

@test "230 calls with command lines of 100 KB make no OTLP request over 20 MiB" {
    use_stand_in
    long=$(head -c 100000 /dev/zero | tr '\0' x)
    for ((i = 0; i < 230; i++)); do
        NVCC_TRACE_BUILD=long T -c k.cu -o "$i.o" "-I$long" &>/dev/null
    done
    T export --format otlp >requests
    (($(wc -c <requests) > 20 << 20 && $(wc -L <requests) < 20 << 20)) || fail "$(wc requests)"
    is "$(jq -s '[.. | .stringValue? | strings | select(length > 100000)] | length' requests)" 230
}
