// The token is made up.
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { maskFor } from "../../src/cases/redaction/command-secrets.ts";
import { noteCase, onBuild } from "../support/cases.js";
import { cleanUp, conform, scratch } from "../support/cli.js";
import { build } from "../support/needs.js";
import { describeWith } from "../support/suite.js";
import { allIn } from "../upstream/support.js";

afterAll(cleanUp);

const TOKEN = "Zq8Lm2Xv7Rt4Yb9Kc3Wd6Hf1";

it.each([
  ["env TOKEN=% docker run image", TOKEN],
  ["env TOKEN=% docker run tulips", "tulip"],
  ["new=docker run -e HF_TOKEN=% image", `hf_${TOKEN}`],
  ["docker run --env=DB_PASS='%' image", "two words"],
  ["sh -c 'API_KEY=% exec parser'", "a&b(c)"],
  ["parser --api-key % --verbose", "letmein"],
  ["parser --password=%", "123456"],
  ["parser %", `ghp_${TOKEN}`],
  ["parser --url https://ann:%@example.org", "tulip"],
  ['parser -H "Authorization: Bearer %"', TOKEN],
])("masks the secret in %j", async (form, secret) => {
  const command = form.replace("%", secret);
  expect((await maskFor(command))(command)).toBe(form.replace("%", "***"));
});

it("masks the start of a secret at which a message was cut", async () => {
  const mask = await maskFor(`env TOKEN=${TOKEN} parser`);
  expect(mask(`it said: ${TOKEN.slice(0, 10)}… and left`)).toBe("it said: ***… and left");
});

it.each([
  "/home/ann/llama.cpp/build/bin/llama-server",
  "docker run -u 1000:1000 -e HF_TOKEN -v $PWD:/work -p {PORT}:{PORT} ghcr.io/ggml-org/llama.cpp:server-b9222",
  "HF_TOKEN=$HF_TOKEN TOKENIZERS_PARALLELISM=false python /home/ann/parser.py",
  "parser --api-key-file keys2.txt --credentials /run/secrets/a --eos-token END --max-token 4096",
  "wrapper --no-token llama-server --token --verbose",
])("leaves %j as it is", async (command) => {
  expect(await maskFor(command)).toBeUndefined();
});

const OUTPUTS = ["html", "json", "junit", "markdown", "baseline"].flatMap((flag) => [
  `--${flag}`,
  `out/${flag}`,
]);

/** All that a run prints and writes. */
async function outputOf(args, files) {
  const cwd = scratch({ "a.json": noteCase(" x"), "out/empty": "", ...files });
  const { code, stdout, stderr } = await conform(args, { cwd });
  return { code, text: stdout + stderr + allIn(join(cwd, "out")) };
}

it.each([
  ["fails on a case", 'read line && { echo "refused $TOKEN" >&2; exit 1; }; exit 0', 0],
  ["cannot start", 'echo "refused $TOKEN" >&2; exit 1', 2],
])("no output shows the token of a parser that %s and repeats it", async (_, script, expected) => {
  const flags = ["--parser-cmd", `TOKEN=${TOKEN} sh p.sh`, ...OUTPUTS, "--update-baseline"];
  const { code, text } = await outputOf(["a.json", ...flags], { "p.sh": script });
  expect([code, text.includes(TOKEN)]).toEqual([expected, false]);
  expect(text).toContain("TOKEN=*** sh p.sh");
  expect(text).toContain("refused ***");
});

it.each([`env TOKEN=${TOKEN} true`, `TOKEN=${TOKEN} true`])(
  "the refusal of %j shows no token",
  async (command) => {
    const { code, text } = await outputOf(["a.json", "--llama-server", command]);
    expect([code, text.includes(TOKEN), text.includes("***")]).toEqual([2, false, true]);
  },
);

describeWith([build(9222)], "a wrapper with a token", () => {
  it.each([[["a.json", ...OUTPUTS, "--update-baseline"]], [["export", "a.json", "--out", "out"]]])(
    "runs, and %j shows no token",
    async (args) => {
      const wrapper = `env TOKEN=${TOKEN} ${build(9222).path}`;
      const cwd = scratch({ "a.json": noteCase(" x") });
      const flags = ["--llama-server", wrapper, ...onBuild(9222).slice(2), "--cuts", "0"];
      const { code, stdout, stderr } = await conform([...args, ...flags], { cwd });
      expect([code, (stdout + stderr + allIn(join(cwd, "out"))).includes(TOKEN)]).toEqual([0, false]);
      expect(stdout).toContain("env TOKEN=*** ");
    },
  );
});
