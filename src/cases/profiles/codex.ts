import { type Json, type JsonObject, stringifyJson } from "../../util/json.js";
import { imageUrl, type Profile, type Step } from "./profile.js";
import { instructions, prose, surroundings } from "./prose.js";
import { CLOSED, define, FLAG, listOf, NUMBER, object, oneOf, TEXT, type ToolSpec } from "./tools.js";

const OPTION = object({ "description!": TEXT, "label!": TEXT }, CLOSED);
const QUESTION = object(
  { "header!": TEXT, "id!": TEXT, "options!": listOf(OPTION), "question!": TEXT },
  CLOSED,
);
const ITEMS = listOf(object({ name: TEXT, path: TEXT, text: TEXT, type: TEXT }, CLOSED));

const tool = (...spec: ToolSpec): JsonObject => ({
  type: "function",
  ...define(spec, CLOSED),
  strict: false,
});

const namespace = (name: string, description: string, tools: JsonObject[]): JsonObject => ({
  type: "namespace",
  name,
  description,
  tools,
});

const TOOLS = [
  tool("exec_command", "Runs a shell command, such as cat to read a file.", 1530, {
    "cmd!": TEXT,
    justification: TEXT,
    login: FLAG,
    max_output_tokens: NUMBER,
    prefix_rule: listOf(TEXT),
    sandbox_permissions: oneOf("use_default", "require_escalated"),
    workdir: TEXT,
    yield_time_ms: NUMBER,
  }),
  tool("write_stdin", "Types into a running command.", 790, { chars: TEXT, "session_id!": NUMBER }),
  namespace("message_user", "Talking to the user.", [
    tool("request_user_input", "Asks the user to choose.", 1350, { "questions!": listOf(QUESTION) }),
  ]),
  tool("view_image", "Shows you a picture.", 370, { "path!": TEXT }),
  tool("list_agent_models", "Names the models that other agents can use.", 300, {}),
  namespace("multi_agent_v1", "Working with other agents.", [
    tool("close_agent", "Ends an agent.", 550, { "target!": TEXT }),
    tool("resume_agent", "Wakes an agent.", 320, { "id!": TEXT }),
    tool("send_input", "Writes to an agent.", 1600, { items: ITEMS, message: TEXT, "target!": TEXT }),
    tool("spawn_agent", "Starts an agent.", 5620, { fork_context: FLAG, items: ITEMS, message: TEXT }),
    tool("wait_agent", "Waits for agents.", 740, { "targets!": listOf(TEXT), timeout_ms: NUMBER }),
  ]),
  namespace("goals", "Keeping track of a goal.", [
    tool("create_goal", "Sets a goal.", 760, { "objective!": TEXT, token_budget: { type: "integer" } }),
    tool("get_goal", "Gives the goal.", 280, {}),
    tool("update_goal", "Says how the goal stands.", 2180, {
      "status!": oneOf("complete", "blocked", "paused"),
    }),
  ]),
  { type: "web_search", external_web_access: false },
];

const message = (id: string, role: string, ...texts: string[]): JsonObject => ({
  type: "message",
  id: `msg_${id}`,
  role,
  content: texts.map((text) => ({ type: "input_text", text })),
});

/** Two developer messages and two user messages in a row, which some templates refuse. */
const opening = (task: string): Json[] => [
  message("instructions", "developer", instructions(16_980)),
  message(
    "settings",
    "developer",
    prose("skills", "No skills are installed.", 600),
    prose("permissions", "You may read any file, and write those of the project.", 4040),
  ),
  message("surroundings", "user", surroundings(890)),
  message("task", "user", task),
];

function step({ reasoning, calls, image }: Step): Json[] {
  const thought = {
    type: "reasoning",
    id: `rs_${calls[0]?.id}`,
    summary: [],
    content: [{ type: "reasoning_text", text: reasoning }],
    encrypted_content: "",
  };
  const picture = image && [{ type: "input_image", image_url: imageUrl(image), detail: "high" }];
  return [
    ...(reasoning ? [thought] : []),
    ...calls.map(({ id, name, arguments: values }) => ({
      type: "function_call",
      status: "completed",
      id: `fc_${id}`,
      name,
      arguments: stringifyJson(values),
      call_id: id,
    })),
    ...calls.map(({ id, result }) => ({
      type: "function_call_output",
      id: `fco_${id}`,
      call_id: id,
      output: picture || result,
    })),
  ];
}

export const codex: Profile = {
  client: "codex",
  title: "Codex",
  version: "0.177.3",
  api: "responses",
  fields: {
    tools: TOOLS,
    tool_choice: "auto",
    parallel_tool_calls: true,
    reasoning: { summary: "auto" },
    store: false,
    include: ["reasoning.encrypted_content"],
    prompt_cache_key: "profile",
    client_metadata: { session_id: "profile" },
  },
  read: (path) => ({ name: "exec_command", arguments: { cmd: `cat ${path}` } }),
  edit: (path, before, after) => ({
    name: "exec_command",
    arguments: {
      cmd: `apply_patch <<'END'\n*** Begin Patch\n*** Update File: ${path}\n@@\n-${before}\n+${after}\n*** End Patch\nEND`,
    },
  }),
  view: (path) => ({ name: "view_image", arguments: { path } }),
  opening,
  step,
  compacted: (task, summary) => [...opening(task), message("summary", "user", summary)],
};
