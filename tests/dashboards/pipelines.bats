#!/usr/bin/env bats
# The examples for CI: linted, and their commands run on a small repository.
load ../helper
CONSUMERS=$TOOLKITS/dashboards/bin

@test "the workflows pass their linters" {
    "$CONSUMERS/actionlint" "$ROOT/examples/ci/github.yml"
    "$CONSUMERS/check-jsonschema" --builtin-schema vendor.github-workflows "$ROOT/examples/ci/github.yml"
    "$CONSUMERS/check-jsonschema" --builtin-schema vendor.gitlab-ci "$ROOT/examples/ci/gitlab.yml"
}

# Usage: job SYSTEM RUN BRANCH FLAGS. Each job has a new checkout and database; only the cache lasts.
job() {
    local checkout=$BOX/job-$2/project
    git checkout -qB "$3"
    printf 'k.o:\n\tnvcc -O2 -DAPI_TOKEN=hunter2 %s -c k.cu\n' "$4" >Makefile
    git add Makefile k.cu .nvcc-trace.yaml
    git -c user.name=test -c user.email=test@example.invalid commit -q --allow-empty -m "run $2"
    git clone -q . "$checkout"
    [ ! -f "$BOX/history.db" ] || cp "$BOX/history.db" "$checkout"
    python3 "$TOOLS/consumers.py" "$1" "$ROOT/examples/ci/$1.yml" >"$BOX/job.sh"
    (cd "$checkout" && NVCC_TRACE_DB=$BOX/job-$2/trace.db NVCC_TRACE_BUILD=$2 CI_DEFAULT_BRANCH=main \
        GITHUB_ENV=$BOX/job-$2/env GITHUB_STEP_SUMMARY=$BOX/summary-$2.md sh -e "$BOX/job.sh") || return
    [ "$3" != main ] || cp "$checkout/history.db" "$BOX"
}

pipeline() {
    git init -q
    echo 'regressions: {time: 900%}' >.nvcc-trace.yaml
    job "$1" 1 main ""
    job "$1" 2 main ""
    run -1 job "$1" 3 topic -G
    has "$output" device-debug
    has "$(cat "$BOX/$2")" "Against build" "(2)" "device-debug"
    has "$(cat "$BOX/job-3/project/public/index.html")" k.cu
    is "$(json '.builds[].label' builds --db "$BOX/history.db")" "2 1"
    run -1 grep -rl hunter2 "$BOX/history.db" "$BOX/job-3/project/public" "$BOX/$2"
}

@test "GitHub: two builds of main keep a history, and a pull request with -G fails" {
    pipeline github summary-3.md
}

@test "GitLab: the same" {
    pipeline gitlab job-3/project/public/summary.md
}
