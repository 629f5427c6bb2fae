# Every key of the config that version 1 accepted.
prose-scan:
  doc_globs: ["docs/**", "*.md"]
  always_code: ["src/app/cli/**"]
  directives: ['#\s*ourlint:']
  runtime_docstrings: code
coverage-diff:
  fail_under: 85
  branch_coverage: true
  include: [src]
  exclude: ["*_pb2.py"]
  coverage_config: coveragerc
ci-lanes:
  prose_output: prose_only
  docs_lane: tests-docs
  gate: router-gate
review-gate:
  block: true
  strict: false
  timeout: 300
  test_command: pytest --junitxml={output_file} {targets}
  setup_command: make generated
  test_scope: tests/smoke
  test_files: ["test_*.py"]
  workflows: [.github/workflows/ci.yml]
  census: census.json
  catch_alls: [core_misc, e2e, any_src]
  source_root: src/specify_cli
  tests_root: tests
dispatch:
  keyword_only: select
  model_catalog: model-catalog.yaml
scenario-contract:
  rules: {NO_STEPS: warning, UNUSED_DEFINITION: off}
  tags: {team: "[a-z]+"}
  stale_wip_days: 30
