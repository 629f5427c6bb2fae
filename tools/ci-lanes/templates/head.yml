# Written by `ci-lanes init`. Make `gate` a required check.
#
<<purpose>>
name: gatewright
on:
  pull_request:
  merge_group:
  push:
    branches: [<<branch>>]
  schedule:
    - cron: "23 3 * * *"
permissions:
  contents: read<<own_source>>

jobs:
