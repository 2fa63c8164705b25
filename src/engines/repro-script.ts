// An export's run.sh, which starts a server, posts requests to it and ends it. It needs only a POSIX shell and curl.
import { stringifyJson } from "../util/json.js";
import { shellQuoted } from "../util/text.js";

export type Post = [file: string, path: string];

export interface ScriptPlan {
  /** The program's usual name. */
  program: string;
  /** A sentence on the model that the export holds. */
  about: string;
  args: readonly string[];
  /** The server takes its address from a variable, and not from `--host` and `--port`. */
  addressVariable?: string;
  /** The user's variables whose names begin so are kept from the server. */
  settingsPrefix?: string;
  /** By name. A value may name the temporary folder `$scratch`. */
  variables: Record<string, string>;
  /** It answers with 200 once the server is ready. */
  readyPath: string;
  preparations?: readonly Post[];
  posts: readonly Post[];
  /** The last lines of run.sh. They may name `$url`. */
  ending?: string;
}

export const ADDRESS_ARGS = "--host 127.0.0.1 --port $port";

export const jsonFile = (value: unknown): string => `${stringifyJson(value, 2)}\n`;

const writeWords = (words: readonly string[]): string => words.map(shellQuoted).join(" ");

export const writeCommandFile = ({ program, args }: ScriptPlan): string =>
  `${writeWords([program, ...args])}\n`;

export const listVariables = ({ variables, addressVariable }: ScriptPlan): [name: string, value: string][] =>
  Object.entries(addressVariable ? { ...variables, [addressVariable]: "$url" } : variables);

const writePosts = (posts: readonly Post[]): string =>
  posts.map((post) => `post ${writeWords(post)}\n`).join("");

const unsetAll = (prefix: string): string => `
# Settings for a real model, such as a key, must not reach this server.
for name in $(env | sed -n 's/^\\(${prefix}[A-Za-z0-9_]*\\)=.*/\\1/p'); do unset "$name"; done`;

export function writeShellScript(plan: ScriptPlan): string {
  const { program, settingsPrefix, readyPath } = plan;
  const variables = listVariables(plan).map(([name, value]) => `${name}="${value}"`);
  return `#!/bin/sh
# Shows what the server makes of output.txt. Usage: [PORT=N] sh run.sh [path/to/${program}]
# ${plan.about}
program=\${1:-${program}}
case $program in /*) ;; */*) program=$PWD/$program ;; esac
# Some servers cannot take a port that another has just left, so each run picks its own.
port=\${PORT:-$((20000 + $$ % 10000))}
url=http://127.0.0.1:$port
cd "$(dirname "$0")" || exit 2
export no_proxy=127.0.0.1

command -v curl >/dev/null || { echo 'This script needs curl.' >&2 && exit 2; }
answers() { curl --silent --max-time 2 --output /dev/null "$@" "$url${readyPath}"; }
post() {
  echo "== $1 on $2"
  curl --silent --show-error --no-buffer -H 'Content-Type: application/json' \\
    --write-out '\\nHTTP %{http_code}\\n' --data-binary "@$1" "$url$2" || tail -n 5 server.log
}
answers && echo "Port $port is in use. Set PORT to another." >&2 && exit 2
${settingsPrefix ? unsetAll(settingsPrefix) : ""}
scratch=$(mktemp -d) || exit 2
${variables.join(" ")} \\
  "$program" ${writeWords(plan.args)}${plan.addressVariable ? "" : ` ${ADDRESS_ARGS}`} >server.log 2>&1 &
pid=$!
trap 'kill "$pid" 2>/dev/null; wait "$pid" 2>/dev/null; rm -rf "$scratch"' EXIT
trap 'exit 130' HUP INT PIPE TERM
until answers --fail; do
  kill -0 "$pid" 2>/dev/null || { tail -n 20 server.log >&2 && exit 2; }
  sleep 1
done

${writePosts(plan.preparations ?? [])}echo '== Expected'
cat expected.json
echo '== Actual'
${writePosts(plan.posts)}${plan.ending ?? ""}
exit 0
`;
}
