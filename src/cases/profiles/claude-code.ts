import type { Json, JsonObject } from "../../util/json.js";
import type { Profile, Step } from "./profile.js";
import { instructions, prose, surroundings } from "./prose.js";
import {
  CLOSED,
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
  upTo,
} from "./tools.js";

const EFFORT = oneOf("low", "medium", "high", "xhigh", "max");
const OFFSET = { ...INTEGER, minimum: 0 };
const LIMIT = { type: "integer", exclusiveMinimum: 0, maximum: Number.MAX_SAFE_INTEGER };
const RUN_ID = { ...TEXT, pattern: "^wf_[a-z0-9-]{6,}$" };
const FINDING = object(
  {
    "file!": TEXT,
    line: INTEGER,
    "summary!": TEXT,
    short_summary: upTo(60),
    category: upTo(40),
    severity: oneOf("major", "minor"),
  },
  CLOSED,
);

const TOOLS: ToolSpec[] = [
  [
    "Agent",
    "Hands work to another agent.",
    5360,
    { "description!": TEXT, "prompt!": TEXT, subagent_type: TEXT, effort: EFFORT, run_in_background: FLAG },
  ],
  [
    "Bash",
    "Runs a shell command.",
    3980,
    { "command!": TEXT, timeout: NUMBER, description: TEXT, run_in_background: FLAG },
  ],
  [
    "Edit",
    "Replaces text in a file.",
    960,
    {
      "file_path!": TEXT,
      "old_string!": TEXT,
      "new_string!": TEXT,
      replace_all: { ...FLAG, default: false },
    },
  ],
  ["ListAgents", "Names the other agents.", 1970, { channel: upTo(256), q: upTo(256), cursor: upTo(256) }],
  [
    "Read",
    "Gives the content of a file.",
    2030,
    { "file_path!": TEXT, offset: OFFSET, limit: LIMIT, pages: TEXT },
  ],
  [
    "ReportFindings",
    "Hands in a review.",
    2510,
    { level: EFFORT, "findings!": { ...listOf(FINDING), maxItems: 32 } },
  ],
  ["ScheduleWakeup", "Sets a timer.", 4650, { delaySeconds: NUMBER, reason: TEXT, prompt: TEXT, stop: FLAG }],
  ["Skill", "Loads stored instructions.", 1800, { "skill!": TEXT, args: TEXT }],
  ["ToolSearch", "Finds further tools.", 1400, { "query!": TEXT, max_results: { ...NUMBER, default: 5 } }],
  // One property has no type at all.
  [
    "Workflow",
    "Runs a script of several steps.",
    5720,
    { script: upTo(524_288), name: TEXT, description: TEXT, title: TEXT, args: {}, resumeFromRunId: RUN_ID },
  ],
  ["Write", "Saves a whole file.", 640, { "file_path!": TEXT, "content!": TEXT }],
];

const PLACEHOLDER = {
  name: "DeferredToolPlaceholder",
  description: "Stands for the tools that are not loaded yet.",
  input_schema: object({}),
  defer_loading: true,
};

const CACHED = { cache_control: { type: "ephemeral" } };

const text = (said: string): JsonObject => ({ type: "text", text: said });

function toTool(spec: ToolSpec): JsonObject {
  const { parameters, ...tool } = define(spec, { ...DRAFT_2020, ...CLOSED });
  return { ...tool, input_schema: parameters };
}

/** The system message comes after the user's, which many templates refuse or drop. */
const opening = (task: string): Json[] => [
  {
    role: "user",
    content: [text(prose("commits", "Commit nothing unless you are asked to.", 580)), text(task)],
  },
  { role: "system", content: surroundings(9350) },
];

function step({ reasoning, calls, image }: Step): Json[] {
  const thinking = reasoning ? [{ type: "thinking", thinking: reasoning, signature: "" }] : [];
  const uses = calls.map(({ id, name, arguments: input }) => ({ type: "tool_use", id, name, input }));
  const picture = image && [
    { type: "image", source: { type: "base64", media_type: "image/png", data: image } },
  ];
  const results = calls.map(({ id, result }) => ({
    type: "tool_result",
    tool_use_id: id,
    content: picture || result,
  }));
  return [
    { role: "assistant", content: [...thinking, ...uses] },
    { role: "user", content: results },
  ];
}

export const claudeCode: Profile = {
  client: "claude-code",
  title: "Claude Code",
  version: "2.1.358",
  api: "messages",
  fields: {
    system: [
      text("x-anthropic-billing-header: cc_version=2.1.358.000; cc_entrypoint=sdk-cli;"),
      { ...text("You are an agent that works in a terminal."), ...CACHED },
      { ...text(instructions(6780)), ...CACHED },
    ],
    tools: [...TOOLS.map(toTool), PLACEHOLDER],
    metadata: { user_id: "profile" },
    max_tokens: 32_000,
    thinking: { type: "adaptive", display: "omitted" },
    context_management: { edits: [{ type: "clear_thinking_20251015", keep: "all" }] },
    output_config: { effort: "high" },
  },
  read: (file_path) => ({ name: "Read", arguments: { file_path } }),
  edit: (file_path, old_string, new_string) => ({
    name: "Edit",
    arguments: { file_path, old_string, new_string },
  }),
  opening,
  step,
  compacted: (task, summary) => [
    { role: "user", content: summary },
    { role: "assistant", content: [text("That part is finished.")] },
    ...opening(task),
  ],
};
