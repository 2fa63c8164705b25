#!/usr/bin/env bash
# Installs the llama-server builds that the tests run, from conda-forge. Needs micromamba.
set -euo pipefail
builds="${CONFORM_BUILDS:-.builds}"
for build in 6402 6441 8224 9222; do
  "$builds/$build/bin/llama-server" --version >/dev/null 2>&1 ||
    micromamba create --quiet --yes --prefix "$(mkdir -p "$builds" && cd "$builds" && pwd)/$build" -c conda-forge "llama.cpp=$build=cpu*"
done
