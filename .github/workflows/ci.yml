name: ci
on:
  pull_request:
  merge_group:
  push:
    branches: [main]
permissions:
  contents: read

jobs:
  # No lane has a path filter: Bazel's cache is the proof that a test can be skipped.
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/bazel
        with:
          cache-url: ${{ vars.BAZEL_CACHE_URL }}
          cache-authorization: ${{ secrets.BAZEL_CACHE_AUTHORIZATION }}
      - run: bazel test //...

  contracts:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/bazel
        with:
          cache-url: ${{ vars.BAZEL_CACHE_URL }}
          cache-authorization: ${{ secrets.BAZEL_CACHE_AUTHORIZATION }}
      - run: bazel run //tools/scenario-contract -- check --features scenarios/features --steps scenarios/runner --github
      - run: bazel run //tools/ci-lanes -- check --require-proof --github

  cargo:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: rustup default 1.95.0
      - run: .ci/run

  gate:
    needs: [test, contracts, cargo]
    if: always()
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/bazel
        with:
          cache-url: ${{ vars.BAZEL_CACHE_URL }}
          cache-authorization: ${{ secrets.BAZEL_CACHE_AUTHORIZATION }}
      - run: bazel run //tools/ci-lanes -- gate --needs "$NEEDS" --workflow .github/workflows/ci.yml --github
        env:
          NEEDS: ${{ toJSON(needs) }}
