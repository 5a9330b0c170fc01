# A tag such as v1.2.3 builds and tests the downloads, and attaches them to a draft release.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 150
    env:
      MODELS: build-vmaf/model
    steps:
      - run: apt-get update -qq && apt-get install -y -qq git make ca-certificates curl bzip2
      - uses: actions/checkout@v4
      - name: Check that the tag names this version
        run: |
          grep -qxF "  version: '${GITHUB_REF_NAME#v}'," meson.build ||
            { echo "The version in meson.build is not that of the tag $GITHUB_REF_NAME"; exit 1; }
      - name: Get the official models and their licence
        uses: actions/checkout@v4
        with:
          repository: Netflix/vmaf
          ref: v3.2.0
          path: build-vmaf
          sparse-checkout: model
      - uses: mamba-org/setup-micromamba@v2 # installs nvcc and the old C library
      - run: git config --global --add safe.directory "$PWD"
      - run: make test-release
      - uses: actions/upload-artifact@v4
        with:
          name: downloads
          path: build-release/downloads
          if-no-files-found: error

  draft:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: downloads
      - run: sha256sum --check SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes ./*
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
