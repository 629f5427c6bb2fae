modules:
  - module: cli
    tier: fast
    shard_count: 2
    roots: ["src/app/cli/**"]
    cov_targets: [src/app/cli]
  - module: status
    tier: fast
    shard_count: 1
    roots: ["src/app/status/**"]
    cov_targets: [src/app/status]
