#!/usr/bin/env bash
# Installs all that the checks need, then runs every tier of tests, the linter and the type check.
set -euo pipefail
cd "$(dirname "$0")/.."
# A test that lacks a part now fails, where it would be skipped.
export CI=true CONFORM_NO_SKIPS=1
export CONFORM_BUILDS="${CONFORM_BUILDS:-$PWD/.builds}"
export CONFORM_FUZZ_RUNS="${CONFORM_FUZZ_RUNS:-100}"

has() { command -v "$@" >/dev/null; }
may_install() { [ "$(id -u)" = 0 ] && has apt-get; }
apt_install() {
  apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

packages=()
has "${CONFORM_CHROMIUM:-chromium}" chromium-browser google-chrome chromium-headless-shell || packages+=(chromium fonts-liberation)
has pgrep || packages+=(procps)
has g++ || packages+=(g++)
has curl || packages+=(curl)
has openssl || packages+=(openssl)
has git || packages+=(git)
[ -n "${CONFORM_PYTHON:-}" ] || python3 -c "import ensurepip" 2>/dev/null || packages+=(python3-venv)
if [ ${#packages[@]} -gt 0 ]; then
  if ! may_install; then
    echo "Install these with your system's package manager, then run this again: ${packages[*]}" >&2
    exit 1
  fi
  apt_install "${packages[@]}"
fi

# The browser tests take half as long in Chromium's headless shell, but they do not need it.
install_headless_shell() {
  [ -n "${CONFORM_CHROMIUM:-}" ] || has chromium-headless-shell || ! may_install ||
    apt_install chromium-headless-shell >/dev/null 2>&1 || echo "The browser tests run without chromium-headless-shell."
}

install_python() {
  [ -z "${CONFORM_PYTHON:-}" ] || return 0
  local python="$CONFORM_BUILDS/python/bin/python"
  [ -x "$python" ] || python3 -m venv "$CONFORM_BUILDS/python"
  "$python" -m pip install --quiet --disable-pip-version-check -r examples/requirements.txt
}

# These download while the checks that need none of them run.
trap wait EXIT
bash scripts/install-builds.sh &
installing_builds=$!
install_python &
installing_python=$!
install_headless_shell &
installing_browser=$!

# This also builds the package, so the later steps leave out their own builds.
npm ci --no-audit --no-fund
# What runs in the background fills the time in which tests wait for their servers.
(npm run lint && npm run typecheck) &
checking=$!
npm run test:install --ignore-scripts -- pack
wait "$installing_python"
npm test --ignore-scripts
wait "$checking"

wait "$installing_builds"
wait "$installing_browser"
# It works on a clone of its own.
npm run test:install --ignore-scripts -- git &
installing_from_git=$!
# These tests spend part of their time waiting, so there is one worker more than there are cores.
workers=$(($(getconf _NPROCESSORS_ONLN) + 1))
npx vitest run --project engines --maxWorkers="$workers"
wait "$installing_from_git"
npx playwright test
