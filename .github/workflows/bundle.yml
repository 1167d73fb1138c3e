name: Bundle

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  bundle:
    name: ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        include:
          - os: ubuntu-22.04 # a bundle needs a C library at least as new as its builder's
            programs: dist/segue/segue
          - os: windows-latest
            programs: dist/segue/segue.exe "dist/segue/Segue App.exe"
          - os: macos-latest
            programs: dist/Segue.app/Contents/MacOS/segue
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install the system libraries
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          cat .ci/packages/app.txt .ci/packages/bundle.txt | grep -v '^#' | xargs sudo apt-get install -y
      - run: python -m pip install ".[bundle]"
      - run: python installer/build.py
      - name: Smoke-test
        run: python installer/smoke.py ${{ matrix.programs }}
      - uses: actions/upload-artifact@v4
        with:
          name: segue-${{ runner.os }}
          path: dist/segue-*
          if-no-files-found: error
