// For a fault with no cure: a case that shows it on the best set-up, and the commands that make a bundle of that.
import { basename } from "node:path";
import { caseToYaml } from "../../cases/save.js";
import { flags } from "../../core/options.js";
import type { Fault } from "./faults.js";
import type { FixContext } from "./fix.js";
import { saveInFolder } from "./fix-folder.js";
import { printCommand } from "./printed-command.js";
import type { TestRequest } from "./question.js";
import { adaptRequest } from "./request-runner.js";
import { type SetUp, servedTemplate } from "./set-up.js";

/** What a finding asks for where the user's own settings are at fault. */
const USERS_SETTINGS = ["enable-tools", "raise-context", "raise-server-limit"];

/** Only a fault of the server or of the template's publisher is worth a report to them. */
export function isUpstreams({ finding, test }: Fault): boolean {
  if (!finding || test.recordedReply) return false;
  const { rule, layer, params, remedies = [] } = finding;
  if (rule === "context-overflow" || remedies.some(({ code }) => USERS_SETTINGS.includes(code))) return false;
  // A template that cannot be rendered is the fault of one of the two.
  return layer === "server" || layer === "template" || String(params?.kind).startsWith("template-");
}

async function saveCase(
  test: TestRequest,
  setUp: SetUp,
  serverArgs: string[],
  { folder, masker }: FixContext,
): Promise<string> {
  const text = servedTemplate(setUp);
  const data = await masker.learnAndMask({ ...test.data, request: adaptRequest(test, setUp).request });
  const yaml = caseToYaml({
    ...data,
    template: text && basename(saveInFolder(folder, "template", ".jinja", text)),
    server_args: serverArgs.length > 0 ? serverArgs : undefined,
  });
  return saveInFolder(folder, masker.maskText(data.id), ".yaml", yaml);
}

export async function writeReportCommands(
  test: TestRequest,
  setUp: SetUp,
  context: FixContext,
): Promise<string[] | undefined> {
  const { engine, location, abilities } = setUp.server;
  const { model, redact, out } = context.options;
  if (test.isPrivate && out === undefined) return undefined;
  // An engine that takes no flags finds its set-up in the user's model.
  const target = flags({
    [engine.replay?.flag ?? "server"]: location,
    model: engine.replay?.sortFlags ? undefined : model,
  });
  const args = setUp.server.listReplayArgs(setUp);
  const afterDashes = abilities.takesCaseFlags || args.length === 0 ? [] : ["--", ...args];
  const saved = await saveCase(test, setUp, abilities.takesCaseFlags ? args : [], context);
  const small = saved.replace(/\.yaml$/, ".min.yaml");
  const commands = [
    ["conform", "minimize", saved, ...target, "--out", small, ...afterDashes],
    ["conform", "export", small, ...target, ...afterDashes],
  ];
  return Promise.all(commands.map(async (words) => (await printCommand([], words, redact)).line));
}
