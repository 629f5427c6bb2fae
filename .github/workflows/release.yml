name: release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
defaults:
  run:
    shell: bash
env:
  # Git Bash would rewrite a label such as //ci as a Windows path.
  MSYS2_ARG_CONV_EXCL: "*"

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: bazel test //...

  archive:
    strategy:
      matrix:
        # The oldest Linux images, because a program needs at least the glibc that it was linked with.
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: bazel build //ci/release:archive --embed_label="$GITHUB_SHA"
      # This also fails if the tag is not the version that was built.
      - run: mkdir dist && cp bazel-bin/ci/release/archive/gatewright-"${GITHUB_REF_NAME#v}"-* dist
      - uses: actions/upload-artifact@v4
        with:
          name: archive-${{ matrix.os }}
          path: dist
          if-no-files-found: error

  publish:
    needs: [test, archive]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
