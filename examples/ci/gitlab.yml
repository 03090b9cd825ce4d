# For .gitlab-ci.yml. It expects nvcc-trace as a submodule in third_party, and `make` to build your
# project with $(NVCC) and $(NVCCFLAGS). docs/pipelines.md explains it.
build:
  image: nvidia/cuda:13.0.0-devel-ubuntu24.04
  parallel:
    matrix:
      - {NVCC_TRACE_SERIES: ampere, NVCCFLAGS: -O3 -arch=sm_80}
      - {NVCC_TRACE_SERIES: hopper, NVCCFLAGS: -O3 -arch=sm_90}
  rules:
    # This includes a scheduled pipeline, which keeps the cache from expiring in a quiet time.
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      variables:
        HISTORY_POLICY: pull-push
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_SUBMODULE_STRATEGY: normal
    HISTORY_POLICY: pull
    NVCC_TRACE_DB: /tmp/nvcc-trace/trace.db
    NVCC_TRACE_BUILD: $CI_JOB_ID
    CCACHE_DIR: $CI_PROJECT_DIR/.ci-cache/ccache
    CCACHE_MAXSIZE: 500M
  # Two jobs of one entry at once would each save a history that lacks the other.
  resource_group: $NVCC_TRACE_SERIES-$CI_COMMIT_REF_SLUG
  # One cache holds the history and ccache's files, since a hit is judged by the recorded compile.
  cache:
    key: nvcc-trace-$NVCC_TRACE_SERIES
    paths: [.ci-cache]
    policy: $HISTORY_POLICY
    unprotect: true
    when: always
  before_script:
    - apt-get update
    - apt-get install -y git ccache libsqlite3-dev libyaml-dev libxxhash-dev libzstd-dev liblz4-dev libarchive-dev libsodium-dev
    - make -C third_party/nvcc-trace -j"$(nproc)" install
  script:
    - |
      if [ -f .ci-cache/history.db ] && nvcc-trace merge .ci-cache/history.db; then
        BASELINE=$CI_DEFAULT_BRANCH
      else
        rm -rf .ci-cache
      fi
    - mkdir -p .ci-cache public
    # A failed build gets its page and its place in the history too, and fails the job at the end.
    - nvcc-trace make -j"$(nproc)" NVCC="ccache nvcc" || BUILD_STATUS=$?
    # Before the check, so that a slowdown accepted into the default branch becomes the next baseline.
    - nvcc-trace prune --older-than 2y --max-size 200MB
    - nvcc-trace export --format sqlite --output .ci-cache/history.db
    - nvcc-trace export --format html ${BASELINE:+--baseline "$BASELINE"} --output "public/$NVCC_TRACE_SERIES.html"
    - nvcc-trace export --format markdown ${BASELINE:+--baseline "$BASELINE"} --output "public/$NVCC_TRACE_SERIES.md"
    - nvcc-trace export --format openmetrics --project "$CI_PROJECT_NAME-$NVCC_TRACE_SERIES" --output metrics.txt
    - nvcc-trace check ${BASELINE:+--baseline "$BASELINE"}
    - exit "${BUILD_STATUS:-0}"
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
      when: always
  needs: [build]
  script:
    - cd public
    - for page in *.html; do echo "<p><a href=\"$page\">${page%.html}</a>"; done >../index.html
    - mv ../index.html .
  artifacts:
    paths: [public]
