#!/usr/bin/env bash
# Installs the llama-server builds, the Ollama versions and the mitmproxy that the tests run, from conda-forge. Needs micromamba.
set -euo pipefail
mkdir -p "${CONFORM_BUILDS:=.builds}"
cd "$CONFORM_BUILDS"

install() { # folder, program, package, and a flag that shows that the program runs
  "$1/bin/$2" "${4:---version}" >/dev/null 2>&1 && return
  command -v micromamba >/dev/null || { echo "Install micromamba, then run this again: it fetches $3." >&2 && exit 1; }
  micromamba create --quiet --yes --prefix "$PWD/$1" -c conda-forge "$3"
}

for build in 6402 6441 8224 8606 9222; do install "$build" llama-server "llama.cpp=$build=cpu*"; done
# Its --version would call on whatever server has the default port.
for version in 0.17.7 0.24.0; do install "ollama-$version" ollama "ollama=$version=cpu*" --help; done
install mitmproxy mitmdump "mitmproxy=12"
install actionlint actionlint actionlint
install compose docker-compose "docker-compose=5"
