// A shell script that needs only a POSIX shell and curl.
import { type JsonObject, stringifyJson } from "../../util/json.js";
import { shellQuoted } from "../../util/text.js";

const POST = "curl --silent --show-error --no-buffer -H 'Content-Type: application/json'";

/** Sends the request to a server that runs a real model. */
export function curlScript(path: string, request: JsonObject): string {
  // The quoted delimiter keeps the shell out of the body, and no line of JSON can be that word.
  return `#!/bin/sh
# Sends the request to a running server. Usage: sh curl.sh [URL]
# If the server needs a key, put it in LLAMA_API_KEY.
url=\${1:-http://127.0.0.1:8080}
url=\${url%/}
${POST} \\
  \${LLAMA_API_KEY:+-H "Authorization: Bearer $LLAMA_API_KEY"} \\
  --data-binary @- "\${url%/v1}"${shellQuoted(path)} <<'REQUEST'
${stringifyJson(request, 2)}
REQUEST
`;
}
