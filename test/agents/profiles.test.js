import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { PROFILES, profileCases } from "../../src/cases/profiles/cases.ts";
import { CLIENTS, recogniseClient } from "../../src/core/clients.ts";
import { reference } from "../support/needs.js";
import { describeWith } from "../support/suite.js";

it.for([
  ["claude-cli/2.1.358 (external, sdk-cli)", "claude-code"],
  ["codex_exec/0.177.3 (Debian 12.0.0; x86_64) unknown", "codex"],
  ["codex_cli_rs/0.177.3", "codex"],
  ["opencode/1.19.5 ai-sdk/provider-utils/4.0.23", "opencode"],
  ["pi/1.11.0 (linux; node/v24.16.0; x64)", "pi"],
  ["QwenCode/0.24.4 (linux; x64)", "qwen-code"],
  ["pip/24.0", undefined],
  ["OpenAI/JS 6.26.0", undefined],
  ["my-tool/1.0 (like codex/1)", undefined],
  [undefined, undefined],
])("takes the user-agent %s for %s", ([userAgent, client]) => {
  expect(recogniseClient(userAgent)).toBe(client);
});

/** The schema keywords in a value. The names of properties are none. */
function listKeywords(value) {
  if (typeof value !== "object" || value === null) return [];
  if (Array.isArray(value)) return value.flatMap(listKeywords);
  return Object.entries(value).flatMap(([key, inner]) => [
    key,
    ...listKeywords(key === "properties" ? Object.values(inner) : inner),
  ]);
}

const outlineTurn = ({ role, type, content, ...rest }) => ({
  kind: role ?? type,
  content: Array.isArray(content) ? content.map((part) => part.type) : content && typeof content,
  fields: Object.keys(rest).sort(),
});

function outline({ model, stream, ...request }, turnCount) {
  const { tools, messages, input = messages } = request;
  return {
    fields: Object.keys(request).sort(),
    tools: tools
      .flatMap((tool) => tool.tools ?? tool)
      .map((tool) => (tool.function ?? tool).name)
      .sort(),
    keywords: [...new Set(listKeywords(tools))].sort(),
    turns: input.slice(0, turnCount).map(outlineTurn),
  };
}

/** The turn after a first call. */
function loopOf(client) {
  const cases = profileCases(client);
  const named = (name) => cases.find(({ id }) => id === `${client}/${name}`);
  return (named("thinking-sent-back") ?? named("tool-loop")).request;
}

function expectLike(client, realOutline, realSize) {
  const request = loopOf(client);
  expect(outline(request, realOutline.turns.length)).toEqual(realOutline);
  expect(Math.abs(JSON.stringify(request).length / realSize - 1)).toBeLessThan(0.1);
}

/** Made with `outline` from what each agent sent to a mock after its first call. */
const OUTLINES = JSON.parse(readFileSync(new URL("outlines.json", import.meta.url), "utf8"));

it.for(Object.keys(OUTLINES))("the profile of %s has the outline of its real request", (client) => {
  const { version, size, ...real } = OUTLINES[client];
  expect(PROFILES[client].version).toBe(version);
  expectLike(client, real, size);
});

describeWith([reference], "against a real request", () => {
  it.for(CLIENTS.filter((client) => !OUTLINES[client]))(
    "the profile of %s has its roles, fields, tools, keywords and size",
    (client) => {
      const real = JSON.parse(readFileSync(join(reference.path, "clients", `${client}.json`), "utf8"));
      const { messages, input = messages } = loopOf(client);
      expectLike(client, outline(real.request, input.length), JSON.stringify(real.request).length);
      expect(real.user_agent).toContain(`/${PROFILES[client].version} `);
    },
  );
});
