import { afterAll, expect, it } from "vitest";
import { HOME_FOLDER } from "../../src/util/shells/command.ts";
import { writeCommand } from "../../src/util/shells/write.ts";
import { asCommand, sampleCommands } from "../shells/commands.js";
import { cleanUp } from "../support/cli.js";
import { TOOLS, typeInCmd } from "./wine.js";

afterAll(cleanUp);

const ECHO = `${TOOLS}\\echo-words.exe`;

const decode = (units) => Buffer.from(units, "hex").swap16().toString("utf16le");

async function type(commands, env) {
  const { output } = await typeInCmd(
    commands.map((command) => writeCommand("cmd", command)),
    { env },
  ).ended;
  const calls = [...output.matchAll(/^ECHOED \[(.*)\]/gm)].map(([, all]) => all.split("][").map(decode));
  return { output, calls: calls.map(([value, ...words]) => ({ words, value })) };
}

it("hands on every word and variable as it is", async () => {
  const samples = sampleCommands(100).filter(({ value }) => !value.includes("%PATH%"));
  const { calls, output } = await type(samples.map((sample) => asCommand([ECHO], sample)));
  expect(calls, output.replace(/^ECHOED .*/gm, "")).toEqual(samples);
});

const WITH_SECRETS = {
  variables: [
    { name: "NOTE", value: [{ secret: "NOTE" }] },
    { name: "SIZE", value: "1" },
  ],
  words: [ECHO, ["--key=", { secret: "API_KEY" }], [HOME_FOLDER, "\\a b"]],
};

it("fills in secrets and the home folder", async () => {
  const { calls } = await type([WITH_SECRETS], { API_KEY: "a b&c", NOTE: "tulip" });
  expect(calls).toEqual([
    { value: "tulip", words: ["--key=a b&c", expect.stringMatching(/^C:\\users\\[^\\]+\\a b$/)] },
  ]);
});

it.each([
  ["API_KEY", { NOTE: "tulip" }],
  ["NOTE", { API_KEY: "tulip" }],
])("starts nothing without %s", async (name, env) => {
  const { calls, output } = await type([WITH_SECRETS], env);
  expect(calls).toEqual([]);
  expect(output).toMatch(new RegExp(`(?<!echo )Set ${name} first`));
});

it.each([
  ["line break", { words: [ECHO, `a\n"${ECHO}" b`] }],
  ["percent signs", asCommand([ECHO], { words: [], value: "%PATH%" })],
])("runs no part of a command whose %s it cannot take", async (cause, command) => {
  const { calls, output } = await type([command]);
  expect(calls).toEqual([]);
  expect(output).toMatch(new RegExp(`(?<!echo )cmd.exe cannot take the ${cause}`));
});
