// Faults that show with no raw output, each beside healthy replies that look much the same.
import { describe, expect, it } from "vitest";
import {
  answer,
  call,
  calling,
  judgeLast,
  lastBrief,
  result,
  system,
  tool,
  usage,
  user,
} from "./exchanges.js";

const said = (content, more) => lastBrief({ reply: answer(content), ...more });
const asked = (question) => ({ messages: [user(question)] });
const counted = (tokens) => ({ envelope: usage(100, tokens) });
const CUT = { finish: "length" };

describe("output-withheld", () => {
  it("fails a reply that is blank at the token limit", () => {
    expect(said("", { ...CUT, ...counted(4096) })).toEqual(["output-withheld:unknown"]);
    expect(judgeLast({ reply: answer(""), ...CUT, ...counted(4) }).status).toBe("skip");
  });

  it("finds a loss beside Chinese text", () => {
    expect(said("好的，文件在这里。", counted(90))).toEqual(["output-withheld:unknown?"]);
  });

  it.each([
    ["base64", "aGVsbG8gd29ybGQgdGhpcyBpcyBhIHRlc3Q".repeat(2), 60],
    ["digits", "1 2 3 4 5 6 7 8 9 ".repeat(5), 95],
    ["emoji", "🦩🪿🫎🪼🦭🦣🪲🦤🪱🫏", 45],
    ["Amharic", "ሰላም ለዓለም እንዴት ናችሁ ዛሬ", 55],
    ["a count of characters", "The recipes folder is the right place to start with this.", 58],
  ])("allows for %s", (_, content, tokens) => {
    expect(said(content, counted(tokens))).toEqual([]);
  });

  it("allows for reasoning that the request hides", () => {
    expect(said("Yes.", { ...counted(900), request: { include_reasoning: false } })).toEqual([]);
  });
});

describe("degenerate-output", () => {
  it.each([
    ["!".repeat(300), CUT, "degenerate-output:unknown"],
    [`The file has ${"the the ".repeat(60)}`, CUT, "degenerate-output:unknown"],
    [`So. ${"Wait, I should look again. ".repeat(20)}Wait, I`, CUT, "degenerate-output:unknown"],
    [`{"a": 1${"\n".repeat(500)}`, CUT, "degenerate-output:unknown"],
    ["G".repeat(31), {}, "degenerate-output:unknown?"],
    [`| a |\n${"!".repeat(300)}`, { ...CUT, ...asked("Make a table.") }, "degenerate-output:unknown"],
  ])("finds collapse %#", (content, more, finding) => {
    expect(said(content, more)).toEqual([finding]);
  });

  it("reads the reasoning of a reply that never came to its answer", () => {
    const reply = { ...answer(""), reasoning_content: "Hmm, but wait. ".repeat(40) };
    expect(lastBrief({ reply, ...CUT })).toEqual(["degenerate-output:unknown"]);
  });

  const LOG = "worker is waiting for the lock\n".repeat(30);
  it.each([
    ["an empty table", "|   |   |   |\n".repeat(40), { ...CUT, ...asked("Draw an empty table.") }],
    ["a matrix", "0, ".repeat(400), {}],
    ["repeats", "ha ".repeat(200), { ...CUT, ...asked("Repeat ha for me.") }],
    ["repeats in German", "Hallo ".repeat(200), { ...CUT, ...asked("Schreibe 500 Mal Hallo.") }],
    ["a quoted log", LOG, { ...CUT, messages: [user("Show it."), calling(call("a")), result("a", LOG)] }],
    ["a rule under a heading", `Totals\n${"=".repeat(80)}`, {}],
  ])("leaves %s alone", (_, content, more) => {
    expect(said(content, more)).toEqual([]);
  });
});

describe("call-announced", () => {
  it.each([
    "Now let me read the config file:",
    "The test fails. I'll start by checking `src/main.py`.",
    "I will use the read tool.",
    "好的。让我查看这个文件。",
  ])("warns of %j", (content) => {
    expect(said(content)).toEqual(["call-announced:unknown?"]);
  });

  it.each([
    "Let me know if you want more.",
    "Send me the path and I'll read it.",
    "Shall I go on? I'll run the tests then.",
    "I'll use metric units.",
    "Let me check. It is 4.",
    "Let me list them: red, green and blue.",
    "The plan:\n1. I'll read the file.\n2. I'll fix the loop.",
    "I'll check the lock file next time.",
  ])("passes %j", (content) => {
    expect(said(content)).toEqual([]);
  });

  it("passes where no call was wanted, or none was possible", () => {
    expect(said("I'll read the file.", asked("Do not run anything yet."))).toEqual([]);
    expect(said("I'll read the file.", { request: { tools: undefined } })).toEqual([]);
  });
});

describe("tools-missing", () => {
  const PROMISE = "You are a coding agent. You have access to tools that read and change files.";
  const sent = (prompt, question = "Read PLAN.md.", request = { tools: undefined }) =>
    lastBrief({ messages: [system(prompt), user(question)], request });

  it("warns of a promise with no tools", () => {
    expect(sent(PROMISE)).toEqual(["tools-missing:client?"]);
    expect(sent("Act through your tools. Never use tools to talk.")).toEqual(["tools-missing:client?"]);
    expect(sent("<tools>\n- read: shows a file\n</tools>")).toEqual(["tools-missing:client?"]);
    expect(sent("Use the tools to do what is asked.", "Go.", { tools: [] })).toEqual([
      "tools-missing:client?",
    ]);
  });

  it("passes declared tools, a protocol in text, a summary and a denial", () => {
    expect(sent(PROMISE, "Go.", {})).toEqual([]);
    expect(sent(`${PROMISE} Write <tool_name>read</tool_name> to use one.`)).toEqual([]);
    expect(sent(PROMISE, "Summarise the conversation so far.")).toEqual([]);
    expect(sent("Do not use the tools. Answer in one line.")).toEqual([]);
  });
});

describe("a call in unknown markup", () => {
  it.each([
    ['Sure. <act do="read"><with key="path">a</with></act>', "call-in-content:unknown"],
    ["<read>\n<path>a</path>\n</read>", "call-in-content:unknown"],
    ["read<arg_key>path</arg_key><arg_value>a</arg_value></tool_call>", "call-in-content:unknown"],
    ['{"name": "read", "arguments": {"path": "a"}}\n</tool_call>', "call-in-content:unknown"],
    ['[Calling tool: read({"path": "a"})]', "call-in-content:unknown?"],
    ['{"tool": "read", "input": {"path": "a"}}', "call-in-content:unknown?"],
  ])("is found in %j", (content, finding) => {
    expect(said(content)[0]).toBe(finding);
  });

  it.each([
    '<form name="read"><input name="path"></form>',
    'I have these:\n- read(path="a")',
    'You could write read(path="a")',
    "read(path: string)",
    "<read><path>a</path></read> is how it would look.",
    '{"read": true, "path": "a"}',
  ])("is not found in %j", (content) => {
    expect(said(content)).toEqual([]);
  });
});

describe("a marker in an argument", () => {
  const withPath = (path) => lastBrief({ reply: calling(call("a", "read", { path })) });

  it.each([
    "a.txt</parameter>\n<parameter=mode>r",
    "a.txt</arg_value><arg_key>mode",
    "a.txt\n</function>\n</tool_call>",
    "a.txt</｜DSML｜parameter",
  ])("is an error in %j", (path) => {
    expect(withPath(path)).toEqual(["marker-leak:unknown"]);
  });

  it.each(["a.txt</arg_value>", "a.txt<|im_end|>", 'a.txt<|"|>', "a</function>\n</taglib>"])(
    "may be meant in %j",
    (path) => {
      expect(withPath(path)).toEqual(["marker-leak:unknown?"]);
    },
  );

  it.each([
    '<p>\n<parameter name="a">1</parameter>\n</p>',
    "<|im_end|>",
    "a</tool_call>",
    "a<|channel><channel|>",
    "<|im_start|>user\nHi<|im_end|>",
    "A call ends with </tool_call>",
    'grep "<|im_end|>" log',
    "Example:\n<tool_call>\n<function=f>\n</function>\n</tool_call>",
  ])("is not found in %j", (path) => {
    expect(withPath(path)).toEqual([]);
  });
});

it("names a call that is wrapped in a call to a declared tool", () => {
  const strict = tool("read");
  strict.function.parameters.required = ["path"];
  const reply = calling(call("a", "read", { name: "read", arguments: { path: "a" } }));
  expect(judgeLast({ reply, request: { tools: [strict] } }).findings[0].params.wraps).toBe("read");
});

it("does not call a whole call that the server misses twice a copy", () => {
  const text = '<tool_call>\n{"name": "read", "arguments": {"path": "a"}}\n</tool_call>';
  const found = said(text, { messages: [user("Go."), answer(text), user("Go on.")] });
  expect(found).toEqual(["call-in-content:unknown", "marker-leak:unknown"]);
});

describe("prose in place of a required call", () => {
  const PROSE = Array.from({ length: 40 }, (_, day) => `Day ${day} will be mild.`).join(" ");
  const required = (max_tokens) => ({ ...CUT, request: { tool_choice: "required", max_tokens } });

  it("has ignored the choice", () => {
    expect(said(PROSE, required(1024))).toEqual(["tool-choice-ignored:server"]);
  });

  it("is the limit's doing if that was tiny, or went on thinking", () => {
    expect(said("Day 1 will be", required(4))).toEqual(["output-cut:client?"]);
    const reply = { ...answer(""), reasoning_content: PROSE };
    expect(lastBrief({ reply, ...required(1024) })).toEqual(["output-cut:client?"]);
  });
});

describe("a key that the format lacks", () => {
  const raw = '<tool_call>\n{"name": "read", "args": {"path": "a"}}\n</tool_call>';
  const blamed = (example, messages = [user("Go.")]) =>
    judgeLast({ reply: answer(""), raw, messages, prompt: `${example} Go.` }).findings.find(
      ({ rule }) => rule === "malformed-output",
    ).layer;

  it("is the fault of whoever taught it", () => {
    expect(blamed(raw)).toBe("template");
    expect(blamed(raw, [system(raw), user("Go.")])).toBe("client");
  });

  it("stays the model's if the prompt shows another, or only the model's earlier slip", () => {
    expect(blamed(raw.replace('"args"', '"arguments"'))).toBe("model");
    expect(blamed(raw, [user("Go."), answer(raw), user("Go.")])).toBe("model");
  });
});
