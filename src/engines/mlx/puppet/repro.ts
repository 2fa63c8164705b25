// All that it takes to run one attempt without conform: the puppet's folder, the request, and a script that posts it.
import { withStream } from "../../../apis/chat/request.js";
import { DIALECTS } from "../../../apis/dialects.js";
import { attemptName } from "../../../core/observation.js";
import type { ReproFiles } from "../../../replay/target.js";
import { stringifyJson } from "../../../util/json.js";
import { shellQuoted } from "../../../util/text.js";
import { CUES_VARIABLE, followedByCues } from "./cued-template.js";
import { listFolderFiles } from "./model-folder.js";
import { cueRequest } from "./puppet.js";
import type { Placement } from "./run-case.js";
import { OFFLINE } from "./server.js";

function runScript(args: string, requests: string): string {
  const variables = Object.entries(OFFLINE).map(([name, value]) => `${name}=${value}`);
  return `#!/bin/sh
# Shows what mlx_lm.server makes of output.txt. Usage: [PORT=N] sh run.sh [path/to/python]
# This folder is a tiny model. It writes what the request's ${CUES_VARIABLE} spell, which is output.txt.
python=\${1:-python3}
case $python in /*) ;; */*) python=$PWD/$python ;; esac
port=\${PORT:-$((20000 + $$ % 10000))}
cd "$(dirname "$0")" || exit 2
export no_proxy=127.0.0.1 ${variables.join(" ")}

command -v curl >/dev/null || { echo 'This script needs curl.' >&2 && exit 2; }
healthy() { curl --silent --fail --max-time 2 --output /dev/null "http://127.0.0.1:$port/health"; }

healthy && echo "Port $port is in use. Set PORT to another." >&2 && exit 2
"$python" ${args} --host 127.0.0.1 --port "$port" >server.log 2>&1 &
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
for request in ${requests}; do
  curl --silent --show-error --data-binary "@$request" "http://127.0.0.1:$port${DIALECTS.chat.path}"
  echo
done
grep -E 'WARNING|^[A-Za-z.]+Error' server.log || true
`;
}

/** `mode` is that of an attempt in the case's result. A stream comes with the whole reply, for comparison. */
export function listReproFiles(
  { puppet, request }: Placement,
  args: readonly string[],
  mode: string,
): ReproFiles {
  const { plan, scripts } = puppet;
  const streamed = scripts.find(({ name }) => attemptName({ mode: "streamed", variant: name }) === mode);
  const shown = streamed ?? scripts[0];
  const cued = shown ? cueRequest(request, shown) : request;
  const toFile = (stream: boolean): string => `${stringifyJson(withStream(cued, stream), 2)}\n`;
  const requests = new Map([["request.json", toFile(streamed !== undefined)]]);
  if (streamed) requests.set("request-whole.json", toFile(false));
  const words = ["-m", "mlx_lm.server", "--model", ".", ...args].map(shellQuoted).join(" ");
  return new Map([
    ...listFolderFiles({ ...plan, template: followedByCues(plan.template) }),
    ...requests,
    ["command.txt", `python3 ${words}\n`],
    ["run.sh", runScript(words, [...requests.keys()].join(" "))],
  ]);
}
