import type { JsonObject } from "../../util/json.js";
import { chatStep } from "./chat-step.js";
import type { Profile } from "./profile.js";
import { instructions } from "./prose.js";
import {
  CLOSED,
  DRAFT_2020,
  define,
  FILLED,
  FLAG,
  INTEGER,
  listOf,
  object,
  oneOf,
  TEXT,
  type ToolSpec,
} from "./tools.js";

const orNull = (schema: JsonObject) => ({ anyOf: [schema, { type: "null" }] });
const LINE = orNull({ type: "integer", exclusiveMinimum: 0, maximum: Number.MAX_SAFE_INTEGER });
const FILES = listOf(object({ "path!": TEXT, start_line: LINE, end_line: LINE }, CLOSED));
const PAGES = listOf(object({ "url!": TEXT, "prompt!": { ...TEXT, minLength: 2 } }, CLOSED));
const CHECK = object(
  { "id!": FILLED, "steps!": { ...listOf(FILLED), minItems: 1 }, "expected!": FILLED },
  CLOSED,
);
const CHECKS = { ...listOf(CHECK), minItems: 1, maxItems: 24 };
const OPTIONS = { ...listOf(FILLED), minItems: 2, maxItems: 5 };
const SECTIONS = { ...listOf(TEXT), default: ["current_state"] };
const MESSAGE = { "subject!": FILLED, "body!": FILLED };

const TOOLS: ToolSpec[] = [
  ["read_files", "Gives the content of files.", 2160, { "files!": FILES }],
  ["search_codebase", "Finds text in files.", 700, { "queries!": listOf(TEXT) }],
  ["run_commands", "Runs shell commands.", 1410, { "commands!": { ...listOf(TEXT), minItems: 1 } }],
  ["fetch_web_content", "Downloads pages.", 820, { "requests!": PAGES }],
  [
    "editor",
    "Replaces text in a file.",
    2090,
    { "path!": FILLED, old_text: TEXT, "new_text!": TEXT, insert_line: orNull(INTEGER) },
  ],
  ["ask_question", "Asks the user.", 910, { "question!": FILLED, "options!": OPTIONS }],
  ["spawn_agent", "Hands work to another agent.", 470, { "systemPrompt!": TEXT, "task!": TEXT }],
  ["ux_verifier", "Tries out a user interface.", 1000, { "task!": FILLED, "checklist!": CHECKS }],
  ["team_spawn_teammate", "Starts a teammate.", 390, { "agentId!": FILLED, "rolePrompt!": FILLED }],
  ["team_shutdown_teammate", "Ends a teammate.", 340, { "agentId!": FILLED, reason: FILLED }],
  ["team_status", "Describes the team.", 190, {}],
  ["team_task", "Tends the team's tasks.", 1200, { "action!": oneOf("create", "list"), description: FILLED }],
  ["team_run_task", "Starts a run.", 860, { "agentId!": TEXT, "task!": FILLED, continueConversation: FLAG }],
  ["team_cancel_run", "Ends a run.", 320, { "runId!": FILLED, reason: FILLED }],
  ["team_list_runs", "Lists the runs.", 630, { status: oneOf("queued", "running"), agentId: FILLED }],
  ["team_await_runs", "Waits for runs.", 410, { runId: FILLED }],
  ["team_send_message", "Writes to a teammate.", 510, { "toAgentId!": FILLED, ...MESSAGE }],
  ["team_broadcast", "Writes to all teammates.", 410, MESSAGE],
  ["team_read_mailbox", "Gives the messages.", 250, { unreadOnly: FLAG }],
  ["team_mission_log", "Adds to the log.", 630, { "kind!": oneOf("progress", "done"), "summary!": FILLED }],
  ["team_cleanup", "Ends the team.", 180, {}],
  ["team_create_outcome", "Begins a report.", 500, { "title!": TEXT, "requiredSections!": SECTIONS }],
  [
    "team_attach_outcome_fragment",
    "Adds to a report.",
    470,
    { "outcomeId!": TEXT, "section!": TEXT, "content!": TEXT },
  ],
  [
    "team_review_outcome_fragment",
    "Judges a part of a report.",
    320,
    { "fragmentId!": TEXT, "approved!": FLAG },
  ],
  ["team_finalize_outcome", "Closes a report.", 230, { "outcomeId!": TEXT }],
  ["team_list_outcomes", "Lists the reports.", 140, {}],
];

const keywordsOf = ([name]: ToolSpec) => (name === "ask_question" ? { ...DRAFT_2020, ...CLOSED } : CLOSED);

export const cline: Profile = {
  client: "cline",
  title: "Cline",
  version: "3.0.76",
  api: "chat",
  fields: {
    stream_options: { include_usage: true },
    tools: TOOLS.map((tool) => ({ type: "function", function: define(tool, keywordsOf(tool)) })),
    tool_choice: "auto",
  },
  read: (path) => ({ name: "read_files", arguments: { files: [{ path }] } }),
  edit: (path, old_text, new_text) => ({ name: "editor", arguments: { path, old_text, new_text } }),
  opening: (task) => [
    { role: "system", content: instructions(4270) },
    { role: "user", content: task },
  ],
  step: (step) =>
    chatStep(step, null, ({ result }) => ({ content: JSON.stringify([{ result, success: true }]) })),
};
