# Written by `ci-lanes init`. Make `gate` a required check.
#
# A pull request runs only the tests that it can reach, and scores the coverage of its changed lines. The merge queue and
# the default branch run every test, and check that the selection would have missed none. The default branch also
# records what each test uses, and does so each night too, to take in new releases of packages.
name: gatewright
on:
  pull_request:
  merge_group:
  push:
    branches: ["main"]
  schedule:
    - cron: "23 3 * * *"
permissions:
  contents: read

jobs:
  # Each job has the same Python, packages and test files on every run, so it keeps a map of its own.
  tests:
    name: tests (${{ matrix.shard }})
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    env:
      MACHINE: ${{ matrix.shard }}
      SHARD: ${{ matrix.shard }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: astral-sh/setup-uv@20cfd1bf945f4377ade1205e4dbc17946fc9a30d # v10.0.1
        with:
          python-version: "3.12"
          activate-environment: true
      - name: Install
        run: |
          uv sync --locked --group test
          uv pip install pytest 'pytest-cov>=4.1' gatewright
      # Without a map, every test of this job runs.
      - uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: .git/gatewright/test-map
          key: test-map-shard-${{ matrix.shard }}-of-3-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: test-map-shard-${{ matrix.shard }}-of-3-
      - name: Run the tests that the change can reach
        if: github.event_name == 'pull_request'
        run: |
          review-gate run --strict --coverage "$RUNNER_TEMP/coverage/$MACHINE.json" --shard "$SHARD/3" --github
      - name: Run every test
        if: github.event_name == 'merge_group'
        run: |
          review-gate run --strict --audit --coverage "$RUNNER_TEMP/coverage/$MACHINE.json" --shard "$SHARD/3" --github
      - name: Run every test, and renew the map
        if: github.event_name == 'push' || github.event_name == 'schedule'
        run: |
          review-gate record --audit --block --shard "$SHARD/3" --github
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        if: github.event_name == 'pull_request' || github.event_name == 'merge_group'
        with:
          name: coverage-${{ matrix.shard }}
          path: ${{ runner.temp }}/coverage/${{ matrix.shard }}.json
          overwrite: true
      # The map decides what is skipped, so only the default branch saves one.
      - uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        if: ${{ !cancelled() && (github.event_name == 'push' || github.event_name == 'schedule') }}
        with:
          path: .git/gatewright/test-map
          key: test-map-shard-${{ matrix.shard }}-of-3-${{ github.run_id }}-${{ github.run_attempt }}

  coverage:
    needs: [tests]
    if: github.event_name == 'pull_request' || github.event_name == 'merge_group'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false
      - run: pipx install gatewright
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: coverage-*
          path: ${{ runner.temp }}/coverage
          merge-multiple: true
      - name: Score the changed lines
        run: |
          coverage-diff "$RUNNER_TEMP"/coverage/{1..3}.json --github --fail-under 90

  gate:
    needs: [tests, coverage]
    if: always()
    runs-on: ubuntu-latest
    steps:
      # The default branch skips `coverage`.
      - env:
          RESULTS: ${{ join(needs.*.result, ' ') }}
        run: for result in $RESULTS; do [ "$result" = success ] || [ "$result" = skipped ] || exit 1; done
