name: Gatewright
description: Puts a checksum-verified release of the six Gatewright programs on PATH
inputs:
  version:
    description: The release to install
    default: "0.1.0"
  sha256:
    description: The archive's checksum for this runner's platform. The default is the one published beside it.
    default: ""
  url:
    description: A folder that holds the archives. The default is this action's own GitHub release.
    default: ""
runs:
  using: composite
  steps:
    - shell: bash
      env:
        VERSION: ${{ inputs.version }}
        SHA256: ${{ inputs.sha256 }}
        URL: ${{ inputs.url }}
        REPOSITORY: ${{ github.action_repository || github.repository }}
      run: |
        url=${URL:-$GITHUB_SERVER_URL/$REPOSITORY/releases/download/v${VERSION#v}}
        sh "$GITHUB_ACTION_PATH/ci/release/install.sh" "$url" "$VERSION" "$RUNNER_TEMP/gatewright" "$SHA256"
        echo "$RUNNER_TEMP/gatewright/bin" >> "$GITHUB_PATH"
