name: Test and build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python scripts/test.py

  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The application needs at least the glibc that it was built with, so this is the oldest runner.
          - os: ubuntu-22.04
            wheel-command: build/venv/bin/embexplorer
            application: dist/embexplorer/embexplorer
            archive: dist/*.tar.gz
          - os: windows-latest
            wheel-command: build/venv/Scripts/embexplorer.exe
            application: dist/embexplorer/embexplorer.exe
            archive: dist/*-setup.exe
          - os: macos-latest
            wheel-command: build/venv/bin/embexplorer
            application: dist/embexplorer.app/Contents/MacOS/embexplorer
            archive: dist/*.dmg
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install Inno Setup
        if: runner.os == 'Windows'
        run: command -v iscc || choco install innosetup --no-progress --yes
      - run: python scripts/build.py
      - name: Smoke-test the installed wheel
        run: python scripts/smoke_test.py ${{ matrix.wheel-command }}
      - name: Smoke-test the application
        run: python scripts/smoke_test.py ${{ matrix.application }}
      - uses: actions/upload-artifact@v4
        with:
          name: embexplorer-${{ runner.os }}
          path: ${{ matrix.archive }}
          if-no-files-found: error
