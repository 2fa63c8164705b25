// The changes of llama-server's flags that may meet a need.
import { asObject, stringifyJson, tryParseJson } from "../../../util/json.js";
import type { Settings, SettingsChange, SetUpNeed } from "../../set-up.js";
import { llamaFlags } from "../flags.js";
import type { Binary } from "../puppet/binary.js";
import { llamaCppTraits } from "../traits.js";
import { withVariables } from "./settings.js";

/** Each changes how calls are read or written, and is often copied from advice for another model. */
const DOUBTFUL_FLAGS = ["--skip-chat-parsing", "--special", "--reasoning-format"];
const TEMPLATE_FLAGS = ["--chat-template", "--chat-template-file"];
/** The switches with which templates keep the thinking of earlier turns. */
const KEEP_THINKING = { preserve_thinking: true, clear_thinking: false, truncate_history_thinking: false };

/** Only a whole command shows that an older build runs without the flag. */
export const lacksJinjaFlag = (settings: Settings, binary: Binary): boolean =>
  settings.front !== undefined &&
  !binary.hasJinjaByDefault &&
  !llamaFlags.has(withVariables(settings), "--jinja");

function* undoUnusual(settings: Settings, binary: Binary): Generator<SettingsChange> {
  const isUsed = (flag: string): boolean => llamaFlags.has(withVariables(settings), flag);
  if (isUsed("--no-jinja") || lacksJinjaFlag(settings, binary))
    yield { step: "Start the server with --jinja.", add: ["--jinja"], drop: ["--no-jinja"] };
  const own = settings.model?.template;
  for (const flag of TEMPLATE_FLAGS.filter(isUsed))
    if (own)
      yield {
        step: `Leave out ${flag}, so that the model's own template is used.`,
        drop: [flag],
        template: { text: own },
      };
  for (const flag of DOUBTFUL_FLAGS.filter(isUsed)) yield { step: `Leave out ${flag}.`, drop: [flag] };
}

function* keepThinking(settings: Settings, binary: Binary): Generator<SettingsChange> {
  if (binary.hasFlag("--reasoning-preserve"))
    yield {
      step: "Keep the thinking of earlier turns, with --reasoning-preserve.",
      add: ["--reasoning-preserve"],
      drop: ["--no-reasoning-preserve"],
    };
  const given = llamaFlags.value(withVariables(settings), "--chat-template-kwargs");
  const own = asObject(tryParseJson(given ?? "{}"));
  for (const [name, value] of Object.entries(KEEP_THINKING))
    if (settings.template?.includes(name))
      yield {
        step: `Keep the thinking of earlier turns, with the template's switch ${name}.`,
        add: ["--chat-template-kwargs", stringifyJson({ ...own, [name]: value })],
      };
}

export function listChanges(need: SetUpNeed, settings: Settings, binary: Binary): SettingsChange[] {
  if (need === "usual-settings") return [...undoUnusual(settings, binary)];
  if (need === "keep-earlier-thinking") return [...keepThinking(settings, binary)];
  const add = llamaCppTraits.advice[need]?.args;
  // The usual settings have enabled tools, if anything can.
  return add && need !== "enable-tools" ? [{ step: `Start the server with ${add.join(" ")}.`, add }] : [];
}
