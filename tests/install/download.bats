#!/usr/bin/env bats
# The one download that no package manager checks. A stand-in for curl serves it.
load ../helper

# Usage: serve FILE
serve() {
    mkdir "$BOX/bin"
    printf '#!/bin/sh\necho "$4" >"%s/url"\ncp "%s" "$3"\n' "$BOX" "$1" >"$BOX/bin/curl"
    chmod +x "$BOX/bin/curl"
    PATH=$BOX/bin:$PATH
}

@test "a download of micromamba with other contents is refused and removed" {
    serve /bin/true
    run -1 "$ROOT/scripts/fetch-micromamba" linux-64 tools/micromamba
    has "$output" "has the SHA-256 $(sha256sum </bin/true | cut -d' ' -f1)" "install micromamba"
    is "$(ls tools)" ""
    said=$(cat "$BOX/url")
    lacks "$said" latest
}

@test "a platform without a checksum gets no download" {
    serve /bin/true
    run -1 "$ROOT/scripts/fetch-micromamba" linux-ppc64le tools/micromamba
    has "$output" linux-ppc64le
    [ ! -e "$BOX/url" ]
}
