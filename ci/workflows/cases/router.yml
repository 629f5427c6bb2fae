# What router.yml runs. After a deliberate change: bazel run //ci/workflows:router_lanes_test.update
cases:
  - name: Prose in cli
    prose_paths: [src/app/cli/a.py]
    jobs: [changes, prose-scan, lint, tests-docs, gate]

  - name: Prose in status
    prose_paths: [src/app/status/b.py]
    jobs: [changes, prose-scan, lint, tests-docs, gate]

  - name: A document
    paths: [docs/index.md]
    jobs: [changes, prose-scan, lint, tests-docs, gate]

  - name: Code in cli
    paths: [src/app/cli/a.py]
    jobs: [changes, prose-scan, lint, architecture, tests-cli, gate]

  - name: Code in status
    paths: [src/app/status/b.py]
    jobs: [changes, prose-scan, lint, architecture, tests-status, gate]

  - name: Prose in cli, and code in status
    prose_paths: [src/app/cli/a.py]
    paths: [src/app/status/b.py]
    jobs: [changes, prose-scan, lint, architecture, tests-cli, tests-status, gate]

  - name: The project's settings
    paths: [pyproject.toml]
    jobs: [changes, prose-scan, lint, architecture, tests-cli, tests-status, tests-docs, gate]

  - name: Source that no group holds
    paths: [src/app/status/b.py, src/app/other.py]
    jobs: [changes, prose-scan, lint, architecture, tests-cli, tests-status, tests-docs, gate]

  - name: The first push of a branch
    event: push
    unknown_base: true
    jobs: [changes, prose-scan, lint, architecture, tests-cli, tests-status, tests-docs, gate]
