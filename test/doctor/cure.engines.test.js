import { join } from "node:path";
import { expect, it } from "vitest";
import { doctor } from "../../dist/index.js";
import { scratch } from "../support/cli.js";
import { build } from "../support/needs.js";
import { describeWith } from "../support/suite.js";
import { hidingTemplate } from "./hiding-template.js";
import { headerOnly } from "./support.js";

describeWith([build(9222)], "a template that hides a parameter of a side tool", () => {
  it("is mended in its one line, for the agent that has the tool and the one that has not", async () => {
    const folder = scratch({ "model.gguf": headerOnly(hidingTemplate("key != 'description'")) });
    const command = [build(9222).path, "-m", join(folder, "model.gguf"), "-c", "65536"];
    const { checks, fix } = await doctor({ client: ["opencode", "pi"], command, out: join(folder, "fixes") });

    expect(checks.map(({ verdict }) => verdict)).toEqual(["fixable", "works"]);
    expect(checks[0].abilities.map(({ state }) => state)).toEqual(Array(6).fill("works"));
    expect(checks[0].details).toContainEqual(
      expect.objectContaining({
        tools: ["task"],
        stops_calls: true,
        template_line: { number: 4, text: "{%- if key != 'description' -%}" },
      }),
    );
    expect(fix).toMatchObject({ serves: ["opencode", "pi"], steps: [expect.stringContaining("line 4")] });
  });
});

describeWith([build(9222)], "a template that hides a parameter with no condition to change", () => {
  it("gets the parameter under another name", async () => {
    const template = hidingTemplate("key").replace("| items -%}", "| items if key != 'description' -%}");
    const properties = { text: { type: "string" }, description: { type: "string" } };
    const tool = { name: "post_note", description: "Posts.", parameters: { type: "object", properties } };
    const request = {
      messages: [{ role: "user", content: "Go." }],
      tools: [{ type: "function", function: tool }],
    };
    const folder = scratch({ "model.gguf": headerOnly(template), "a.json": { version: 1, request } });
    const command = [build(9222).path, "-m", join(folder, "model.gguf")];
    const { fix } = await doctor({ paths: [join(folder, "a.json")], command, out: join(folder, "fixes") });
    expect(fix).toMatchObject({ adapters: ["rename-parameters"], template: undefined });
  });
});
