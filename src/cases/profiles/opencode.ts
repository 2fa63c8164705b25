import { chatStep } from "./chat-step.js";
import type { Profile } from "./profile.js";
import { instructions, prose } from "./prose.js";
import {
  DRAFT_2020,
  define,
  FLAG,
  INTEGER,
  listOf,
  NUMBER,
  object,
  oneOf,
  TEXT,
  type ToolSpec,
} from "./tools.js";

const COUNT = { ...INTEGER, minimum: 0 };
const PAGE_FORMAT = { ...oneOf("text", "markdown", "html"), default: "markdown" };
const TODO = object({ "content!": TEXT, "status!": TEXT, "priority!": TEXT });

const TOOLS: ToolSpec[] = [
  [
    "bash",
    "Runs a shell command.",
    5230,
    { "command!": TEXT, timeout: { ...INTEGER, exclusiveMinimum: 0 }, workdir: TEXT },
  ],
  [
    "edit",
    "Replaces text in a file.",
    1950,
    { "filePath!": TEXT, "oldString!": TEXT, "newString!": TEXT, replaceAll: FLAG },
  ],
  ["glob", "Finds files by name.", 1100, { "pattern!": TEXT, path: TEXT }],
  ["grep", "Finds text in files.", 1170, { "pattern!": TEXT, path: TEXT, include: TEXT }],
  ["read", "Gives the content of a file.", 1730, { "filePath!": TEXT, offset: COUNT, limit: COUNT }],
  ["skill", "Loads stored instructions.", 670, { "name!": TEXT }],
  [
    "task",
    "Hands work to another agent.",
    3840,
    { "description!": TEXT, "prompt!": TEXT, "subagent_type!": TEXT, task_id: TEXT, command: TEXT },
  ],
  ["todowrite", "Saves a list of things to do.", 2640, { "todos!": listOf(TODO) }],
  ["webfetch", "Downloads a page.", 1280, { "url!": TEXT, format: PAGE_FORMAT, timeout: NUMBER }],
  ["write", "Saves a whole file.", 1020, { "content!": TEXT, "filePath!": TEXT }],
];

const SETTINGS = { max_tokens: 32_000, stream_options: { include_usage: true } };

const system = { role: "system", content: instructions(9540) };
const user = (content: string) => ({ role: "user", content });

export const opencode: Profile = {
  client: "opencode",
  title: "opencode",
  version: "1.19.5",
  api: "chat",
  fields: {
    ...SETTINGS,
    tools: TOOLS.map((tool) => ({ type: "function", function: define(tool, DRAFT_2020) })),
    tool_choice: "auto",
  },
  read: (filePath) => ({ name: "read", arguments: { filePath } }),
  edit: (filePath, oldString, newString) => ({ name: "edit", arguments: { filePath, oldString, newString } }),
  opening: (task) => [system, user(task)],
  step: (step) => chatStep(step, ""),
  compacted: (task, summary) => [
    system,
    user("Sum up the work until now."),
    { role: "assistant", content: summary },
    user(task),
  ],
  titleRequest: (task) => ({
    ...SETTINGS,
    messages: [
      { role: "system", content: prose("titles", "You name conversations, in a few words.", 2100) },
      user("Name the conversation that begins as follows."),
      user(task),
    ],
  }),
};
