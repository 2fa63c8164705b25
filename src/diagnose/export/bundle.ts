// The files of an export. They are evidence: a bug report is for a person to write.
import { withStream } from "../../apis/chat/request.js";
import { DIALECTS } from "../../apis/dialects.js";
import type { Finding, Result } from "../../core/result.js";
import type { Subject } from "../../core/subject.js";
import { stringifyJson } from "../../util/json.js";
import { curlScript } from "./scripts.js";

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

export function curlFile({ api, native, request }: Subject, mode: string, model?: string): string {
  const sent = native ?? request;
  return curlScript(
    DIALECTS[api].path,
    withStream({ ...sent, model: model ?? sent.model }, !mode.startsWith("whole")),
  );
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
