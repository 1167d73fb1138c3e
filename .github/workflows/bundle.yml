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
  plugin: # Debian's DPF builds it for Linux and Windows, and Debian has the SoundFont
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: apt-get update && apt-get install -y dpf-source fluidr3mono-gm-soundfont g++ g++-mingw-w64-x86-64-posix make patch
      - run: make -C plugin_host/daw_plugin && make -C plugin_host/daw_plugin windows
      - uses: actions/upload-artifact@v4
        with:
          name: plugin
          path: plugin_host/segue_host/bridge/built
          if-no-files-found: error
      - uses: actions/upload-artifact@v4
        with:
          name: soundfont
          path: /usr/share/sounds/sf3/FluidR3Mono_GM.sf3
          if-no-files-found: error

  bundle:
    needs: plugin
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
      - uses: actions/download-artifact@v5
        with:
          name: plugin
          path: plugin_host/segue_host/bridge/built
      - uses: actions/download-artifact@v5
        with:
          name: soundfont
          path: ${{ runner.temp }}
      - name: Install the system libraries
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          cat .ci/packages/app.txt .ci/packages/bundle.txt | grep -v '^#' | xargs sudo apt-get install -y
      - run: python -m pip install ".[bundle]"
      - run: python installer/build.py
        env:
          SEGUE_SOUNDFONT: ${{ runner.temp }}/FluidR3Mono_GM.sf3
      - name: Smoke-test
        run: python installer/smoke.py ${{ matrix.programs }}
      - uses: actions/upload-artifact@v4
        with:
          name: segue-${{ runner.os }}
          path: dist/segue-*
          if-no-files-found: error

  setup: # Debian's NSIS makes 64-bit setup programs
    needs: bundle
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          name: segue-Windows
          path: dist
      - run: apt-get update && apt-get install -y imagemagick nsis python3
      - run: installer/windows/make-setup dist/*.zip
      - uses: actions/upload-artifact@v4
        with:
          name: segue-setup
          path: dist/*-setup.exe
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: setup
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          pattern: segue-*
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" segue-* --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
