// For a fault with no cure: a case that shows it on the best set-up, and the commands that make a bundle of that.
import { basename } from "node:path";
import { caseToYaml } from "../../cases/save.js";
import { flags } from "../../core/options.js";
import { splitServerArgs } from "../../engines/llama-cpp/server-args.js";
import { parserFlags, sortEngineFlags } from "../../engines/parser-flags.js";
import { shellQuoted } from "../../util/text.js";
import { saveInFolder } from "./fix-folder.js";
import type { TestRequest } from "./question.js";
import { adaptRequest } from "./request-runner.js";
import { namesParsers, type SetUp, servedTemplate, targetFlag } from "./set-up.js";

function saveCase(test: TestRequest, setUp: SetUp, folder: string): string {
  const text = servedTemplate(setUp);
  const { parsing } = splitServerArgs(setUp.args);
  const yaml = caseToYaml({
    ...test.data,
    request: adaptRequest(test, setUp).request,
    template: text && basename(saveInFolder(folder, "template", ".jinja", text)),
    server_args: parsing.length > 0 ? parsing : undefined,
  });
  return saveInFolder(folder, test.data.id, ".yaml", yaml);
}

export function writeReportCommands(test: TestRequest, setUp: SetUp, folder: string): string[] {
  const { server } = setUp;
  const target = flags({ [targetFlag(server)]: server.location, model: server.model });
  const parsers = namesParsers(server) ? parserFlags(sortEngineFlags(setUp.args)) : [];
  const own = parsers.length > 0 ? ["--", ...parsers] : [];
  const saved = saveCase(test, setUp, folder);
  const small = saved.replace(/\.yaml$/, ".min.yaml");
  const commands = [
    ["conform", "minimize", saved, ...target, "--out", small, ...own],
    ["conform", "export", small, ...target, "--redact", ...own],
  ];
  return commands.map((words) => words.map(shellQuoted).join(" "));
}
