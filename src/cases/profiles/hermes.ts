import { chatStep } from "./chat-step.js";
import type { Profile } from "./profile.js";
import { instructions, prose } from "./prose.js";
import { define, FLAG, listOf, object, oneOf, POSITIVE, TEXT, type ToolSpec } from "./tools.js";

const OFF = { ...FLAG, default: false };
const MODEL = object({ provider: TEXT, "model!": TEXT });
const SUBTASKS = listOf(object({ "goal!": TEXT, role: oneOf("leaf", "orchestrator") }));
const CHANGES = listOf(object({ "action!": oneOf("add", "replace", "remove"), content: TEXT }));
const STATUS = oneOf("pending", "in_progress", "completed", "cancelled");
const TODOS = listOf(object({ "id!": TEXT, "content!": TEXT, "status!": STATUS }));
const MODE = { ...oneOf("replace", "patch"), default: "replace" };
const LIMIT = { type: "integer", default: 500, maximum: 2000 };

const TOOLS: ToolSpec[] = [
  ["browser_back", "Goes back a page.", 190, {}],
  ["browser_click", "Clicks on a page.", 420, { "ref!": TEXT }],
  ["browser_console", "Gives a page's log.", 950, { clear: OFF, expression: TEXT }],
  ["browser_get_images", "Lists a page's pictures.", 270, {}],
  ["browser_navigate", "Opens a page.", 800, { "url!": TEXT }],
  ["browser_press", "Presses a key.", 350, { "key!": TEXT }],
  ["browser_scroll", "Scrolls a page.", 360, { "direction!": oneOf("up", "down") }],
  ["browser_snapshot", "Gives a page as text.", 910, { full: OFF }],
  ["browser_type", "Fills in a field.", 450, { "ref!": TEXT, "text!": TEXT }],
  ["browser_vision", "Looks at a page.", 1140, { "question!": TEXT, annotate: OFF }],
  ["clarify", "Asks the user.", 1880, { "question!": TEXT, choices: { ...listOf(TEXT), maxItems: 4 } }],
  ["cronjob", "Plans work for later.", 7770, { "action!": TEXT, name: TEXT, model: MODEL }],
  ["delegate_task", "Hands work to other agents.", 5880, { goal: TEXT, tasks: SUBTASKS }],
  ["execute_code", "Runs a script.", 2350, { "code!": TEXT }],
  ["memory", "Keeps a fact.", 2730, { "target!": oneOf("memory", "user"), operations: CHANGES }],
  [
    "patch",
    "Replaces text in a file.",
    1840,
    { "mode!": MODE, path: TEXT, old_string: TEXT, new_string: TEXT, replace_all: OFF, patch: TEXT },
  ],
  ["process", "Tends a running command.", 1180, { "action!": oneOf("list", "poll", "log"), limit: POSITIVE }],
  ["read_file", "Gives the content of a file.", 1000, { "path!": TEXT, offset: POSITIVE, limit: LIMIT }],
  ["search_files", "Finds files and text.", 1680, { "pattern!": TEXT, path: { ...TEXT, default: "." } }],
  ["session_search", "Finds earlier talks.", 5760, { query: TEXT, sort: oneOf("newest", "oldest") }],
  ["skill_manage", "Stores instructions.", 4000, { "action!": oneOf("create", "edit"), "name!": TEXT }],
  ["skill_view", "Loads stored instructions.", 880, { "name!": TEXT, file_path: TEXT }],
  ["skills_list", "Lists stored instructions.", 260, { category: TEXT }],
  ["terminal", "Runs a shell command.", 5480, { "command!": TEXT, background: OFF, timeout: POSITIVE }],
  ["todo", "Saves a list of things to do.", 1290, { todos: TODOS, merge: OFF }],
  ["vision_analyze", "Describes a picture.", 870, { "image_url!": TEXT, "question!": TEXT }],
  ["write_file", "Saves a whole file.", 1080, { "path!": TEXT, "content!": TEXT }],
];

const withSystem = (system: string, task: string) => [
  { role: "system", content: system },
  { role: "user", content: task },
];

export const hermes: Profile = {
  client: "hermes",
  title: "Hermes Agent",
  version: "0.19.0",
  api: "chat",
  leastContext: 64_000,
  fields: {
    max_tokens: 65_536,
    stream_options: { include_usage: true },
    tools: TOOLS.map((tool) => ({ type: "function", function: define(tool) })),
  },
  read: (path) => ({ name: "read_file", arguments: { path } }),
  edit: (path, old_string, new_string) => ({
    name: "patch",
    arguments: { mode: "replace", path, old_string, new_string },
  }),
  opening: (task) => withSystem(instructions(6760), task),
  step: (step) =>
    chatStep(step, "", ({ name, result }) => ({ name, content: JSON.stringify({ content: result }) })),
  leavesOut: ["thinking-sent-back", "image-in-result"],
  titleRequest: (task) => ({
    temperature: 0.3,
    messages: withSystem(prose("titles", "You name conversations, in a few words.", 310), task),
  }),
};
