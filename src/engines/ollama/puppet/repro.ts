// All that it takes to run one attempt without conform: the puppet, the requests, and a script that posts them.
import { stringifyJson } from "../../../util/json.js";
import { listPowerShellScript } from "../../powershell-script.js";
import type { SentRequest } from "./attempt.js";
import type { ModelSetUp } from "./built-in.js";
import { buildModel, MODEL_FILE } from "./model.js";

const NAME = "puppet";

function runScript(digest: string, path: string): string {
  return `#!/bin/sh
# Shows what Ollama makes of output.txt. Usage: [PORT=N] sh run.sh [path/to/ollama]
# ${MODEL_FILE} is a tiny model that writes output.txt, cued by the private-use characters in the request.
ollama=\${1:-ollama}
case $ollama in /*) ;; */*) ollama=$PWD/$ollama ;; esac
url=http://127.0.0.1:\${PORT:-$((20000 + $$ % 10000))}
cd "$(dirname "$0")" || exit 2
export no_proxy=127.0.0.1

command -v curl >/dev/null || { echo 'This script needs curl.' >&2 && exit 2; }
answers() { curl --silent --max-time 2 --output /dev/null "$url/api/version"; }
post() { curl --silent --show-error --no-buffer --write-out 'HTTP %{http_code}\\n' --data-binary "@$1" "$url$2"; }

answers && echo "$url is in use. Set PORT to another." >&2 && exit 2
# With a home of its own, it sees none of your models and settings.
home=$(mktemp -d) || exit 2
env -i PATH="$PATH" HOME="$home" OLLAMA_HOST="$url" OLLAMA_NO_CLOUD=1 "$ollama" serve >server.log 2>&1 &
pid=$!
trap 'kill "$pid" 2>/dev/null; wait "$pid" 2>/dev/null; rm -rf "$home"' EXIT
trap 'exit 130' HUP INT PIPE TERM
until answers; do
  kill -0 "$pid" 2>/dev/null || { tail -n 20 server.log >&2 && exit 2; }
  sleep 1
done

echo '== Creating the model'
post ${MODEL_FILE} /api/blobs/${digest}
post create.json /api/create
echo '== Expected'
cat expected.json
echo '== Actual'
post request.json ${path}
`;
}

export function listReproFiles(
  { plan, path, request }: SentRequest,
  setUp: ModelSetUp,
): Map<string, string | Buffer> {
  const { file, creation } = buildModel(NAME, plan, setUp);
  const { gguf, digest } = file;
  return new Map<string, string | Buffer>([
    [MODEL_FILE, gguf],
    ["create.json", `${stringifyJson(creation, 2)}\n`],
    ["request.json", `${stringifyJson({ ...request, model: NAME, logprobs: undefined }, 2)}\n`],
    ["run.sh", runScript(digest, path)],
    ...listPowerShellScript({
      program: "ollama",
      args: ["serve"],
      settingsPrefix: "OLLAMA_",
      variables: { HOME: "$scratch", USERPROFILE: "$scratch", OLLAMA_HOST: "$url", OLLAMA_NO_CLOUD: "1" },
      readyPath: "/api/version",
      preparations: [
        [MODEL_FILE, `/api/blobs/${digest}`],
        ["create.json", "/api/create"],
      ],
      posts: [["request.json", path]],
    }),
  ]);
}
