import { describe, expect, it } from "vitest";
import { PROFILES, profileCases } from "../../../src/cases/profiles/cases.ts";
import { declaredTools } from "../../../src/core/request.ts";
import { Allowance } from "../../../src/diagnose/doctor/outside/allowance.ts";
import { auditByCounting } from "../../../src/diagnose/doctor/outside/counting-audit.ts";
import { readListedTokens } from "../../../src/diagnose/doctor/outside/listed-tokens.ts";
import { listPromptParts } from "../../../src/diagnose/doctor/outside/prompt-parts.ts";
import { asChat, chooseShortRequests } from "../../../src/diagnose/doctor/outside/short-requests.ts";
import { mapTexts } from "../../../src/diagnose/doctor/outside/shortening.ts";

function shortRequestsOf(client) {
  const own = profileCases(client).map((data) => ({ data }));
  return { first: own[0], ...chooseShortRequests(own, own[0]) };
}

describe.each(Object.keys(PROFILES))("the short requests of %s", (client) => {
  const { first, schemas, audited, calls } = shortRequestsOf(client);
  const withoutProse = (value) =>
    mapTexts(value, (text, path) => (path.at(-1) === "description" ? "" : text));

  it("keep all its fields, roles and schemas", () => {
    expect(withoutProse(schemas.data.request.tools)).toEqual(withoutProse(first.data.request.tools));
    const listRoles = (test) => asChat(test).messages.map(({ role }) => role);
    for (const call of calls) {
      expect(Object.keys(call.data.request).sort()).toEqual(Object.keys(first.data.request).sort());
      expect(listRoles(call)).toEqual(listRoles(first));
      expect(JSON.stringify(call.data.request).length).toBeLessThan(3000);
    }
  });

  it("ask for its own read and edit", () => {
    const { read, edit } = PROFILES[client];
    const offered = calls.map((call) => declaredTools(asChat(call)).map(({ name }) => name));
    expect(offered).toEqual([[read("").name], [edit("", "", "").name]]);
  });

  it("have each kind of part for the audit", () => {
    const kinds = listPromptParts(audited.data.api, audited.data.request).map(({ kind }) => kind);
    expect(kinds).toEqual(
      expect.arrayContaining(["user", "instructions", "argument", "result", "tool", "parameter"]),
    );
  });
});

describe("the audit by counting", () => {
  const { request } = shortRequestsOf("opencode").audited.data;
  const parts = listPromptParts("chat", request);
  const inHistory = parts.filter(({ kind, path }) => kind !== "user" && path.startsWith("messages"));
  const audit = (count) => auditByCounting(request, parts, count(request), async (changed) => count(changed));
  const countingWithout = (lost) => (sent) => {
    const isLost = (path) => lost.some(({ textAt }) => textAt.join() === path.join());
    return JSON.stringify(mapTexts(sent, (text, path) => (isLost(path) ? "" : text))).split(/[ _]/).length;
  };

  it("names exactly the lost parts, for every set of them", async () => {
    for (let set = 0; set < 2 ** inHistory.length; set++) {
      const lost = inHistory.filter((_, at) => set & (1 << at));
      expect((await audit(countingWithout(lost))).map(({ kind }) => kind)).toEqual(
        lost.map(({ kind }) => kind),
      );
    }
  });

  it("tells a lost description from a lost tool", async () => {
    const tool = parts.find(({ kind }) => kind === "tool");
    expect(await audit(countingWithout([tool]))).toMatchObject([{ kind: "description", name: tool.name }]);
  });

  it("has no answer where a server counts only what is not in its cache", async () => {
    let cached = [];
    function countNew(sent) {
      const words = JSON.stringify([sent.tools, sent.messages]).split(" ");
      const kept = words.findIndex((word, at) => word !== cached[at]);
      cached = words;
      return words.length - kept;
    }
    expect(await audit(countNew)).toBeUndefined();
  });
});

it.each([
  [["a", "b", ""], 3, "ab"],
  [["a", "b", "<|im_end|>"], 3, "ab"],
  [["a", "</tool_call>"], 2, undefined],
  [["a", "", "b", ""], 4, undefined],
  [["a", ""], 3, undefined],
  [["a", "▁b", "</s>"], 3, undefined],
])("reads the listed tokens %j, of %i, as the output %j", (tokens, completionTokens, output) => {
  const content = tokens.map((token) => ({ token }));
  const body = Buffer.from(JSON.stringify({ choices: [{ logprobs: { content } }] }));
  const transfer = {
    ending: "complete",
    response: { status: 200, headers: {}, chunks: [], body },
  };
  const reply = { calls: [], finishReason: "stop" };
  expect(readListedTokens(transfer, { reply, completionTokens })).toBe(output);
});

it.each([0.25, 1])("stays within 30,000 tokens where a character takes %d", async (share) => {
  const allowance = new Allowance();
  let spent = 0;
  async function send() {
    spent += 1200 * share;
    return 1200 * share;
  }
  async function sendForEver() {
    for (;;) await allowance.payFor(1200, send, (count) => count);
  }
  await expect(sendForEver()).rejects.toThrow("more than the 30000 prompt tokens");
  expect(spent).toBeGreaterThan(27_000);
  expect(spent).toBeLessThanOrEqual(30_000);
});
