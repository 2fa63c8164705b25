#!/usr/bin/env bash
# Installs vLLM, SGLang and mlx-lm from PyPI, each in a Python environment of its own, and runs the tests that need them.
# They take about 10 GB, so this is no part of `npm run test:all`. Needs Python 3.11 or later. Arguments go to vitest.
set -euo pipefail
cd "$(dirname "$0")/.."
export CI=true CONFORM_NO_SKIPS=1
export CONFORM_PYTHON_ENGINES="${CONFORM_PYTHON_ENGINES:-${CONFORM_BUILDS:-$PWD/.builds}/python-engines}"
root=$CONFORM_PYTHON_ENGINES
# Without their bytecode, they take twice as long to start.
unset PYTHONDONTWRITEBYTECODE

[ -x "$root/uv/bin/uv" ] || { python3 -m venv "$root/uv" && "$root/uv/bin/pip" install --quiet uv; }

install() { # environment, then the arguments of pip install
  [ -x "$root/$1/bin/python" ] || "$root/uv/bin/uv" venv --quiet --python "$root/uv/bin/python" "$root/$1"
  "$root/uv/bin/uv" pip install --quiet --python "$root/$1/bin/python" "${@:2}"
}

# vLLM's parser for Command R is in a package that it does not install by itself.
install vllm vllm==0.35.0 'cohere-melody>=0.14.0'

# SGLang depends on many GPU kernels. Its parsers and its chat route import only these.
install sglang --no-deps sglang==1.0.1
install sglang torch==2.14.0 torchvision==0.29.2 transformers==5.19.0 openai==2.8.0 openai-harmony==0.0.4 \
  xgrammar==0.2.9 compressed-tensors==0.18.0 'meteorjson<4' aiohttp blake3 distro einops fastapi gguf IPython \
  jsonschema msgspec partial_json_parser pillow prometheus-client psutil pybase64 python-dateutil python-multipart \
  pyzmq requests scipy sentencepiece setproctitle tiktoken uvicorn uvloop xxhash zstandard

install mlx 'mlx[cpu]==0.32.5' mlx-lm==0.32.2 transformers==5.27.1

[ -n "${CONFORM_NO_BUILD:-}" ] || npm run build
npx vitest run --project python "$@"
