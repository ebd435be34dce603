name: Newest Inspect

# The project pins Inspect. This shows what would break before the pin is moved, and blocks no change.
on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Allow bubblewrap
        run: |
          sudo apt-get update -qq
          sudo apt-get install -qq bubblewrap procps fonts-dejavu-core
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: make test-newest-inspect
