// All that it takes to run one attempt without conform.

import { withStream } from "../../../apis/chat/request.js";
import { DIALECTS } from "../../../apis/dialects.js";
import { propertiesOf } from "../../../assert/rules/index.js";
import { attemptName } from "../../../core/observation.js";
import type { Finding } from "../../../core/result.js";
import { puppetModel } from "../../../puppet/model.js";
import { answeringPlainly, isRequestOnly, type ScriptedCase } from "../../../puppet/scripted-case.js";
import type { ReproFiles } from "../../../replay/target.js";
import { ConformError } from "../../../util/errors.js";
import { stringifyJson } from "../../../util/json.js";
import { listPowerShellScript } from "../../powershell-script.js";
import { buildCuedRequests } from "./cued-requests.js";
import { place } from "./placement.js";
import type { ServerSlot } from "./puppet-server.js";
import { puppetArgs } from "./puppet-server.js";
import { MODEL_FILE, runScript, serverArguments } from "./repro-script.js";

const jsonFile = (value: unknown): string => `${stringifyJson(value, 2)}\n`;

/** `mode` is that of an attempt in the case's result. */
export async function listReproFiles(
  slot: ServerSlot,
  scripted: ScriptedCase,
  mode: string,
  finding?: Finding,
): Promise<ReproFiles> {
  const placement = await place((await slot.server()).client, scripted);
  if ("skipped" in placement)
    throw new ConformError(`${scripted.subject.id} cannot run: ${placement.skipped}`);
  const rendered = "prompt" in placement ? placement : undefined;
  const answered = isRequestOnly(scripted) ? answeringPlainly(scripted, rendered?.prompt) : scripted;
  const cuedRequests = rendered ? await buildCuedRequests(slot, answered, rendered) : [];
  const cued =
    cuedRequests.find(({ name }) => attemptName({ mode: "streamed", variant: name }) === mode) ??
    cuedRequests[0];
  const { plan, vocabulary, binary } = await slot.server();
  const args = puppetArgs(binary, plan);
  const { api } = scripted.subject;
  const request = withStream((cued ?? placement).request, mode !== "whole");
  const files: ReproFiles = new Map<string, string | Buffer>([
    [MODEL_FILE, puppetModel(vocabulary, plan.lag, plan.template)],
    ["request.json", jsonFile(request)],
    ["command.txt", `llama-server ${serverArguments(args)}\n`],
  ]);
  const posts: [file: string, path: string][] = [["request.json", DIALECTS[api].path]];
  if (finding?.rule === "stream-differs") {
    files.set("request-whole.json", jsonFile(withStream(request, false)));
    posts.push(["request-whole.json", DIALECTS[api].path]);
  }
  if (api === "chat" && finding && propertiesOf(finding.rule).readsOnlyRequest)
    posts.push(["request.json", "/apply-template"]);
  const forWindows = listPowerShellScript({
    program: "llama-server",
    args: ["-m", MODEL_FILE, ...args],
    addressArgs: "--host 127.0.0.1 --port $port",
    settingsPrefix: "LLAMA_",
    variables: { GGML_NO_BACKTRACE: "1" },
    readyPath: "/health",
    posts,
  });
  return new Map([...files, ["run.sh", runScript(args, posts)], ...forWindows]);
}
