// All that it takes to run one attempt without conform.

import { withStream } from "../../../apis/chat/request.js";
import { DIALECTS } from "../../../apis/dialects.js";
import { propertiesOf } from "../../../assert/rules/index.js";
import { attemptName } from "../../../core/observation.js";
import type { Finding } from "../../../core/result.js";
import { ABOUT_PUPPET, MODEL_FILE, puppetModel } from "../../../puppet/model.js";
import { answeringPlainly, isRequestOnly, type ScriptedCase } from "../../../puppet/scripted-case.js";
import type { ReproFiles } from "../../../replay/target.js";
import { ConformError } from "../../../util/errors.js";
import { listPowerShellScript } from "../../powershell-script.js";
import {
  jsonFile,
  type Post,
  type ScriptPlan,
  writeCommandFile,
  writeShellScript,
} from "../../repro-script.js";
import { VARIABLE_PREFIX } from "../server/environment.js";
import { buildCuedRequests } from "./cued-requests.js";
import { place } from "./placement.js";
import type { ServerSlot } from "./puppet-server.js";
import { puppetArgs } from "./puppet-server.js";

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
  const { api } = scripted.subject;
  const request = withStream((cued ?? placement).request, mode !== "whole");
  const files: ReproFiles = new Map<string, string | Buffer>([
    [MODEL_FILE, puppetModel(vocabulary, plan.lag, plan.template)],
    ["request.json", jsonFile(request)],
  ]);
  const posts: Post[] = [["request.json", DIALECTS[api].path]];
  if (finding?.rule === "stream-differs") {
    files.set("request-whole.json", jsonFile(withStream(request, false)));
    posts.push(["request-whole.json", DIALECTS[api].path]);
  }
  if (api === "chat" && finding && propertiesOf(finding.rule).readsOnlyRequest)
    posts.push(["request.json", "/apply-template"]);
  const script: ScriptPlan = {
    program: "llama-server",
    about: ABOUT_PUPPET,
    args: ["-m", MODEL_FILE, ...puppetArgs(binary, plan)],
    settingsPrefix: VARIABLE_PREFIX,
    variables: { GGML_NO_BACKTRACE: "1" },
    readyPath: "/health",
    posts,
    ending: "grep -E 'pars(e|ing) grammar' server.log",
  };
  files.set("command.txt", writeCommandFile(script)).set("run.sh", writeShellScript(script));
  return new Map([...files, ...listPowerShellScript(script)]);
}
