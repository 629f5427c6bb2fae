name: remote
on:
  schedule:
    - cron: "41 4 * * 1"
  workflow_dispatch:
permissions:
  contents: read

jobs:
  cache:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: sudo apt-get update && sudo apt-get install --yes nginx
      - run: ci/remote-cache.sh

  execution:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: sudo apt-get update && sudo apt-get install --yes bubblewrap fuse3
      # Ubuntu otherwise keeps bubblewrap from making its namespaces.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: ci/remote-execution.sh

  example:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: sudo apt-get update && sudo apt-get install --yes bubblewrap fuse3 nginx
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: ci/example-module.sh
