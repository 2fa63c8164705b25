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

describeWith([reference], "against a real request", () => {
  it.for(CLIENTS)("the profile of %s has its roles, fields, tools, keywords and size", (client) => {
    const real = JSON.parse(readFileSync(join(reference.path, "clients", `${client}.json`), "utf8"));
    const { request } = profileCases(client).find(({ id }) => id.endsWith("/thinking-sent-back"));
    const turnCount = (request.messages ?? request.input).length;
    expect(outline(request, turnCount)).toEqual(outline(real.request, turnCount));
    const share = JSON.stringify(request).length / JSON.stringify(real.request).length;
    expect(Math.abs(share - 1)).toBeLessThan(0.1);
    if (client !== "pi") expect(real.user_agent).toContain(`/${PROFILES[client].version} `);
  });
});
