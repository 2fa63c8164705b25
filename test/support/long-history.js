import { NOTE_REQUEST, noteCall } from "./traffic.js";

function turn(number) {
  const id = `call${number}`;
  const call = { name: "post_note", arguments: JSON.stringify({ text: `Note ${number} about the work` }) };
  const lines = Array.from({ length: 5 }, (_, line) => `Line ${line} of result ${number} is fine.`);
  return [
    { role: "assistant", content: "", tool_calls: [{ id, type: "function", function: call }] },
    { role: "tool", tool_call_id: id, content: lines.join("\n") },
  ];
}

/** A case whose call comes after this many earlier calls and their results. */
export function longHistory(turns, text = "Done") {
  const history = Array.from({ length: turns }, (_, number) => turn(number)).flat();
  return {
    version: 1,
    format: "qwen3-coder",
    request: { ...NOTE_REQUEST, messages: [...NOTE_REQUEST.messages, ...history] },
    output: noteCall(text),
    expect: { tool_calls: [{ name: "post_note", arguments: { text } }] },
  };
}
