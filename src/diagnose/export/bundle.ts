// The files of an export. They are evidence: a bug report is for a person to write.
import { withStream } from "../../apis/chat/request.js";
import { DIALECTS } from "../../apis/dialects.js";
import type { Finding, Result } from "../../core/result.js";
import type { Subject } from "../../core/subject.js";
import { stringifyJson } from "../../util/json.js";
import { shellQuoted } from "../../util/text.js";

export type Files = Map<string, string | Buffer>;

export const FILES = {
  case: "case.yaml",
  cpp: "test-chat.cpp",
  curl: "curl.sh",
  output: "output.txt",
  expected: "expected.json",
  actual: "actual.json",
  prompt: "prompt.txt",
  run: "run.sh",
  runOnWindows: "run.ps1",
} as const;

const jsonFile = (value: unknown): string => `${stringifyJson(value, 2)}\n`;

/** The attempt that shows the finding: `whole`, or one that streams. */
export const modeShowing = (result?: Result, finding?: Finding): string =>
  finding?.attempts?.[0] ?? result?.attempts[0]?.mode ?? "whole";

/** Sends the request to a server that runs a real model. It needs only a POSIX shell and curl. */
export function curlFile({ api, native, request }: Subject, mode: string, model?: string): string {
  const sent = native ?? request;
  const body = withStream({ ...sent, model: model ?? sent.model }, !mode.startsWith("whole"));
  // The quoted delimiter keeps the shell out of the body, and no line of JSON can be that word.
  return `#!/bin/sh
# Sends the request to a running server. Usage: sh curl.sh [URL]
# If the server needs a key, put it in LLAMA_API_KEY.
url=\${1:-http://127.0.0.1:8080}
url=\${url%/}
curl --silent --show-error --no-buffer -H 'Content-Type: application/json' \\
  \${LLAMA_API_KEY:+-H "Authorization: Bearer $LLAMA_API_KEY"} \\
  --data-binary @- "\${url%/v1}"${shellQuoted(DIALECTS[api].path)} <<'REQUEST'
${stringifyJson(body, 2)}
REQUEST
`;
}

/** What a result shows, without the paths and labels of this machine. */
export function collectEvidence({ status, reason, findings, attempts, raw, expected, detail }: Result) {
  return {
    raw,
    expected,
    prompt: detail?.prompt,
    actual: {
      status,
      reason,
      findings: findings.map(({ rule, severity, layer, message, evidence, attempts: shownBy }) => ({
        rule,
        severity,
        layer,
        message,
        attempts: shownBy,
        ...evidence,
      })),
      attempts,
    },
  };
}

export function evidenceFiles(subject: Subject, evidence?: ReturnType<typeof collectEvidence>): Files {
  const texts = {
    [FILES.output]: evidence?.raw ?? subject.output,
    [FILES.expected]: jsonFile(evidence?.expected ?? subject.expect ?? {}),
    [FILES.actual]: evidence && jsonFile(evidence.actual),
    [FILES.prompt]: evidence?.prompt,
  };
  return new Map(Object.entries(texts).flatMap(([name, text]) => (text === undefined ? [] : [[name, text]])));
}
