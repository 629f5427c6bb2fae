# What modules.yml runs. After a deliberate change: bazel run //ci/workflows:modules_lanes_test.update
cases:
  - name: Prose in cli
    prose_paths: [src/app/cli/a.py]
    jobs: [select, gate]

  - name: Prose in status
    prose_paths: [src/app/status/b.py]
    jobs: [select, gate]

  - name: A document
    paths: [docs/index.md]
    jobs: [select, gate]

  - name: Code in cli
    paths: [src/app/cli/a.py]
    jobs: [select, test, coverage, gate]
    modules: [cli]

  - name: Code in status
    paths: [src/app/status/b.py]
    jobs: [select, test, coverage, gate]
    modules: [status]

  - name: Prose in cli, and code in status
    prose_paths: [src/app/cli/a.py]
    paths: [src/app/status/b.py]
    jobs: [select, test, coverage, gate]
    modules: [status]

  - name: The project's settings
    paths: [pyproject.toml]
    jobs: [select, test, coverage, gate]
    modules: [cli, status]

  - name: Source that no group holds
    paths: [src/app/status/b.py, src/app/other.py]
    jobs: [select, test, coverage, gate]
    modules: [cli, status]

  - name: The first push of a branch
    event: push
    unknown_base: true
    jobs: [select, test, coverage, gate]
    modules: [cli, status]
