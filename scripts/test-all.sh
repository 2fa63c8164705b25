#!/usr/bin/env bash
# Installs all that the checks need, then runs every tier of tests, the linter and the type check.
set -euo pipefail
cd "$(dirname "$0")/.."
# A test that lacks a part now fails, where it would be skipped.
export CI=true CONFORM_NO_SKIPS=1
export CONFORM_BUILDS="${CONFORM_BUILDS:-$PWD/.builds}"
export CONFORM_FUZZ_RUNS="${CONFORM_FUZZ_RUNS:-100}"

has() { command -v "$@" >/dev/null; }
packages=()
has "${CONFORM_CHROMIUM:-chromium}" chromium-browser google-chrome || packages+=(chromium fonts-liberation)
has pgrep || packages+=(procps)
has g++ || packages+=(g++)
has curl || packages+=(curl)
has openssl || packages+=(openssl)
has git || packages+=(git)
[ -n "${CONFORM_PYTHON:-}" ] || python3 -c "import ensurepip" 2>/dev/null || packages+=(python3-venv)
if [ ${#packages[@]} -gt 0 ]; then
  if [ "$(id -u)" != 0 ] || ! has apt-get; then
    echo "Install these with your system's package manager, then run this again: ${packages[*]}" >&2
    exit 1
  fi
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${packages[@]}"
fi

# The servers download while the checks that need none of them run.
bash scripts/install-builds.sh &
installing=$!
trap wait EXIT

if [ -z "${CONFORM_PYTHON:-}" ]; then
  python="$CONFORM_BUILDS/python/bin/python"
  [ -x "$python" ] || python3 -m venv "$CONFORM_BUILDS/python"
  "$python" -m pip install --quiet --disable-pip-version-check -r examples/requirements.txt
fi

# This also builds the package, so the later steps leave out their own builds.
npm ci --no-audit --no-fund
npm run lint
npm run typecheck:unbuilt
npm test --ignore-scripts

wait "$installing"
npx vitest run --project engines
npx playwright test
npm run test:install --ignore-scripts
