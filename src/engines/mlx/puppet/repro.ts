// All that it takes to run one attempt without conform: the puppet's folder, the request, and a script that posts it.
import { withStream } from "../../../apis/chat/request.js";
import { DIALECTS } from "../../../apis/dialects.js";
import { attemptName } from "../../../core/observation.js";
import type { ReproFiles } from "../../../replay/target.js";
import { OFFLINE } from "../../python-server.js";
import { jsonFile, type ScriptPlan, writeCommandFile, writeShellScript } from "../../repro-script.js";
import { CUES_VARIABLE, followedByCues } from "./cued-template.js";
import { listFolderFiles } from "./model-folder.js";
import { cueRequest } from "./puppet.js";
import type { Placement } from "./run-case.js";

/** `mode` is that of an attempt in the case's result. A stream comes with the whole reply, for comparison. */
export function listReproFiles(
  { puppet, request }: Placement,
  args: readonly string[],
  mode: string,
): ReproFiles {
  const { plan, scripts } = puppet;
  const streamed = scripts.find(({ name }) => attemptName({ mode: "streamed", variant: name }) === mode);
  const shown = streamed ?? scripts[0];
  const cued = shown ? cueRequest(request, shown) : request;
  const toFile = (stream: boolean): string => jsonFile(withStream(cued, stream));
  const requests = new Map([["request.json", toFile(streamed !== undefined)]]);
  if (streamed) requests.set("request-whole.json", toFile(false));
  const script: ScriptPlan = {
    program: "python3",
    about: `This folder is a tiny model. It writes what the request's ${CUES_VARIABLE} spell, which is output.txt.`,
    args: ["-m", "mlx_lm.server", "--model", ".", ...args],
    variables: OFFLINE,
    readyPath: "/health",
    posts: [...requests.keys()].map((file) => [file, DIALECTS.chat.path]),
    ending: "grep -E 'WARNING|^[A-Za-z.]+Error' server.log",
  };
  return new Map([
    ...listFolderFiles({ ...plan, template: followedByCues(plan.template) }),
    ...requests,
    ["command.txt", writeCommandFile(script)],
    ["run.sh", writeShellScript(script)],
  ]);
}
