// For a fault with no cure: a case that shows it on the best set-up, and the commands that make a bundle of that.
import { basename } from "node:path";
import { caseToYaml } from "../../cases/save.js";
import { flags } from "../../core/options.js";
import { splitServerArgs } from "../../engines/llama-cpp/server-args.js";
import { parserFlags, sortEngineFlags } from "../../replay/targets/engine-flags.js";
import { shellQuoted } from "../../util/text.js";
import { saveInFolder } from "./fix-folder.js";
import type { Probe } from "./inquiry.js";
import { namesParsers, type SetUp, servedTemplate, targetFlag } from "./set-up.js";
import { adaptRequest } from "./trials.js";

function saveCase(probe: Probe, setUp: SetUp, folder: string): string {
  const text = servedTemplate(setUp);
  const { parsing } = splitServerArgs(setUp.args);
  const yaml = caseToYaml({
    ...probe.data,
    request: adaptRequest(probe, setUp).request,
    template: text && basename(saveInFolder(folder, "template", ".jinja", text)),
    server_args: parsing.length > 0 ? parsing : undefined,
  });
  return saveInFolder(folder, probe.data.id, ".yaml", yaml);
}

export function writeReportCommands(probe: Probe, setUp: SetUp, folder: string): string[] {
  const { server } = setUp;
  const target = flags({ [targetFlag(server)]: server.location, model: server.model });
  const parsers = namesParsers(server) ? parserFlags(sortEngineFlags(setUp.args)) : [];
  const own = parsers.length > 0 ? ["--", ...parsers] : [];
  const saved = saveCase(probe, setUp, folder);
  const small = saved.replace(/\.yaml$/, ".min.yaml");
  const commands = [
    ["conform", "minimize", saved, ...target, "--out", small, ...own],
    ["conform", "export", small, ...target, "--redact", ...own],
  ];
  return commands.map((words) => words.map(shellQuoted).join(" "));
}
