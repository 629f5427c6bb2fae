      - name: Run the tests that the change can reach
        if: github.event_name == 'pull_request' || github.event_name == 'merge_group'
        run: |
          <<review_gate>> run --strict --coverage <<report>><<shard>> --github
      - name: Record what has changed
        if: github.event_name == 'push'
        run: |
          <<review_gate>> record --block<<shard>> --github
      - name: Audit the last day's selections
        if: github.event_name == 'schedule'
        run: |
          base=$(git rev-list --max-count=1 --first-parent --before=25.hours.ago HEAD)
          <<review_gate>> run --audit --base "${base:-HEAD}"<<shard>> --github
      - name: Record anew
        if: ${{ !cancelled() && github.event_name == 'schedule' }}
        run: |
          <<review_gate>> record --refresh --block<<shard>> --github
