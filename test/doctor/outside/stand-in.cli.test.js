// What no real server here can be made to do.
import { expect, it } from "vitest";
import { send, serverUrl } from "../../../src/util/http.ts";
import { countTokens, refusal, startStandIn } from "./stand-in.js";
import { checkFromOutside, listCodes } from "./support.js";

const check = async (standIn) => checkFromOutside((await startStandIn(standIn)).url, "pi");

it.each([
  [undefined, []],
  ["I will read it.", ["unknown/refused"]],
])("sends reasoning back only to a model that has some, such as %j", async (reasoning_content, codes) => {
  const refuse = ({ messages }) =>
    messages.some((each) => each.reasoning_content) ? refusal("No.") : undefined;
  expect(listCodes(await check({ refuse, reasoning_content }))).toEqual(codes);
});

it("warns where the reasoning of a model that thinks does not count", async () => {
  const count = ({ messages, tools }) =>
    countTokens({ messages: messages.map(({ reasoning_content, ...rest }) => rest), tools });
  const { verdict, findings } = await check({ count, reasoning_content: "I will read it." });
  expect([verdict, findings.map(({ rule }) => rule)]).toEqual(["works", ["reasoning-dropped"]]);
});

it.each([
  [2048, { verdict: "broken", cause: expect.stringMatching(/refused a prompt of [\d,]+ tokens/) }],
  [5500, { verdict: "works", condition: expect.stringMatching(/at least 6,000 tokens.*refused/) }],
  [8192, { verdict: "works", condition: undefined }],
])("judges a context of %i whose refusal has no number", async (size, expected) => {
  const refuse = (request) => (countTokens(request) > size ? refusal("The prompt is too long.") : undefined);
  const { verdict, cause, condition } = await check({ refuse });
  expect({ verdict, cause, condition }).toMatchObject(expected);
});

it("does not take a server that fails on a long prompt for one whose context is small", async () => {
  const refuse = (request) =>
    countTokens(request) > 3000 ? [500, { error: { message: "Oops." } }] : undefined;
  expect(await check({ refuse })).toMatchObject({
    verdict: "works",
    condition: expect.stringContaining("tokens of context"),
    abilities: expect.arrayContaining([{ name: "context", state: "unchecked" }]),
  });
});

it("sends no long prompt to a server that refuses all tools", async () => {
  const sizes = [];
  function refuse(request) {
    if (request.tools) return refusal("This model has no tools.");
    sizes.push(countTokens(request));
  }
  const { verdict, abilities } = await check({ refuse });
  expect(verdict).toBe("broken");
  expect(abilities).toContainEqual({ name: "context", state: "unchecked" });
  expect(Math.max(...sizes)).toBeLessThan(1000);
});

it.each([
  ["/openai/chat/completions", { root: "/openai" }],
  ["/openai/chat/completions", { root: "/openai", model: null }],
  ["/api", { root: "/api" }],
  ["/chat/completions", { root: "" }],
  ["/chat/completions", { root: "/v1" }],
  ["/engines/v1/chat/completions", { root: "/engines/v1" }],
])("finds the API from an address that ends in %s, on the gateway %j", async (typed, gateway) => {
  const { url, sent } = await startStandIn({ gateway });
  expect((await checkFromOutside(url + typed, "pi", { model: "model" })).verdict).toBe("works");
  expect(new Set(sent.map(({ path }) => path))).toEqual(new Set([`${gateway.root}/chat/completions`]));
});

it("passes a client's /v1 on to such a route, as the proxy of a cure has to", async () => {
  const { url } = await startStandIn({ gateway: { root: "/openai" } });
  const { response } = await send(serverUrl(`${url}/openai/chat/completions`), "/v1/models");
  expect(response.status).toBe(200);
});

it("gives no verdict where calls come only in whole replies", async () => {
  await expect(check({ loses: ({ stream }) => stream })).rejects.toThrow("none came in a stream");
});

const asksForEdit = ({ tools }) => tools?.[0].function.name === "edit";

it.each([
  ["comes", {}, "works", undefined],
  ["never comes", { loses: asksForEdit }, "unchecked", expect.stringContaining("the model can call edit")],
  [
    "loses its arguments in a stream",
    { blanks: (request) => asksForEdit(request) && request.stream },
    "unchecked",
    expect.stringContaining("a call to edit also arrives in a stream"),
  ],
])("says no more of editing than was seen, where that call %s", async (_, standIn, state, expected) => {
  const { verdict, abilities, condition } = await check(standIn);
  expect([verdict, condition]).toEqual(["works", expected]);
  expect(abilities).toContainEqual({ name: "edits", state });
  expect(abilities).toContainEqual({ name: "reads", state: "works" });
  expect(abilities).toContainEqual({ name: "context", state: "works" });
});
