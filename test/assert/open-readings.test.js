// Where the reference parser had to guess, a server that reads the output otherwise is not to blame.
import { expect, it } from "vitest";
import { call, TRAIN, toolsNamed } from "../corpus/tools.js";
import { WRITERS, write } from "../corpus/writers.js";
import { replyCalling, verdict } from "./verdict.js";

const blamesServer = (reply, fields) =>
  verdict(reply, { ...fields, all: true }).some((word) => word.includes(":server"));

it("leaves a value that ran on over the next parameter to the model", () => {
  const file = call("write_file", { path: "a", text: "b" });
  const sound = write(WRITERS["qwen3-coder"], { calls: [file] }).output;
  const reply = replyCalling(call(file.name, { path: "a\n<parameter=text>\nb" }));
  const request = { tools: toolsNamed([file.name]) };
  expect(blamesServer({ raw: sound.replace("</parameter>\n", ""), ...reply }, { request })).toBe(false);
  expect(blamesServer({ raw: sound, ...reply }, { request })).toBe(true);
});

it("does not blame a server that passes on a doubled closing marker", () => {
  const sound = write(WRITERS.gemma4, { calls: [TRAIN] }).output;
  const reply = { ...replyCalling(TRAIN), content: "<tool_call|>" };
  expect(blamesServer({ raw: `${sound}<tool_call|>`, ...reply })).toBe(false);
  expect(blamesServer({ raw: sound, ...reply })).toBe(true);
});

it("does not blame a server that knows only a format's usual think tags", () => {
  const calls = write(WRITERS.mistral, { calls: [TRAIN] }).output;
  const keeping = (content) => ({ raw: content + calls, ...replyCalling(TRAIN), content });
  expect(blamesServer(keeping("<think>Hm.</think>"))).toBe(false);
  expect(blamesServer(keeping("[THINK]Hm.[/THINK]"))).toBe(true);
});
