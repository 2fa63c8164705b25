import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { doctor } from "../../src/diagnose/doctor.ts";
import { send } from "../../src/util/http.ts";
import { cleanUp, scratch } from "../support/cli.js";
import { build } from "../support/needs.js";
import { describeWith } from "../support/suite.js";
import { HERMES_LIKE } from "../templates/invented.js";
import { headerOnly } from "./support.js";

afterAll(cleanUp);

const server = build(9222);
const tool = (name) => ({
  type: "function",
  function: { name, parameters: { type: "object", properties: {} } },
});
const refusing = (condition) =>
  `{%- if ${condition} %}{{ raise_exception('No.') }}{% endif -%}${HERMES_LIKE}`;

async function checkHeard(template, messages) {
  const folder = scratch();
  const model = join(folder, "model.gguf");
  writeFileSync(model, headerOnly(template));
  const body = JSON.stringify({ model: "any", stream: true, messages, tools: [tool("look")] });
  const { checks } = await doctor({
    listen: true,
    port: 0,
    command: [server.path, "-m", model, "-c", "65536"],
    onListening: (url) =>
      send(new URL(url), "/v1/chat/completions", { body, headers: { "user-agent": "heron/1" } }),
  });
  return checks;
}

describeWith([server], "doctor --listen", () => {
  const template = refusing("'Stumble' in messages[0].content");

  it("checks only the agent that was heard, under its name", async () => {
    const checks = await checkHeard(template, [{ role: "user", content: "Go." }]);
    expect(checks).toMatchObject([{ subject: "heron", verdict: "works" }]);
  });

  it("finds what the agent's own request trips over, and does not save that request", async () => {
    const checks = await checkHeard(template, [{ role: "user", content: "Stumble." }]);
    expect(checks).toMatchObject([{ subject: "heron", verdict: "broken" }]);
    expect(checks[0].report_commands).toBeUndefined();
  });
});
