import { chatStep } from "./chat-step.js";
import type { Profile } from "./profile.js";
import { instructions, prose, surroundings } from "./prose.js";
import { CLOSED, define, FILLED, FLAG, listOf, oneOf, POSITIVE, TEXT, type ToolSpec } from "./tools.js";

const TURNS = { oneOf: [oneOf("all"), { ...TEXT, pattern: "^[1-9][0-9]*$" }] };
const LINE = { type: ["integer", "null"] };

const TOOLS: ToolSpec[] = [
  [
    "agent",
    "Hands work to another agent.",
    14_280,
    {
      "description!": TEXT,
      "prompt!": TEXT,
      fork_turns: TURNS,
      fork_tools: listOf(FILLED),
      fork_profile: { ...TEXT, minLength: 2, maxLength: 50 },
      run_in_background: { ...FLAG, default: true },
    },
  ],
  [
    "edit",
    "Replaces text in a file.",
    2440,
    { "file_path!": TEXT, "old_string!": TEXT, "new_string!": TEXT, replace_all: FLAG },
  ],
  ["glob", "Finds files by name.", 1050, { "pattern!": TEXT, path: TEXT }],
  ["grep_search", "Finds text in files.", 1070, { "pattern!": TEXT, glob: TEXT, limit: POSITIVE }],
  [
    "notebook_edit",
    "Changes a cell.",
    1120,
    { "notebook_path!": TEXT, cell_type: oneOf("code", "markdown") },
  ],
  [
    "read_file",
    "Gives the content of a file.",
    2710,
    { "file_path!": TEXT, offset: LINE, limit: LINE, pages: { type: ["string", "null"] } },
  ],
  [
    "run_shell_command",
    "Runs a shell command.",
    6110,
    { "command!": TEXT, is_background: FLAG, timeout: { ...POSITIVE, maximum: 600_000 }, description: TEXT },
  ],
  ["skill", "Loads stored instructions.", 2220, { "skill!": TEXT, args: TEXT }],
  ["tool_search", "Finds further tools.", 1520, { "query!": FILLED, max_results: POSITIVE }],
  ["update_goal", "Closes the goal.", 1950, { "status!": oneOf("complete", "blocked"), "reason!": FILLED }],
  ["write_file", "Saves a whole file.", 1760, { "file_path!": TEXT, "content!": TEXT }],
];

const withoutSchema = (name: string, purpose: string, size: number) => ({
  name,
  description: prose(name, purpose, size),
});

const DEFINITIONS = [
  ...TOOLS.map((tool) => define(tool)),
  define(
    ["tool_call", "Calls a further tool.", 580, { "name!": FILLED, "arguments!": { type: "object" } }],
    CLOSED,
  ),
  withoutSchema("get_goal", "Gives the goal.", 370),
  withoutSchema("list_agents", "Lists the other agents.", 1020),
].sort((one, other) => one.name.localeCompare(other.name));

const asParts = (...texts: string[]) => texts.map((text) => ({ type: "text", text }));
const REMINDERS = [
  prose("skills", "There are stored instructions.", 6100),
  surroundings(400),
  prose("further tools", "There are more tools than these.", 2630),
  prose("the date", "It is a weekday.", 230),
];

export const qwenCode: Profile = {
  client: "qwen-code",
  title: "Qwen Code",
  version: "0.24.4",
  api: "chat",
  fields: {
    max_tokens: 32_000,
    stream_options: { include_usage: true },
    tools: DEFINITIONS.map((tool) => ({ type: "function", function: tool })),
  },
  read: (file_path) => ({ name: "read_file", arguments: { file_path } }),
  edit: (file_path, old_string, new_string) => ({
    name: "edit",
    arguments: { file_path, old_string, new_string },
  }),
  opening: (task) => [
    { role: "system", content: instructions(26_960) },
    { role: "user", content: asParts(...REMINDERS, task) },
  ],
  step: (step) =>
    chatStep(step, step.reasoning ? "" : null, ({ result }) => ({
      content: step.image ? result : asParts(result),
    })),
};
