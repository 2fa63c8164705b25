#!/usr/bin/env bash
# Installs all that the checks need, then runs every tier of tests, the linter and the type check.
set -euo pipefail
cd "$(dirname "$0")/.."
# With CI set, a test that lacks a part fails, where it would be skipped.
export CI=true
export CONFORM_BUILDS="${CONFORM_BUILDS:-$PWD/.builds}"

has() { command -v "$@" >/dev/null; }
packages=()
has "${CONFORM_CHROMIUM:-chromium}" chromium-browser google-chrome || packages+=(chromium fonts-liberation)
has pgrep || packages+=(procps)
has g++ || packages+=(g++)
has curl || packages+=(curl)
if [ ${#packages[@]} -gt 0 ]; then
  if [ "$(id -u)" != 0 ] || ! has apt-get; then
    echo "Install these with your system's package manager, then run this again: ${packages[*]}" >&2
    exit 1
  fi
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${packages[@]}"
fi

bash scripts/install-builds.sh

if [ -z "${CONFORM_PYTHON:-}" ]; then
  python="$CONFORM_BUILDS/python/bin/python"
  [ -x "$python" ] || python3 -m venv "$CONFORM_BUILDS/python"
  "$python" -m pip install --quiet --disable-pip-version-check -r examples/requirements.txt
fi

npm ci --no-audit --no-fund
npm run lint
npm run typecheck
# npm ci has built the package, so this leaves out the build that comes before the tests.
npm test --ignore-scripts
npm run test:install
