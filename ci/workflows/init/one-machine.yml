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
  tests:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.12"
      - name: Install
        run: |
          python -m pip install 'pip>=25.1'
          python -m pip install --group test --editable .
          python -m pip install pytest 'pytest-cov>=4.1' gatewright
      # Without a map, every test runs.
      - uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: .git/gatewright/test-map
          key: test-map-1-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: test-map-1-
      - name: Run the tests that the change can reach
        if: github.event_name == 'pull_request'
        run: |
          review-gate run --strict --coverage "$RUNNER_TEMP/coverage.json" --github
      - name: Run every test
        if: github.event_name == 'merge_group'
        run: |
          review-gate run --strict --audit --coverage "$RUNNER_TEMP/coverage.json" --github
      - name: Run every test, and renew the map
        if: github.event_name == 'push' || github.event_name == 'schedule'
        run: |
          review-gate record --audit --block --github
      - name: Score the changed lines
        if: github.event_name == 'pull_request' || github.event_name == 'merge_group'
        run: |
          coverage-diff "$RUNNER_TEMP/coverage.json" --github --fail-under 90
      # The map decides what is skipped, so only the default branch saves one.
      - uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        if: ${{ !cancelled() && (github.event_name == 'push' || github.event_name == 'schedule') }}
        with:
          path: .git/gatewright/test-map
          key: test-map-1-${{ github.run_id }}-${{ github.run_attempt }}

  gate:
    needs: [tests]
    if: always()
    runs-on: ubuntu-latest
    steps:
      - env:
          RESULTS: ${{ join(needs.*.result, ' ') }}
        run: for result in $RESULTS; do [ "$result" = success ] || exit 1; done
