  # A test file belongs to the same shard on every run, so each shard keeps a map of its own.
  tests:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [<<shard_numbers>>]
    env:
      SHARD: ${{ matrix.shard }}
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
      # Without a map, every test of this shard runs.
      - uses: <<restore>>
        with:
          path: .git/gatewright/test-map
          key: test-map-shard-${{ matrix.shard }}-of-<<shards>>-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: test-map-shard-${{ matrix.shard }}-of-<<shards>>-
<<test_steps>>
      - uses: <<upload>>
        if: github.event_name == 'pull_request' || github.event_name == 'merge_group'
        with:
          name: coverage-${{ matrix.shard }}
          path: ${{ runner.temp }}/coverage/${{ matrix.shard }}.json
          overwrite: true
      # The map decides what is skipped, so only the default branch saves one.
      - uses: <<save>>
        if: ${{ !cancelled() && (github.event_name == 'push' || github.event_name == 'schedule') }}
        with:
          path: .git/gatewright/test-map
          key: test-map-shard-${{ matrix.shard }}-of-<<shards>>-${{ github.run_id }}-${{ github.run_attempt }}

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
          <<coverage_diff>> "$RUNNER_TEMP"/coverage/{1..<<shards>>}.json --github

  gate:
    needs: [tests, coverage]
    if: always()
    runs-on: ubuntu-latest
    steps:
      # The default branch skips `coverage`.
      - env:
          RESULTS: ${{ join(needs.*.result, ' ') }}
        run: for result in $RESULTS; do [ "$result" = success ] || [ "$result" = skipped ] || exit 1; done
