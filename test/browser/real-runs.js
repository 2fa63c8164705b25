// Runs on real llama-server builds, whose reports the browser tests look into.

import { toolsNamed } from "../corpus/tools.js";
import { noteCase } from "../support/cases.js";
import { conform, scratch, startRecorder } from "../support/cli.js";
import { build } from "../support/needs.js";
import { scriptedModel, TEST_TEMPLATE } from "../support/scripted-model.js";
import { chat, NOTE_REQUEST, noteCall } from "../support/traffic.js";

export const BUILDS = [build(8224), build(9222)];

/**
 * The newer build loses a space of `indented` and of `nested`, and the grammar of both refuses `stray`.
 * The baseline has `nested` as failing in both columns.
 */
export async function runOnBuilds() {
  const cwd = scratch({
    "template.jinja": TEST_TEMPLATE,
    "cases/fine.json": noteCase("a｜b ▁c", { tags: ["look-alike"] }),
    "cases/indented.json": noteCase("    indented"),
    "cases/nested.json": noteCase("  nested"),
    "cases/stray.json": noteCase("x", { output: noteCall("x").replace("post_note", "other") }),
  });
  const [older, newer] = BUILDS.map(({ path }) => path);
  const run = (old, ...args) =>
    conform(
      [
        "--template",
        "template.jinja",
        "--llama-server",
        `old=${old}`,
        "--llama-server",
        `new=${newer}`,
        "--baseline",
        "baseline.yaml",
        ...args,
      ],
      { cwd },
    );
  await run(newer, "--grep", "nested", "--update-baseline");
  await run(older);
  return cwd;
}

/** It opens a think block, and forgets one tool. */
const FORGETFUL_TEMPLATE = TEST_TEMPLATE.replace(
  "{%- for tool in tools -%}",
  "{%- for tool in tools if tool.function.name != 'list_alarms' -%}",
)
  .replace(
    "+ (message.content or '')",
    "+ ('<think>\\n' + (message.reasoning_content or '') + '\\n</think>\\n' if message.role == 'assistant' else '') + (message.content or '')",
  )
  .replace("assistant\\n' -}}{%- endif", "assistant\\n<think>\\n' -}}{%- endif");

/** A recorder in front of the newer build, and a way to have its model say something through it. */
export async function recordingSession(...flags) {
  const model = scriptedModel({ template: FORGETFUL_TEMPLATE });
  const recorder = await startRecorder([...flags, "--", ...model.command(BUILDS[1])]);
  let count = 0;
  async function say(request, output, stream = false) {
    const sent = await model.cue(recorder.url, request, output);
    const text = await (await chat(recorder.url, { ...sent, stream })).text();
    await recorder.waitFor(new RegExp(`^#${++count} `, "m"));
    return stream ? undefined : [...request.messages, JSON.parse(text).choices[0].message];
  }
  return { recorder, say };
}

/** Two sound turns, then a streamed call that stays in the unclosed thinking. Apart from these, a forgotten tool. */
export async function recordConversation() {
  const { recorder, say } = await recordingSession();
  const { tools } = NOTE_REQUEST;
  const answered = (messages, content) => [
    ...messages,
    { role: "tool", tool_call_id: messages.at(-1).tool_calls[0].id, content },
  ];
  let messages = [{ role: "user", content: "Post the shopping list, one item a note." }];
  messages = answered(
    await say({ messages, tools }, `Milk first.\n</think>\n${noteCall("milk")}`),
    "Posted as note 1",
  );
  messages = answered(
    await say({ messages, tools }, `Now bread.\n</think>\n${noteCall("bread")}`),
    "Posted as note 2",
  );
  await say({ messages, tools }, `Eggs are last.\n${noteCall("eggs")}`, true);
  await say(
    {
      messages: [{ role: "user", content: "Which alarms are set?" }],
      tools: toolsNamed(["post_note", "list_alarms"]),
    },
    "No tool fits.\n</think>\nI cannot see your alarms.",
  );
  await recorder.stop();
  await conform(["recordings"], { cwd: recorder.cwd });
  return recorder.cwd;
}
