import { chatStep } from "./chat-step.js";
import type { Profile } from "./profile.js";
import { instructions } from "./prose.js";
import { define, listOf, NUMBER, object, TEXT } from "./tools.js";

const replacement = object({ "oldText!": TEXT, "newText!": TEXT });

const TOOLS = [
  define(["read", "Gives the content of a file.", 650, { "path!": TEXT, offset: NUMBER, limit: NUMBER }]),
  define(["bash", "Runs a shell command.", 510, { "command!": TEXT, timeout: NUMBER }]),
  define(["edit", "Replaces text in a file.", 1150, { "path!": TEXT, "edits!": listOf(replacement) }]),
  define(["write", "Saves a whole file.", 400, { "path!": TEXT, "content!": TEXT }]),
];

const system = { role: "system", content: instructions(2350) };
const user = (text: string) => ({ role: "user", content: [{ type: "text", text }] });

export const pi: Profile = {
  client: "pi",
  title: "pi",
  version: "1.11.0",
  api: "chat",
  fields: {
    stream_options: { include_usage: true },
    store: false,
    max_completion_tokens: 16_384,
    tools: TOOLS.map((tool) => ({ type: "function", function: tool })),
  },
  read: (path) => ({ name: "read", arguments: { path } }),
  edit: (path, oldText, newText) => ({ name: "edit", arguments: { path, edits: [{ oldText, newText }] } }),
  opening: (task) => [system, user(task)],
  step: (step) => chatStep(step, null),
  compacted: (task, summary) => [system, user(summary), user(task)],
};
