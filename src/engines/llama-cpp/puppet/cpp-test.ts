// A case as a block for test_template_output_peg_parsers() in llama.cpp's tests/test-chat.cpp.

import { basename } from "node:path";
import { diffValues } from "../../../assert/diff.js";
import { callValue } from "../../../core/expectation.js";
import { readHistory } from "../../../core/history.js";
import type { Reply, ToolCall } from "../../../core/reply.js";
import { declaredTools, isPrefilled, readToolChoice } from "../../../core/request.js";
import type { Subject } from "../../../core/subject.js";
import type { Opinion } from "../../../replay/opinion.js";
import { asObject, asString, type JsonObject, stringifyJson } from "../../../util/json.js";
import { llamaFlags } from "../flags.js";
import { cppComment, cppJson, cppString } from "./cpp-literal.js";

const STEP = " ".repeat(12);
const ITEM = " ".repeat(16);
const inItem = (text: string): string => cppString(text, `${ITEM}  `);
const list = (items: string[]): string => `{\n${items.map((item) => `${ITEM}${item},\n`).join("")}${STEP}}`;

const callOf = ({ name, arguments: text, id }: ToolCall): string =>
  `{ ${inItem(name)}, ${cppJson(text, `${ITEM}  `)}, ${id ? inItem(id) : "{}"} }`;

/** The builder compares every field, so what the case leaves unchecked comes from the reference parser. */
function expectedReply(
  { expect: stated, matching, output = "" }: Subject,
  reply?: Reply,
): Omit<Reply, "finishReason"> {
  // A matcher is no value.
  const expect = (!matching && stated) || {};
  const calls = expect.tool_calls?.map(({ name, arguments: wanted }, index): ToolCall => {
    const read = reply?.calls[index];
    const agrees =
      read && (wanted === undefined || diffValues("", wanted, callValue(read).arguments).length === 0);
    // The comparison there minds the order of keys, so the model's own is kept.
    return { name, id: read?.id ?? null, arguments: agrees ? read.arguments : stringifyJson(wanted ?? {}) };
  });
  return {
    content: (expect.content === undefined ? reply?.content : expect.content) ?? "",
    reasoning: (expect.reasoning_content === undefined ? reply?.reasoning : expect.reasoning_content) ?? "",
    // An id that the model did not write is made up later, by the server.
    calls: (calls ?? reply?.calls ?? []).map((call) => ({
      ...call,
      id: call.id && output.includes(call.id) ? call.id : null,
    })),
  };
}

function messagesStep(request: JsonObject): string[] {
  const history = readHistory(request);
  // The tester has a user's message of its own.
  if (history.length === 1 && history[0]?.role === "user") return [];
  const messages = history.map(({ role, text, calls, reasoning, answers = "" }) => {
    const made = calls.length > 0 ? `{ ${calls.map(callOf).join(", ")} }` : "{}";
    return `{ ${inItem(role)}, ${inItem(text)}, {}, ${made}, ${inItem(reasoning)}, "", ${inItem(answers)} }`;
  });
  return [`messages(${list(messages)})`];
}

function settingSteps({ request, serverArgs }: Subject, { thinkingOpen, reading }: Opinion): string[] {
  const { mode } = readToolChoice(request);
  const thinks = thinkingOpen || Boolean(reading?.reply.reasoning);
  const keptInContent =
    (asString(request.reasoning_format) || llamaFlags.value(serverArgs, "--reasoning-format")) === "none";
  const schema = asObject(asObject(request.response_format).json_schema).schema ?? request.json_schema;
  const parallel = request.parallel_tool_calls ?? ((reading?.reply.calls.length ?? 0) > 1 || undefined);
  return [
    `enable_thinking(${thinks})`,
    `reasoning_format(COMMON_REASONING_FORMAT_${keptInContent ? "NONE" : "DEEPSEEK"})`,
    ...(mode === "auto" ? [] : [`tool_choice(COMMON_CHAT_TOOL_CHOICE_${mode.toUpperCase()})`]),
    ...(parallel === undefined ? [] : [`parallel_tool_calls(${parallel === true})`]),
    ...(schema ? [`json_schema(${cppJson(stringifyJson(schema), ITEM)})`] : []),
  ];
}

/** What a reader must check, since the builder has no way to say it. */
function caveats(subject: Subject, { doubts, format }: Opinion): string[] {
  const { request, serverArgs, expect = {}, cutOff, template } = subject;
  const isOwn = template !== undefined && !format?.templates.some(({ file }) => file === template);
  const kwargs = Object.keys(asObject(request.chat_template_kwargs)).filter(
    (key) => !key.endsWith("thinking"),
  );
  const unsaid = [
    ...kwargs.map((key) => `chat_template_kwargs.${key}`),
    ...["stop", "grammar", "reasoning_effort"].filter((key) => request[key] !== undefined),
    ...serverArgs.filter(
      (flag) => flag.startsWith("--") && !["--jinja", "--reasoning-format", "--special"].includes(flag),
    ),
    ...(isPrefilled(request) ? ["a prefilled answer"] : []),
  ];
  const open = (["content", "reasoning_content", "tool_calls"] as const).filter(
    (field) => !cutOff && expect[field] === undefined && doubts.has(field),
  );
  return [
    ...(subject.tags.includes("needs-review")
      ? ["The expectation is only what a server was seen to reply. Check it."]
      : []),
    ...(isOwn ? [`It needs ${basename(template)} in models/templates.`] : []),
    ...(unsaid.length > 0 ? [`Not carried over: ${unsaid.join(", ")}.`] : []),
    ...(open.length > 0 ? [`The case leaves open: ${open.join(", ")}. Another value may be right too.`] : []),
  ];
}

const templateOf = ({ template }: Subject, { format }: Opinion): string | undefined =>
  template ?? format?.templates[0]?.file;

/** A token limit fell in thinking or in an answer, where every parser must give the same text. */
function isCutInText({ reading }: Opinion): boolean {
  const last = reading?.spans.at(-1)?.type;
  // The reference parser keeps an unfinished call as content, and calls it malformed.
  return last === "reasoning" || (last === "content" && reading?.malformations.length === 0);
}

/** Why the subject cannot be written as a test, if it cannot. */
export function lackOfCppTest(subject: Subject, opinion: Opinion): string | undefined {
  if (subject.output === undefined) return "it has no raw output to parse";
  if ((!subject.expect || subject.matching) && !opinion.reading)
    return "it has neither an exact expect nor a known format";
  if (subject.cutOff && !isCutInText(opinion))
    return "a token limit cuts it off, perhaps inside a call. A server may keep or drop that call, but the C++ tester takes only one answer";
  return templateOf(subject, opinion) === undefined ? "it names no template" : undefined;
}

/** The C++ expression for what the server gives its parser, and the statements that this needs. */
function parserInput(
  { output = "", cutOff, serverArgs }: Subject,
  { format }: Opinion,
): { setUp: string[]; input: string } {
  const literal = (text: string): string => cppString(text, " ".repeat(15));
  if (cutOff || !format) return { setUp: [], input: literal(output) };
  const written = format.endTokens.find((token) => output.endsWith(token));
  const body = written ? output.slice(0, -written.length) : output;
  const endToken = written ?? format.endTokens[0];
  if (llamaFlags.has(serverArgs, "--special")) return { setUp: [], input: literal(body + endToken) };
  // Which tokens are preserved differs by template and by build, so the test asks.
  const setUp = [
    "// The server passes the end token to the parser only if it is a preserved token.",
    `const std::string end_token = ${cppString(endToken)};`,
    "common_chat_templates_inputs inputs;",
    "inputs.messages = { message_user };",
    "const auto preserved = common_chat_templates_apply(read_templates(tst.template_path()).get(), inputs).preserved_tokens;",
    'const auto end = std::count(preserved.begin(), preserved.end(), end_token) ? end_token : "";',
  ];
  return { setUp, input: `${literal(body)} + end` };
}

export function cppTest(subject: Subject, opinion: Opinion): string {
  const { id, request, cutOff } = subject;
  const { setUp, input } = parserInput(subject, opinion);
  const template = templateOf(subject, opinion) ?? "";
  const { content, reasoning, calls } = expectedReply(subject, opinion.reading?.reply);
  const tools = declaredTools(request).map(
    ({ name, description = "", parameters }) =>
      `{ ${inItem(name)}, ${inItem(description)}, ${cppJson(stringifyJson(parameters), `${ITEM}  `)} }`,
  );
  const steps = [
    ...settingSteps(subject, opinion),
    ...messagesStep(request),
    ...(tools.length > 0 ? [`tools(${list(tools)})`] : []),
    ...(cutOff ? ["is_partial(true)"] : []),
    ...(reasoning ? [`expect_reasoning(${cppString(reasoning, ITEM)})`] : []),
    ...(content ? [`expect_content(${cppString(content, ITEM)})`] : []),
    ...(calls.length > 0 ? [`expect_tool_calls(${list(calls.map(callOf))})`] : []),
    "run();",
  ];
  return [
    "    {",
    ...[subject.title ?? id, ...caveats(subject, opinion)].map((line) => `        ${cppComment(line)}`),
    `        auto tst = peg_tester(${cppString(`models/templates/${basename(template)}`)}, detailed_debug);`,
    ...setUp.map((line) => `        ${line}`),
    `        tst.test(\n${" ".repeat(15)}${input})`,
    ...steps.map((step) => `${STEP}.${step}`),
    "    }\n",
  ].join("\n");
}
