name: tests

on:
  push:
  pull_request:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  pinned:
    if: github.event_name != 'schedule'
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: python -m lectures test
      - if: runner.os == 'Linux'
        run: python -m lectures test-elsewhere
      - name: Which numbers changed
        if: failure()
        run: python -m lectures changes | sed 's/^/    /' | tee -a "$GITHUB_STEP_SUMMARY"

  newest-releases:
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Install the newest releases that pyproject.toml allows
        run: |
          python -m venv .venv-newest
          .venv-newest/bin/pip install --no-deps --retries 0 --timeout 10 torch --index-url https://download.pytorch.org/whl/cpu || true
          sed 's/==.*//' requirements.txt | .venv-newest/bin/pip install -e . -r /dev/stdin
      - run: .venv-newest/bin/python -m pytest --numprocesses 2 -m "not elsewhere" tests
      - name: Which numbers changed
        if: ${{ !cancelled() }}
        run: .venv-newest/bin/python -m lectures changes | sed 's/^/    /' | tee -a "$GITHUB_STEP_SUMMARY"
