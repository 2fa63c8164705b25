import { beforeAll, expect, it } from "vitest";
import { PuppetHost } from "../../../src/engines/ollama/puppet/server.ts";
import { jsonBody } from "../../../src/util/http.ts";
import { atEnd } from "../../support/cli.js";
import { ollama } from "../../support/needs.js";
import { describeWith } from "../../support/suite.js";
import { checkFromOutside, listCodes, startGateway } from "./support.js";

const binary = ollama("0.24.0");
const plan = (context) => ({ vocabulary: { bos: "<s>", eos: "</s>", tokens: [] }, lag: 8, context });

describeWith([binary], "the doctor with only the address of an Ollama", () => {
  let host;
  let withTools;
  let plain;
  // Ollama lists models of the same second in any order.
  const listNames = async (path) =>
    jsonBody(await host.client.get(path))
      .models.map(({ name }) => name)
      .sort();
  beforeAll(async () => {
    host = await PuppetHost.start(binary.path, 60_000);
    atEnd(() => host.stop());
    withTools = (await host.puppet(plan(4096), { renderer: "qwen3-coder", parser: "qwen3-coder" })).name;
    plain = (await host.puppet(plan(2048), { template: "{{ .Prompt }}" })).name;
  });

  it("names all that a bare model needs, and loads or creates no other", async () => {
    const stored = await listNames("/api/tags");
    const check = await checkFromOutside(host.client.url.origin, "pi", { model: plain });
    expect(check.untried.map(({ need }) => need)).toEqual(["enable-tools", "raise-context"]);
    expect(check.findings.at(-1).params.contextSize).toBe(2048);
    expect(await listNames("/api/ps")).toEqual([`${plain}:latest`]);
    expect(await listNames("/api/tags")).toEqual(stored);
  });

  it("finds the context behind a gateway, where Ollama cuts a prompt in silence", async () => {
    const gateway = await startGateway(host.client.url.origin, { model: withTools });
    const check = await checkFromOutside(gateway.url, "pi");
    expect(listCodes(check)).toContain("server/too-small");
    expect(check.findings.at(-1).message).toMatch(/cut a prompt of [\d,]+ tokens to 4,096/);
  });
});
