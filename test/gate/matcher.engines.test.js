import { join } from "node:path";
import { record, toConform } from "llama-conform/testing";
import OpenAI from "openai";
import { afterAll, expect, it } from "vitest";
import { cleanUp, scratch } from "../support/cli.js";
import { build } from "../support/needs.js";
import { scriptedModel, startServer } from "../support/scripted-model.js";
import { describeWith } from "../support/suite.js";
import { mockServer, NOTE_REQUEST, noteCall } from "../support/traffic.js";

expect.extend({ toConform });
afterAll(cleanUp);

describeWith([build(9222)], "toConform in vitest", () => {
  async function agentPosting(text, model, options) {
    const traffic = await record({ out: scratch(), ...options });
    const client = new OpenAI({ baseURL: traffic.baseURL, apiKey: "none" });
    await client.chat.completions.stream(await model.cue(traffic.url, NOTE_REQUEST, noteCall(text))).done();
    return traffic;
  }

  it("passes sound traffic, and ends the server that it started", async () => {
    const model = scriptedModel();
    const traffic = await agentPosting("fine", model, { command: model.command(build(9222)) });
    await expect(traffic).toConform();
    await expect(fetch(traffic.url)).rejects.toThrow();
  });

  it("fails on a fault that the SDK accepts, unless its rule is switched down", async () => {
    const [model, serverLog] = [scriptedModel(), join(scratch(), "server.log")];
    const { url } = await startServer(model.command(build(9222), "-lv", "5", "--log-file", serverLog));
    const traffic = await agentPosting("  indented", model, { upstream: url, serverLog });
    await expect(expect(traffic).toConform()).rejects.toThrow(
      /does not conform.*arguments-altered.*\[server\]/s,
    );
    await expect(traffic.file).toConform({ rules: { "arguments-altered": "warning" } });
    await expect(toConform(traffic, { rules: { "arguments-altered": "fatal" } })).rejects.toThrow(
      'not "fatal"',
    );
    await expect(toConform(traffic, { rules: { typo: "off" } })).rejects.toThrow('unknown rule "typo"');
  });
});

it("passes in neither direction when the agent sent nothing", async () => {
  const traffic = await record({ upstream: (await mockServer()).url, out: scratch() });
  await expect(expect(traffic).not.toConform()).rejects.toThrow(/no exchange was recorded/);
  await expect(expect(scratch()).toConform()).rejects.toThrow(/no finished exchange/);
});
