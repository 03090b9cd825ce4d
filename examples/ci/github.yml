# For .github/workflows. It expects nvcc-trace as a submodule in third_party, and `make` to build
# your project. The history lives in a cache that only the main branch writes.
name: build
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    container: nvidia/cuda:13.0.0-devel-ubuntu24.04
    permissions:
      contents: read
      pull-requests: write
    env:
      NVCC_TRACE_DB: /tmp/nvcc-trace/trace.db
      NVCC_TRACE_BUILD: ${{ github.run_id }}-${{ github.run_attempt }}
    steps:
      - name: Install packages
        run: apt-get update && apt-get install -y git gh libsqlite3-dev libyaml-dev
      - uses: actions/checkout@v4
        with:
          submodules: true
      - name: Install nvcc-trace
        run: make -C third_party/nvcc-trace -j"$(nproc)" install

      - uses: actions/cache/restore@v4
        with:
          path: history.db
          key: nvcc-trace-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: nvcc-trace-
      - name: Restore the history
        run: |
          if [ -f history.db ] && nvcc-trace merge history.db; then
            echo BASELINE=main >>"$GITHUB_ENV"
          fi

      - name: Build
        run: nvcc-trace make -j"$(nproc)"

      - name: Write the page and the summary
        if: ${{ !cancelled() }}
        run: |
          mkdir -p public
          nvcc-trace export --format html ${BASELINE:+--baseline "$BASELINE"} --output public/index.html
          nvcc-trace export --format markdown ${BASELINE:+--baseline "$BASELINE"} --output summary.md
          cat summary.md >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: build-times
          path: public/index.html
      - name: Comment on the pull request
        # A pull request from a fork may not write comments.
        if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          PULL: ${{ github.event.number }}
        run: |
          earlier=$(gh api --paginate "repos/$GH_REPO/issues/$PULL/comments" \
            --jq '.[] | select(.body | startswith("<!-- nvcc-trace -->")) | .id' | tail -n 1)
          if [ -n "$earlier" ]; then
            gh api -X PATCH "repos/$GH_REPO/issues/comments/$earlier" -F body=@summary.md
          else
            gh api "repos/$GH_REPO/issues/$PULL/comments" -F body=@summary.md
          fi

      # Before the check, so that a slowdown accepted into main becomes the next baseline.
      - name: Keep the history
        if: ${{ github.ref == 'refs/heads/main' }}
        run: |
          nvcc-trace prune --older-than 2y --max-size 200MB
          nvcc-trace export --format sqlite --output history.db
      - uses: actions/cache/save@v4
        if: ${{ github.ref == 'refs/heads/main' }}
        with:
          path: history.db
          key: nvcc-trace-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-pages-artifact@v3
        if: ${{ github.ref == 'refs/heads/main' }}
        with:
          path: public

      - name: Check against the main branch
        run: nvcc-trace check ${BASELINE:+--baseline "$BASELINE"} --format github

  pages:
    needs: build
    if: ${{ github.ref == 'refs/heads/main' }}
    runs-on: ubuntu-24.04
    permissions:
      pages: write
      id-token: write
    environment: github-pages
    steps:
      - uses: actions/deploy-pages@v4
