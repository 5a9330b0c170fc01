name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 45
    steps:
      - run: apt-get update -qq && apt-get install -y -qq git ca-certificates curl bzip2
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2 # installs the SYCL toolchain
      - run: git config --global --add safe.directory "$PWD"
      - run: bash .ci/run

  macos:
    runs-on: macos-15
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: brew install meson ninja pkgconf jansson cmocka ffmpeg
      - run: python3 -m venv "$RUNNER_TEMP/venv" && "$RUNNER_TEMP/venv/bin/pip" install numpy scipy pytest pytest-xdist
      - name: Build, with the system's Python 3.9 for the build scripts
        run: PATH="/usr/bin:$PATH" make WERROR=true MESON_FLAGS='-Dtests=true -Dffmpeg=enabled'
      - name: Compile the shaders with Apple's compiler
        run: |
          for shader in build/src/device/*.metal; do
            xcrun -sdk macosx metal -std=macos-metal2.3 -fno-fast-math -c "$shader" -o "$shader.air"
          done
      - name: Run the tests that need nothing of Linux
        run: >
          "$RUNNER_TEMP/venv/bin/python" -m pytest -n auto
          tests/engine tests/metrics tests/model tests/ops tests/os tests/pairing tests/recorded
          tests/media/test_damage.py tests/media/test_pipes.py tests/media/test_reading.py
      - run: build/fovea --self-test --backend cpu
      - run: build/fovea --self-test --backend metal
