name: Release

on:
  push:
    tags: ["v*"]
  # A rehearsal: it builds everything and releases nothing.
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: release-${{ github.ref }}

env:
  RUSTUP_TOOLCHAIN: 1.95.0
  MATURIN: v1.17.3

defaults:
  run:
    shell: bash

jobs:
  build:
    name: Build ${{ matrix.target }}
    strategy:
      matrix:
        # Each is built on its own processor, so that it can be tried. An old glibc keeps the Linux builds portable.
        include:
          - { target: x86_64-unknown-linux-gnu, runner: ubuntu-24.04, base: "2_17" }
          - { target: aarch64-unknown-linux-gnu, runner: ubuntu-24.04-arm, base: "2_17" }
          - { target: x86_64-unknown-linux-musl, runner: ubuntu-24.04, base: musllinux_1_2 }
          - { target: aarch64-unknown-linux-musl, runner: ubuntu-24.04-arm, base: musllinux_1_2 }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: x86_64-pc-windows-msvc, runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    env:
      TARGET: ${{ matrix.target }}
      # Not every Windows machine has the Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: PyO3/maturin-action@e83996d129638aa358a18fbd1dfb82f0b0fb5d3b # v1.51.0
        with:
          maturin-version: ${{ env.MATURIN }}
          rust-toolchain: ${{ env.RUSTUP_TOOLCHAIN }}
          target: ${{ matrix.target }}
          manylinux: ${{ matrix.base || 'auto' }}
          args: --release --out wheels
      - name: Try the binary
        run: |
          program=mcpolicy
          if [[ $RUNNER_OS == Windows ]]; then program=mcpolicy.exe; fi
          mkdir -p "builds/$TARGET"
          cp wheels/*.whl "target/$TARGET/release/$program" "builds/$TARGET/"
          binary=$PWD/builds/$TARGET/$program
          if [[ $GITHUB_REF_TYPE == tag && $("$binary" --version) != "mcpolicy ${GITHUB_REF_NAME#v}" ]]; then
            echo "::error::The tag is not the version in Cargo.toml."
            exit 1
          fi
          mkdir -p "$RUNNER_TEMP/sample/.cursor"
          cd "$RUNNER_TEMP/sample"
          echo '{"mcpServers": {"docs": {"url": "https://docs.example.com/mcp"}}}' >.cursor/mcp.json
          "$binary" check
          echo '{"mcpServers": {"broken": {}}}' >.cursor/mcp.json
          status=0
          "$binary" check || status=$?
          test "$status" = 1
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: build-${{ matrix.target }}
          path: builds
          if-no-files-found: error

  bundle:
    name: Bundle
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - uses: PyO3/maturin-action@e83996d129638aa358a18fbd1dfb82f0b0fb5d3b # v1.51.0
        with:
          maturin-version: ${{ env.MATURIN }}
          rust-toolchain: ${{ env.RUSTUP_TOOLCHAIN }}
          command: sdist
          args: --out target/dist
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: build-*
          merge-multiple: true
          path: target/builds
      - run: editors/vscode/pack target/builds target/dist
      - run: .ci/bundle target/builds target/dist
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: release
          path: target/dist
          if-no-files-found: error

  draft:
    name: Draft the release
    if: github.event_name == 'push'
    needs: bundle
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write # to create the release
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: release
          path: dist
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes dist/*
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
