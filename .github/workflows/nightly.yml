name: nightly
on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:
permissions:
  contents: read
defaults:
  run:
    shell: bash
env:
  # Git Bash would rewrite a label such as //scenarios as a Windows path.
  MSYS2_ARG_CONV_EXCL: "*"

jobs:
  acceptance:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/bazel
        with:
          cache-url: ${{ vars.BAZEL_CACHE_URL }}
          cache-authorization: ${{ secrets.BAZEL_CACHE_AUTHORIZATION }}
      - id: gating
        run: ci/run-pass.sh gating results
      - id: wip
        if: ${{ !cancelled() }}
        continue-on-error: true
        run: ci/run-pass.sh wip results
      - if: always()
        env:
          LEG: ${{ matrix.os }}
          GATING: ${{ steps.gating.outcome }}
          WIP: ${{ steps.wip.outcome }}
        run: >-
          bazel run //tools/scenario-contract -- evidence --root results --os "$LEG"
          --gating-step-outcome "$GATING" --wip-step-outcome "$WIP" --github
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: acceptance-bdd-results-${{ matrix.os }}
          path: results
          if-no-files-found: error
          retention-days: 30

  interop:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/bazel
        with:
          cache-url: ${{ vars.BAZEL_CACHE_URL }}
          cache-authorization: ${{ secrets.BAZEL_CACHE_AUTHORIZATION }}
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install --requirement scenarios/requirements.txt
      - run: bazel test //scenarios:interop
