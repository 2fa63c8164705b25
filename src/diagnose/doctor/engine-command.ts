// The command line that starts Ollama, vLLM or SGLang with a fix.
import { editFlags } from "../../engines/llama-cpp/server-command.js";
import { isModelId } from "../../templates/hub.js";
import type { DoctorOptions } from "./options.js";
import type { TestedSetUp } from "./search.js";
import type { UserSetUp } from "./user-set-up.js";

export const UNNAMED_MODEL = "MODEL";

/** `savedTemplate` is the file of a template that the fix has changed. */
export function buildEngineCommand(
  { setUp: { server, args }, tested }: TestedSetUp,
  savedTemplate: string | undefined,
  { user, options: { template: source = "" } }: { user: UserSetUp; options: DoctorOptions },
): string[] {
  const { kind, location } = server;
  if (kind === "ollama") return [location, "serve"];
  const isFile = source.toLowerCase().endsWith(".jinja");
  const served = user.servers[0].kind === "vllm" ? user.program?.[2] : undefined;
  const model = served ?? (!isFile && isModelId(source) ? source : UNNAMED_MODEL);
  const template = savedTemplate ?? (isFile ? source : undefined);
  const parsers = tested.find(({ serverArgs }) => serverArgs?.length)?.serverArgs ?? [];
  const added = [...parsers, ...(template === undefined ? [] : ["--chat-template", template])];
  if (kind === "sglang")
    return [location, "-m", "sglang.launch_server", "--model-path", model, ...editFlags(args, [], added)];
  return [location, "serve", model, ...editFlags(args, [], ["--enable-auto-tool-choice", ...added])];
}

export function listEngineCaveats(
  { setUp: { server, repair } }: TestedSetUp,
  { user }: { user: UserSetUp },
): string[] {
  const isSwitch = server.kind !== user.servers[0].kind;
  const caveats = {
    "It needs the model in a form that this engine loads.": isSwitch,
    "Only SGLang's parsers were tried, and not its prompt.": server.kind === "sglang",
    "Stop the Ollama that is running first, or put these settings into its service.":
      server.kind === "ollama",
    "A model without a built-in parser shows the raw output, which a repair needs, only on the chat routes.":
      server.kind === "ollama" && repair,
  };
  return Object.entries(caveats).flatMap(([text, applies]) => (applies ? text : []));
}
