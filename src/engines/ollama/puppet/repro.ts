import { ABOUT_PUPPET, MODEL_FILE } from "../../../puppet/model.js";
import type { ReproFiles } from "../../../replay/target.js";
import { listPowerShellScript } from "../../powershell-script.js";
import { jsonFile, type ScriptPlan, writeShellScript } from "../../repro-script.js";
import type { SentRequest } from "./attempt.js";
import type { ModelSetUp } from "./built-in.js";
import { buildModel } from "./model.js";

const NAME = "puppet";

export function listReproFiles({ plan, path, request }: SentRequest, setUp: ModelSetUp): ReproFiles {
  const { file, creation } = buildModel(NAME, plan, setUp);
  const script: ScriptPlan = {
    program: "ollama",
    about: ABOUT_PUPPET,
    args: ["serve"],
    addressVariable: "OLLAMA_HOST",
    settingsPrefix: "OLLAMA_",
    // With a home of its own, it sees none of the user's models.
    variables: { HOME: "$scratch", USERPROFILE: "$scratch", OLLAMA_NO_CLOUD: "1" },
    readyPath: "/api/version",
    preparations: [
      [MODEL_FILE, `/api/blobs/${file.digest}`],
      ["create.json", "/api/create"],
    ],
    posts: [["request.json", path]],
  };
  return new Map<string, string | Buffer>([
    [MODEL_FILE, file.gguf],
    ["create.json", jsonFile(creation)],
    ["request.json", jsonFile({ ...request, model: NAME, logprobs: undefined })],
    ["run.sh", writeShellScript(script)],
    ...listPowerShellScript(script),
  ]);
}
