name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.100"

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal -c clippy -c rustfmt
      - uses: Swatinem/rust-cache@v2
      - if: matrix.os == 'ubuntu-latest'
        run: .ci/run
      - if: matrix.os != 'ubuntu-latest'
        run: |
          cargo clippy --locked --all-targets -- -D warnings
          cargo test --locked --no-fail-fast
      - name: Interpret under the hardened runtime
        if: runner.os == 'macOS'
        run: |
          cp target/debug/lc3 "$RUNNER_TEMP/lc3"
          codesign --force --sign - --options runtime "$RUNNER_TEMP/lc3"
          "$RUNNER_TEMP/lc3" run examples/hanoi.asm --engine jit 2>"$RUNNER_TEMP/stderr"
          grep 'hardened runtime' "$RUNNER_TEMP/stderr"

  # The artifacts of this job are the release binaries and wheels.
  package:
    if: github.ref_type == 'tag' || github.event_name == 'workflow_dispatch'
    needs: test
    strategy:
      fail-fast: false
      matrix:
        include:
          # An older glibc lets the binary run on more distributions.
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      TARGET: ${{ matrix.target }}
      BINARY: ${{ contains(matrix.target, 'windows') && 'lc3.exe' || 'lc3' }}
      # Users need not install the Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.x"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - name: Build and check the command
        run: |
          cargo build --locked --release --package lc3-cli
          "target/release/$BINARY" run examples/deep.c --check
          mkdir dist
          tar -czf "dist/lc3-$TARGET.tar.gz" LICENSE README.md docs examples -C target/release "$BINARY"
      - uses: PyO3/maturin-action@v1
        with:
          args: --locked --release --manifest-path python/Cargo.toml --out dist --target-dir target/wheel
          rust-toolchain: ${{ env.RUSTUP_TOOLCHAIN }}
          manylinux: auto
      - name: Check the wheel
        run: |
          python -m pip install dist/*.whl pytest hypothesis
          cd dist && python -B -m pytest -p no:cacheprovider ../python/tests
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: |
            dist/*.tar.gz
            dist/*.whl
          if-no-files-found: error
