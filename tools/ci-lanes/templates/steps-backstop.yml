      - name: Run the tests that the change can reach
        if: github.event_name == 'pull_request'
        run: |
          <<review_gate>> run --strict --coverage <<report>><<shard>> --github
      - name: Run every test
        if: github.event_name == 'merge_group'
        run: |
          <<review_gate>> run --strict --audit --coverage <<report>><<shard>> --github
      - name: Run every test, and renew the map
        if: github.event_name == 'push' || github.event_name == 'schedule'
        run: |
          <<review_gate>> record --audit --block<<shard>> --github
