// The commands that the doctor prints, when it was started from a clone, are run as they stand.
import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { expect, it } from "vitest";
import { wordsOfShellLine } from "../../../src/util/text.ts";
import { conform, inRepo, scratch, start } from "../../support/cli.js";
import { startStandIn } from "./stand-in.js";

/** The arguments of a printed command, which has to name the clone's script. */
function readArguments(line) {
  const [node, script, ...args] = wordsOfShellLine(line.replaceAll('"$HOME"', `'${homedir()}'`));
  expect([node, script]).toEqual(["node", inRepo("bin/conform.js")]);
  return args;
}

it.each([
  ["/openai", "/v1"],
  ["", ""],
])("cure a gateway whose API is under %j, for an agent that is pointed at %j", async (root, apiPath) => {
  const { url } = await startStandIn({ leavesCallInText: true, gateway: { root, model: null } });
  const cwd = scratch();
  const agent = ["--client", "pi", "--model", "model"];
  await start(["doctor", `${url}${root}/chat/completions`, ...agent, "--json", "found.json"], { cwd }).ended;
  const { fix } = JSON.parse(readFileSync(join(cwd, "found.json"), "utf8"));
  expect(fix.instructions.at(-1).text).toContain(` to http://127.0.0.1:8090${apiPath}.`);

  const proxy = start(readArguments(fix.command).map((word) => (word === "8090" ? "0" : word)));
  const [, address] = await proxy.waitFor(/client at (\S+)\/v1.*Ctrl-C/s);
  const check = readArguments(fix.check_command).map((word) =>
    word.replace("http://127.0.0.1:8090", address),
  );
  expect(await conform(check)).toMatchObject({ code: 0, stdout: expect.stringMatching(/^works +pi/m) });
});
