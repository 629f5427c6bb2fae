  tests:
    runs-on: ubuntu-latest<<job_settings>>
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
      # Without a map, every test runs.
      - uses: <<restore>>
        with:
          path: .git/gatewright/test-map
          key: test-map-<<shards>>-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: test-map-<<shards>>-
<<test_steps>>
      - name: Score the changed lines
        if: github.event_name == 'pull_request' || github.event_name == 'merge_group'
        run: |
          <<coverage_diff>> <<report>> --github<<threshold>>
      # The map decides what is skipped, so only the default branch saves one.
      - uses: <<save>>
        if: ${{ !cancelled() && (github.event_name == 'push' || github.event_name == 'schedule') }}
        with:
          path: .git/gatewright/test-map
          key: test-map-<<shards>>-${{ github.run_id }}-${{ github.run_attempt }}

  gate:
    needs: [tests]
    if: always()
    runs-on: ubuntu-latest
    steps:
      - env:
          RESULTS: ${{ join(needs.*.result, ' ') }}
        run: for result in $RESULTS; do [ "$result" = success ] || exit 1; done
