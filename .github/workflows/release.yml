# Builds the wheel and the archive for each system. A tag such as v0.2.0 also drafts a release that holds them.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  package:
    strategy:
      fail-fast: false
      matrix:
        include:
          # Debian 12, so that the program does not need the runner's newer C library.
          - { name: linux-x86-64, runner: ubuntu-latest, container: "rust:1.95-bookworm" }
          - { name: macos-arm64, runner: macos-latest }
          - { name: windows-x86-64, runner: windows-latest }
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install 1.95 --profile minimal --no-self-update && rustup default 1.95
      - if: runner.os == 'Linux'
        run: apt-get update && apt-get install --yes python3-venv && scripts/quickstart --tools-only
      - if: runner.os == 'macOS'
        run: |
          scripts/quickstart --tools-only
          echo "MACOSX_DEPLOYMENT_TARGET=13.0" >>"$GITHUB_ENV"
      - name: Need no Visual C++ runtime
        if: runner.os == 'Windows'
        run: printf '%s\n' "RUSTFLAGS=-Ctarget-feature=+crt-static" "LLAMA_STATIC_CRT=1" >>"$GITHUB_ENV"
      - run: scripts/package --features temporal
      - name: Install the wheel, and make a paper on an embedded model
        run: |
          PATH=$PWD/.tools/packaging/bin:$PWD/.tools/packaging/Scripts:$PATH
          python -m pip install --no-index dist/*.whl
          cd "$(mktemp -d)"
          kriterion new portal --example trade-portal
          kriterion run portal --model embedded:smollm2-135m --run-id first
          kriterion report first --out paper.pdf
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: dist/*
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: package
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - run: |
          sha256sum kriterion-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --verify-tag --generate-notes \
            kriterion-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
