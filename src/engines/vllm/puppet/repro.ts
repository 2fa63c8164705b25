// All that it takes to run one attempt without conform: a model folder, the requests, and a script that posts them.
import { attemptName } from "../../../core/observation.js";
import { stringifyJson } from "../../../util/json.js";
import { shellQuoted } from "../../../util/text.js";
import { DERENDER_PATH, RENDER_PATH } from "../client.js";
import { FIXED_ARGS, RENDER_VARIABLES, type RenderPlan } from "./render-server.js";
import type { VllmRun } from "./run-case.js";

function runScript(args: string): string {
  const variables = Object.entries(RENDER_VARIABLES).map(([name, value]) => `${name}=${value}`);
  return `#!/bin/sh
# Shows what vLLM's parsers make of output.txt. Usage: [PORT=N] sh run.sh [path/to/vllm]
# This folder is a model without weights. Each line of requests.jsonl holds tokens of output.txt.
vllm=\${1:-vllm}
case $vllm in /*) ;; */*) vllm=$PWD/$vllm ;; esac
port=\${PORT:-$((20000 + $$ % 10000))}
cd "$(dirname "$0")" || exit 2
unset VLLM_API_KEY
export no_proxy=127.0.0.1 ${variables.join(" ")}

command -v curl >/dev/null || { echo 'This script needs curl.' >&2 && exit 2; }
healthy() { curl --silent --fail --max-time 2 --output /dev/null "http://127.0.0.1:$port/health"; }
post() {
  curl --silent --show-error -H 'Content-Type: application/json' --data-binary @- "http://127.0.0.1:$port$1"
  echo
}

healthy && echo "Port $port is in use. Set PORT to another." >&2 && exit 2
"$vllm" ${args} --host 127.0.0.1 --port "$port" >server.log 2>&1 &
pid=$!
trap 'kill "$pid" 2>/dev/null; wait "$pid" 2>/dev/null' EXIT
trap 'exit 130' HUP INT PIPE TERM
until healthy; do
  kill -0 "$pid" 2>/dev/null || { tail -n 20 server.log >&2 && exit 2; }
  sleep 1
done

echo '== Expected'
cat expected.json
echo '== Actual'
[ -s requests.jsonl ] || post ${RENDER_PATH} <request.json
while IFS= read -r body; do
  printf '%s' "$body" | post ${DERENDER_PATH} | sed 's/,"stream_state":{.*/}/'
done <requests.jsonl
`;
}

/** `mode` is that of an attempt in the case's result. A stream comes with the whole reply, for comparison. */
export function listReproFiles(
  { model, args }: RenderPlan,
  template: string | undefined,
  { observation, request, sent }: VllmRun,
  mode: string,
): Map<string, string> {
  const attempts = "attempts" in observation ? observation.attempts : [];
  const shown = attempts.findIndex((attempt) => attemptName(attempt) === mode);
  const bodies = sent.filter((_, at) => at === 0 || at === shown).flat();
  const words = ["launch", "render", ".", ...FIXED_ARGS, ...args].map(shellQuoted).join(" ");
  return new Map([
    ...model.files(),
    ["request.json", `${stringifyJson({ ...request, chat_template: template }, 2)}\n`],
    ["requests.jsonl", bodies.map((body) => `${stringifyJson(body)}\n`).join("")],
    ["command.txt", `vllm ${words}\n`],
    ["run.sh", runScript(words)],
  ]);
}
