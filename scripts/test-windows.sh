#!/usr/bin/env bash
# Runs the built package on Windows' Node under Wine. Needs wine, mingw-w64 and micromamba, on x86-64 Linux.
set -euo pipefail
cd "$(dirname "$0")/.."
export CONFORM_NO_SKIPS=1 CONFORM_BUILDS="${CONFORM_BUILDS:-$PWD/.builds}"
export CONFORM_WINDOWS="${CONFORM_WINDOWS:-$CONFORM_BUILDS/windows}"
export WINEPREFIX="$CONFORM_WINDOWS/prefix" WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml=;taskkill.exe=n"

for program in wine x86_64-w64-mingw32-gcc micromamba; do
  command -v "$program" >/dev/null && continue
  echo "Install $program, then run this again. Debian has wine, wine64 and gcc-mingw-w64-x86-64-win32." >&2
  exit 1
done

mkdir -p "$CONFORM_WINDOWS"
fetch() { micromamba create --quiet --yes -c conda-forge --prefix "$@"; }
[ -f "$CONFORM_WINDOWS/node/node.exe" ] || CONDA_OVERRIDE_WIN=10 fetch "$CONFORM_WINDOWS/node" --platform win-64 nodejs=20
[ -x "$CONFORM_BUILDS/9222/bin/llama-server" ] || fetch "$CONFORM_BUILDS/9222" "llama.cpp=9222=cpu*"
[ -d "$WINEPREFIX" ] || { wineboot --init && wine winecfg -v win10; }

compile() { x86_64-w64-mingw32-gcc -municode "test/windows/$1.c" -o "$WINEPREFIX/drive_c/$2" -lws2_32; }
mkdir -p "$WINEPREFIX/drive_c/my tools"
compile echo-words "my tools/echo-words.exe"
compile relay "my tools/llama-server.exe"
compile taskkill windows/system32/taskkill.exe

# Wine's own services would otherwise start anew for each command.
wineserver --persistent
trap 'wineserver --kill' EXIT
wineboot
npx vitest run --project windows "$@"
