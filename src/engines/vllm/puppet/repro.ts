// All that it takes to run one attempt without conform: a model folder, the requests, and a script that posts them.
import { attemptName } from "../../../core/observation.js";
import { stringifyJson } from "../../../util/json.js";
import { jsonFile, type ScriptPlan, writeCommandFile, writeShellScript } from "../../repro-script.js";
import { DERENDER_PATH, RENDER_PATH } from "../client.js";
import { FIXED_ARGS, RENDER_VARIABLES, type RenderPlan } from "./render-server.js";
import type { VllmRun } from "./run-case.js";

/** The state that each step of a stream returns would bury its chunk. */
const POST_EACH_LINE = `while IFS= read -r body; do
  printf '%s' "$body" | curl --silent --show-error -H 'Content-Type: application/json' --write-out '\\n' \\
    --data-binary @- "$url${DERENDER_PATH}" | sed 's/,"stream_state":{.*/}/'
done <requests.jsonl`;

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
  const script: ScriptPlan = {
    program: "vllm",
    about: "This folder is a model without weights. Each line of requests.jsonl holds tokens of output.txt.",
    args: ["launch", "render", ".", ...FIXED_ARGS, ...args],
    settingsPrefix: "VLLM_",
    variables: RENDER_VARIABLES,
    readyPath: "/health",
    posts: bodies.length === 0 ? [["request.json", RENDER_PATH]] : [],
    ending: POST_EACH_LINE,
  };
  return new Map([
    ...model.files(),
    ["request.json", jsonFile({ ...request, chat_template: template })],
    ["requests.jsonl", bodies.map((body) => `${stringifyJson(body)}\n`).join("")],
    ["command.txt", writeCommandFile(script)],
    ["run.sh", writeShellScript(script)],
  ]);
}
