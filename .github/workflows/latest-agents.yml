# The agents change under Vis. This finds out before its users do.
name: Latest agents

on:
  schedule:
    - cron: '17 5 * * 1'
  workflow_dispatch:

permissions:
  contents: read

jobs:
  agents:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    env:
      VIS_TEST_CLAUDE: latest
      VIS_TEST_CODEX: latest
      VIS_TEST_GEMINI: latest
      VIS_TEST_OPENCODE: latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Allow the user namespaces that the sandboxes need
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: npm test -- --project agents
      - name: Say which versions those were
        if: always()
        run: npm ls --prefix .cache/clis
