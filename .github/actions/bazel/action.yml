name: Set up Bazel
description: Points Bazel at the remote cache, if there is one. Only a push to main writes to it.
inputs:
  cache-url:
    description: The cache's endpoint. Empty means no cache.
    default: ""
  cache-authorization:
    description: The value of its Authorization header
    default: ""
runs:
  using: composite
  steps:
    - if: inputs.cache-url != ''
      shell: bash
      env:
        URL: ${{ inputs.cache-url }}
        AUTHORIZATION: ${{ inputs.cache-authorization }}
        ACCESS: ${{ github.event_name == 'push' && github.ref == 'refs/heads/main' && 'write' || 'read' }}
      run: |
        printf 'common --config=cache-%s --remote_cache=%q\n' "$ACCESS" "$URL" > user.bazelrc
        if [ -n "$AUTHORIZATION" ]; then
          printf 'common --remote_header=Authorization=%q\n' "$AUTHORIZATION" >> user.bazelrc
        fi
