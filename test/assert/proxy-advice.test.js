// A finding names the adapter or the repair that fits it, and no other.
import { expect, it } from "vitest";
import { Judge } from "../../src/assert/judge.ts";
import { builtinFormats } from "../../src/formats/builtin.ts";
import { judgeExchange } from "../../src/replay/runner.ts";
import { answer, call, calling, exchange, judgeLast, result, system, tool, user } from "./exchanges.js";

const flagsIn = ({ findings }) => [
  ...new Set(
    findings.flatMap(({ remedies }) =>
      remedies.filter(({ kind }) => kind === "adapter").map(({ args }) => args.join(" ")),
    ),
  ),
];
const refused = (words, messages, more) => ({
  error: `Jinja Exception: ${words}`,
  status: 500,
  messages,
  ...more,
});
const NO_GRAMMAR = { error: "Failed to initialize samplers: failed to parse grammar", status: 400 };
const PARSE_ERROR = { error: "Failed to parse input at pos 0: x", status: 500 };
const WRITTEN = '<tool_call>\n{"name": "read", "arguments": {"path": " a"}}\n</tool_call>';
const ALTERED = { raw: WRITTEN, reply: calling(call("a")) };
const KIMI_ID = "functions.read:0";
const sendingBack = (id, more) => ({ messages: [user("Go."), calling(call(id)), result(id)], ...more });

it.each([
  ["--adapt merge-system", refused("System message must be at the beginning.", [user("A"), system("B")])],
  [
    "--adapt merge-system",
    refused("Unexpected message role.", [{ role: "developer", content: "A" }, user("B")]),
  ],
  ["--adapt merge-system", refused("Conversation roles must alternate", [user("A"), user("B")])],
  [
    "--adapt merge-system",
    { messages: [user("A"), system("Be brief.")], request: { tools: undefined }, prompt: "A" },
  ],
  [
    "--adapt relax-schemas",
    { ...NO_GRAMMAR, request: { tools: [tool("f", { a: { type: "string", pattern: "^\\d+$" } })] } },
  ],
  ["--adapt tools-before-format", { ...NO_GRAMMAR, request: { response_format: { type: "json_object" } } }],
  ["--adapt keep-call-ids", { reply: calling(call(KIMI_ID)) }, sendingBack("call_77")],
  [
    "--adapt keep-reasoning",
    { reply: { ...calling(call("a")), reasoning_content: "Hm, read it." } },
    sendingBack("a", { template: "{{ message.reasoning_content }}" }),
  ],
  ["--repair", ALTERED],
  ["--repair", { ...PARSE_ERROR, raw: WRITTEN }],
  ["--repair", { raw: WRITTEN, reply: calling(call("a", "read<|channel|>commentary", { path: " a" })) }],
])("advises %s (%#)", (flags, ...exchanges) => {
  const judged = judgeLast(...exchanges);
  expect(flagsIn(judged)).toEqual([flags]);
  expect(judged.findings.map(({ next }) => next).join(" ")).toContain(`conform proxy ${flags} may `);
});

it.each([
  [
    "two answers in a row",
    refused("Conversation roles must alternate", [user("A"), answer("B"), answer("C"), user("D")]),
  ],
  [
    "a role that no adapter knows",
    refused("Unexpected message role.", [{ role: "critic", content: "A" }, user("B")]),
  ],
  [
    "a first system message that is lost",
    { messages: [system("Be brief."), user("A")], request: { tools: undefined }, prompt: "A" },
  ],
  ["a parse error without the raw output", PARSE_ERROR],
  ["a parse error over a broken call", { ...PARSE_ERROR, raw: WRITTEN.replace('"}}', "") }],
])("advises no proxy for %s", (_, fields) => {
  const judged = judgeLast(fields);
  expect([judged.findings.length > 0, flagsIn(judged)]).toEqual([true, []]);
});

it("does not advise the repair that an exchange has had", () => {
  const repaired = { ...exchange(ALTERED), repair: { fault: "arguments-altered", calls: [] } };
  const judged = judgeExchange(repaired, "t", new Judge(builtinFormats, new Map()));
  expect([judged.status, flagsIn(judged)]).toEqual(["fail", []]);
});
