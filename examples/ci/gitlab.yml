# For .gitlab-ci.yml. It expects nvcc-trace as a submodule in third_party, and `make` to build your
# project. The history lives in a cache that only the default branch writes.
build:
  image: nvidia/cuda:13.0.0-devel-ubuntu24.04
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      variables:
        HISTORY_POLICY: pull-push
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_SUBMODULE_STRATEGY: normal
    HISTORY_POLICY: pull
    NVCC_TRACE_DB: /tmp/nvcc-trace/trace.db
    NVCC_TRACE_BUILD: $CI_JOB_ID
  cache:
    key: nvcc-trace
    paths: [history.db]
    policy: $HISTORY_POLICY
    unprotect: true
    when: always
  before_script:
    - apt-get update && apt-get install -y libsqlite3-dev libyaml-dev
    - make -C third_party/nvcc-trace -j"$(nproc)" install
  script:
    - if [ -f history.db ] && nvcc-trace merge history.db; then BASELINE=$CI_DEFAULT_BRANCH; fi
    - nvcc-trace make -j"$(nproc)"
    - mkdir -p public
    - nvcc-trace export --format html ${BASELINE:+--baseline "$BASELINE"} --output public/index.html
    - nvcc-trace export --format markdown ${BASELINE:+--baseline "$BASELINE"} --output public/summary.md
    - nvcc-trace export --format openmetrics --output metrics.txt
    # Before the check, so that a slowdown accepted into the default branch becomes the next baseline.
    - nvcc-trace prune --older-than 2y --max-size 200MB
    - nvcc-trace export --format sqlite --output history.db
    - nvcc-trace check ${BASELINE:+--baseline "$BASELINE"}
  artifacts:
    when: always
    expose_as: build times
    paths: [public/]
    reports:
      metrics: metrics.txt

pages:
  stage: deploy
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  needs: [build]
  script: test -f public/index.html
  artifacts:
    paths: [public]
