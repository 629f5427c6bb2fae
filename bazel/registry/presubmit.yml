# The Bazel Central Registry runs these tasks on a new version. The release fills in the platforms that it has.
matrix:
  platform: &platforms [PLATFORMS]
  bazel: &versions [9.x]
tasks:
  verify_targets:
    name: Verify build targets
    platform: ${{ platform }}
    bazel: ${{ bazel }}
    build_targets:
      - "@gatewright//:all"
bcr_test_module:
  module_path: examples/shop
  matrix:
    platform: *platforms
    bazel: *versions
  tasks:
    run_test_module:
      name: Run the example's tests
      platform: ${{ platform }}
      bazel: ${{ bazel }}
      test_targets:
        - //...
