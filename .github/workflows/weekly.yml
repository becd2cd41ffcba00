name: Weekly

on:
  schedule:
    - cron: "17 3 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  check:
    name: ${{ matrix.script }}
    strategy:
      fail-fast: false
      matrix:
        script: [wine, soak, fuzz, api-check, package-check cargo, portable release aarch64]
    runs-on: ubuntu-24.04
    container:
      image: rust:1-bookworm
      # The soak makes its own mounts and processes.
      options: --init --shm-size=2g --privileged
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v5
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: ./.github/actions/setup
      - run: scripts/${{ matrix.script }}
