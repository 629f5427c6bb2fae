  # Each job has the same Python, packages and test files on every run, so it keeps a map of its own.
  tests:
    name: tests (<<machine>>)
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:<<matrix>><<job_settings>>
    steps:
      - uses: <<checkout>>
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: <<setup_python>>
        with:
          python-version: "<<python>>"
      - name: Install
        run: |
          <<install>>
      # Without a map, every test of this job runs.
      - uses: <<restore>>
        with:
          path: .git/gatewright/test-map
          key: test-map-shard-<<machine>>-of-<<shards>>-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: test-map-shard-<<machine>>-of-<<shards>>-
<<test_steps>>
      - uses: <<upload>>
        if: github.event_name == 'pull_request' || github.event_name == 'merge_group'
        with:
          name: coverage-<<machine>>
          path: ${{ runner.temp }}/coverage/<<machine>>.json
          overwrite: true
      # The map decides what is skipped, so only the default branch saves one.
      - uses: <<save>>
        if: ${{ !cancelled() && (github.event_name == 'push' || github.event_name == 'schedule') }}
        with:
          path: .git/gatewright/test-map
          key: test-map-shard-<<machine>>-of-<<shards>>-${{ github.run_id }}-${{ github.run_attempt }}

  coverage:
    needs: [tests]
    if: github.event_name == 'pull_request' || github.event_name == 'merge_group'
    runs-on: ubuntu-latest
    steps:
      - uses: <<checkout>>
        with:
          fetch-depth: 0
          persist-credentials: false
      - run: pipx install <<gatewright>>
      - uses: <<download>>
        with:
          pattern: coverage-*
          path: ${{ runner.temp }}/coverage
          merge-multiple: true
      - name: Score the changed lines
        run: |
          <<coverage_diff>> "$RUNNER_TEMP"/coverage/<<all_machines>>.json --github<<threshold>>

  gate:
    needs: [tests, coverage]
    if: always()
    runs-on: ubuntu-latest
    steps:
      # The default branch skips `coverage`.
      - env:
          RESULTS: ${{ join(needs.*.result, ' ') }}
        run: for result in $RESULTS; do [ "$result" = success ] || [ "$result" = skipped ] || exit 1; done
