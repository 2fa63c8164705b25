# For .github/workflows. It expects a checkout of conform, such as a submodule, in tools/conform.
name: Tool calling

on: [push, pull_request]

permissions:
  contents: read

jobs:
  replay:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
    steps:
      - uses: actions/checkout@v5
        with:
          submodules: true
      # Any other way to get or build llama-server serves as well.
      - uses: mamba-org/setup-micromamba@v3
        with:
          environment-name: llama
          create-args: llama.cpp=9222=cpu*
      - name: Find the binary
        id: llama
        shell: bash -el {0}
        run: echo "path=$(command -v llama-server)" >> "$GITHUB_OUTPUT"
      - uses: ./tools/conform
        with:
          paths: cases
          llama-server: server=${{ steps.llama.outputs.path }}
          baseline: baseline.json
          shard: ${{ matrix.shard }}/2
          artifact: shard-${{ matrix.shard }}

  report:
    needs: replay
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          submodules: true
      - uses: actions/download-artifact@v7
        with:
          pattern: shard-*
      - run: npm ci
        working-directory: tools/conform
      - run: node tools/conform/bin/conform.js merge shard-*/results.json
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: report
          path: reports/index.html
