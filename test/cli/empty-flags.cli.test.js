import { afterAll, expect, it } from "vitest";
import { refuseEmptyFlags } from "../../src/core/options.ts";
import { cleanUp, conform } from "../support/cli.js";

afterAll(cleanUp);

it.each(["", "  ", "new=", "new=  ", '""', "new='' --flag"])("refuses the target %j", (value) => {
  for (const flag of ["llama-server", "parser-cmd", "parser", "server"])
    expect(() => refuseEmptyFlags({ [flag]: ["fine", value] })).toThrow(`--${flag} is empty`);
});

it("takes an empty pattern, a variable without a value, and a path that ends in =", () => {
  const args = { grep: "", "parser-cmd": ["DEBUG= python p.py"], "llama-server": ["./a="], out: "b=" };
  expect(() => refuseEmptyFlags(args)).not.toThrow();
});

it.each([
  [["--llama-server", ""], "--llama-server is empty. It takes a binary or a command"],
  [["bisect", "a.yaml", "--parser-cmd", " "], "--parser-cmd is empty. It takes a command"],
  [["--json", ""], "--json is empty. It takes a file"],
  [["promote", ".", "--out", ""], "--out is empty. It takes a path"],
])("conform %j says which flag is empty", async (args, message) => {
  expect(await conform(args)).toMatchObject({ code: 2, stdout: "", stderr: `conform: ${message}\n` });
});
