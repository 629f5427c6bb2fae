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

# Each job that builds first tests on its own platform, and uploads only then. The later jobs take
# whatever was uploaded, so a platform that fails is left out and holds back no other.
jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, macos-15-intel, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: bazel test //...
      - run: bazel build //ci/release:archive //ci/release:wheel --embed_label="$GITHUB_SHA"
      # This also fails if the tag is not the version that was built.
      - run: mkdir dist && cp bazel-bin/ci/release/{archive,wheel}/gatewright-"${GITHUB_REF_NAME#v}"-* dist
      - uses: actions/upload-artifact@v4
        with:
          name: release-${{ matrix.os }}
          path: dist
          if-no-files-found: error

  # rules_rust cannot tell musl from glibc, so Cargo builds these wheels.
  musl:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: sudo apt-get update && sudo apt-get install --yes musl-tools
      - run: echo "CARGO_BUILD_TARGET=$(uname -m)-unknown-linux-musl" >> "$GITHUB_ENV"
      - run: rustup default 1.95.0 && rustup target add "$CARGO_BUILD_TARGET"
      - run: cargo test --workspace --locked
      - run: pipx run maturin build --release --target "$CARGO_BUILD_TARGET" --compatibility musllinux_1_2 --out dist
      - run: ls dist/gatewright-"${GITHUB_REF_NAME#v}"-*.whl
      - uses: actions/upload-artifact@v4
        with:
          name: release-musl-${{ matrix.os }}
          path: dist
          if-no-files-found: error

  source:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: rustup default 1.95.0
      - run: cargo test --workspace --locked
      - run: pipx run maturin sdist --out dist
      - run: pipx install dist/gatewright-"${GITHUB_REF_NAME#v}".tar.gz && review-gate --version
      - uses: actions/upload-artifact@v4
        with:
          name: release-source
          path: dist
          if-no-files-found: error

  module:
    needs: [build]
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: archives
          merge-multiple: true
      - run: >-
          bazel run //ci/release:gw-release -- --out "$PWD/dist" module --source "$PWD" --archives "$PWD/archives"
          --url "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" --maintainer "$GITHUB_ACTOR"
      - run: tar -czf "dist/gatewright-${GITHUB_REF_NAME#v}-registry.tar.gz" -C dist registry && rm -r dist/registry
      - uses: actions/upload-artifact@v4
        with:
          name: release-module
          path: dist
          if-no-files-found: error

  publish:
    needs: [build, musl, source, module]
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      # With no wheel at all, there is nothing worth a release.
      - run: ls dist/*.whl
      - run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}

  # PyPI trusts this workflow and environment by name, so there is no token to keep.
  pypi:
    needs: [publish]
    # Without `!cancelled()`, the failure of any one platform would skip this job.
    if: ${{ !cancelled() && needs.publish.result == 'success' }}
    runs-on: ubuntu-latest
    environment: pypi
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: release
          merge-multiple: true
      - run: mkdir dist && find release '(' -name '*.whl' -o -name "gatewright-${GITHUB_REF_NAME#v}.tar.gz" ')' -exec cp {} dist ';'
      - uses: pypa/gh-action-pypi-publish@release/v1
