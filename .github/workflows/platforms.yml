# The tests that can pass on every system. .ci/run, which needs Debian, is the whole suite.
name: Platforms
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.10", "3.13"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install -c constraints.txt -e ".[server]" pytest uv
      - run: python -m pytest --confcutdir tests/platforms tests/platforms
      - if: runner.os == 'Linux'
        run: python -m pytest tests/e2e/test_smoke.py
