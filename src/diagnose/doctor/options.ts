import { CLIENTS } from "../../core/clients.js";
import {
  afterDashes,
  callback,
  file,
  type Given,
  libraryOnly,
  list,
  named,
  type Option,
  positional,
  reworded,
  text,
  toggle,
  underHeading,
  wholeNumber,
} from "../../core/option-kinds.js";
import { COMMON_OPTIONS, portOption, redactOption } from "../../core/options.js";
import { CLIENT_OPTIONS } from "../../replay/clients.js";
import { RULE_OPTIONS } from "../../replay/config.js";
import { GATE_OPTIONS } from "../../replay/gate.js";
import { engineOptions, TARGET_OPTIONS } from "../../replay/targets/option-table.js";
import { RECORDER_PORT } from "../../util/serving.js";
import { DEFAULT_FIX_FOLDER } from "./fix-folder.js";

/** A callback whose answer counts. */
const question = <Parameters extends unknown[], Answer>(describe: string) =>
  callback(describe) as Option<unknown> as Option<(...values: Parameters) => Answer | Promise<Answer>>;

export const DOCTOR_OPTIONS = {
  paths: positional(list(text("Your server's address, and recordings or cases whose failures to cure"))),
  command: afterDashes("The command line that starts your server. It is read, and never run with your model"),
  ...underHeading("Engines to try. The first is yours, unless your command line follows --:", {
    ...engineOptions(
      ({ traits, replay }) =>
        `Try ${traits.title}, given as ${replay.takes}. LABEL=${replay.placeholder} names it`,
    ),
    template: reworded(
      TARGET_OPTIONS.template,
      "Your template: a file, GGUF, recording, URL or Hugging Face id",
    ),
    modelFile: reworded(TARGET_OPTIONS.modelFile, "Your GGUF file, of which only the header is read"),
    fetchTemplate: toggle(
      "Let a template that you have not named be downloaded, such as the publisher's current one",
    ),
    templates: TARGET_OPTIONS.templates,
    jobs: TARGET_OPTIONS.jobs,
  }),
  server: reworded(
    TARGET_OPTIONS.server,
    "The address of your running server. Default: look for it. Key: env CONFORM_API_KEY",
  ),
  model: reworded(TARGET_OPTIONS.model, "The model to check, where the server has several"),
  searchPort: list(
    wholeNumber(1, 65_535, "A port of this machine on which to look for a server. Default: the usual ones"),
  ),
  addressOnly: toggle("Ask the running server and its model, even if its program is on this machine"),
  repeat: TARGET_OPTIONS.repeat,
  concurrency: TARGET_OPTIONS.concurrency,
  client: reworded(
    CLIENT_OPTIONS.client,
    `${CLIENTS.join(", ")}, or a recording of another agent. Default: the first four, or the installed ones if you name no server`,
  ),
  listen: toggle("Print an address, wait for any agent's first requests there, and check that agent"),
  port: reworded(portOption, `The port for --listen. 0 takes any. Default: ${RECORDER_PORT}`),
  onListening: callback<[address: string]>("Gets the address at which the agent is awaited"),
  out: named("a path", `The folder for the files of fixes. Default: ${DEFAULT_FIX_FOLDER}`),
  html: file("Where to write the page with the verdicts and fixes"),
  json: file("Also write the verdicts and fixes as JSON"),
  junit: GATE_OPTIONS.junit,
  markdown: GATE_OPTIONS.markdown,
  baseline: GATE_OPTIONS.baseline,
  updateBaseline: GATE_OPTIONS.updateBaseline,
  redact: redactOption,
  ...COMMON_OPTIONS,
  ...RULE_OPTIONS,
  timeout: reworded(
    TARGET_OPTIONS.timeout,
    "Seconds after which a server counts as hung (puppet: 60, live: 600)",
  ),
  serverArgs: libraryOnly(
    reworded(TARGET_OPTIONS.serverArgs, "In place of a command: only the server's flags"),
  ),
  onProgress: TARGET_OPTIONS.onProgress,
  onStep: callback<[text: string, kind?: "trial"]>(
    "Gets a line on each thing that is being checked, and on each change that is tried",
  ),
  onTrial: callback("Is called after each request has been tried"),
  confirm: question<[question: string], boolean>("Asks the user for a yes. Without it, the answer is no"),
  choose: question<[question: string, choices: string[]], number | undefined>(
    "Asks the user to choose, and gives the index. Without it, an error lists the commands",
  ),
};

export type DoctorOptions = Given<typeof DOCTOR_OPTIONS>;
