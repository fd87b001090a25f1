# A tag such as v0.1.0 gives a draft release with an archive for each platform. Started by hand, it
# builds and tries the same, and releases nothing.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  archive:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    # Its glibc is the oldest that the binary runs on.
    container: rust:1.95-bookworm
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: apt-get update && apt-get install --yes --no-install-recommends python3
      - run: cargo test --locked --workspace
      - run: packaging/archive
      - run: e2e/packaging/smoke target/dist/*.tar.gz
      - name: The tag is the version
        if: github.ref_type == 'tag'
        run: test "$(target/release/belfry --version)" = "belfry ${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: target/dist/

  image:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: The image builds and becomes healthy
        run: docker compose up --build --wait

  release:
    if: github.ref_type == 'tag'
    needs: [archive, image]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes belfry-*
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
