// A script that needs only llama-server, a POSIX shell and curl.
import { shellQuoted } from "../../../util/text.js";

export const MODEL_FILE = "puppet.gguf";

export const serverArguments = (args: readonly string[]): string =>
  ["-m", MODEL_FILE, ...args].map(shellQuoted).join(" ");

/** Starts a server on the puppet, sends each request file to its path, and ends the server. */
export function runScript(args: readonly string[], posts: [file: string, path: string][]): string {
  return `#!/bin/sh
# Shows what a llama-server makes of output.txt. Usage: [PORT=N] sh run.sh [path/to/llama-server]
# ${MODEL_FILE} is a tiny model that writes output.txt, cued by the private-use characters in the request.
server=\${1:-llama-server}
case $server in /*) ;; */*) server=$PWD/$server ;; esac
# Some builds cannot take a port that another has just left, so each run picks its own.
port=\${PORT:-$((20000 + $$ % 10000))}
url=http://127.0.0.1:$port
cd "$(dirname "$0")" || exit 2

# Settings for a real model, such as a key, must not reach this server.
for name in $(env | sed -n 's/^\\(LLAMA_[A-Za-z0-9_]*\\)=.*/\\1/p'); do unset "$name"; done
no_proxy=127.0.0.1 GGML_NO_BACKTRACE=1
command -v curl >/dev/null || { echo 'This script needs curl.' >&2 && exit 2; }
if curl --silent --max-time 2 --output /dev/null "$url/health"; then
  echo "Port $port is in use. Set PORT to another." >&2
  exit 2
fi

"$server" ${serverArguments(args)} --host 127.0.0.1 --port "$port" >server.log 2>&1 &
pid=$!
trap 'kill "$pid" 2>/dev/null; wait "$pid" 2>/dev/null' EXIT
trap 'exit 130' HUP INT PIPE TERM
until curl --silent --fail --output /dev/null "$url/health"; do
  if ! kill -0 "$pid" 2>/dev/null; then
    tail -n 20 server.log >&2
    exit 2
  fi
  sleep 1
done

post() {
  printf '\\n== Actual: %s on %s\\n' "$1" "$2"
  curl --silent --show-error --no-buffer -H 'Content-Type: application/json' \\
    --write-out '\\nHTTP %{http_code}\\n' --data-binary "@$1" "$url$2" || tail -n 5 server.log
}

echo '== Expected'
cat expected.json
${posts.map((post) => `post ${post.map(shellQuoted).join(" ")}`).join("\n")}
grep -E 'pars(e|ing) grammar' server.log
exit 0
`;
}
