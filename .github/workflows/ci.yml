name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  # Everything, with the real editor and the real agent CLIs.
  full:
    runs-on: ubuntu-24.04
    timeout-minutes: 50
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
          cache: npm
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Allow the user namespaces that the sandboxes need
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run
      - run: npm run package -- --target all --repository "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
      # Packed on Linux, as a VSIX packed on Windows would lose the modes of its programs.
      - uses: actions/upload-artifact@v4
        with:
          name: vsix
          path: '*.vsix'

  # What differs between systems: paths, locks, renames, git, pipes, the pty, shims and installing.
  systems:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - name: Install the sandbox, and allow the user namespaces that it needs
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y bubblewrap socat ripgrep
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: npm ci
      # The reftable test takes its git from conda-forge, which only the job above has.
      - run: npx vitest run --project unit test/engine/system test/engine/record test/engine/forks/landing -t '^(?!.*reftable)'
        env:
          # The tests expect LF, and Git for Windows sets core.autocrlf for the whole system.
          GIT_CONFIG_NOSYSTEM: '1'
      - run: npx vitest run --project install test/e2e/install/command -t 'built-in agent'
