import { describe, expect, it } from "vitest";
import { readOptions } from "../../src/cli/command.ts";
import { checkOptions } from "../../src/core/check-options.ts";
import { PROMOTE_OPTIONS } from "../../src/diagnose/promote.ts";
import {
  bisect,
  ConformError,
  doctor,
  exportFailure,
  minimize,
  promote,
  record,
  run,
} from "../../src/index.ts";
import { RUN_OPTIONS } from "../../src/replay/run.ts";
import { toConform } from "../../src/testing/index.ts";

describe("the library", () => {
  const functions = { bisect, doctor, exportFailure, minimize, promote, record, run };

  it.each([
    ["run", { llamaserver: ["./a"] }, 'unknown option "llamaserver". Did you mean "llamaServer"?'],
    ["run", { onresult() {} }, 'Did you mean "onResult"?'],
    ["run", { paths: "cases" }, 'the option "paths" takes a list, not "cases"'],
    ["run", { vllm: [7] }, "--vllm takes a binary or a URL, not 7"],
    ["run", { jobs: 0 }, "--jobs takes a whole number from 1 to 256, not 0"],
    ["run", { jobs: "2" }, '--jobs takes a whole number from 1 to 256, not "2"'],
    ["run", { strict: "false" }, '--strict takes true or false, not "false"'],
    ["run", { grep: /a/ }, "--grep takes a text, not an object"],
    ["run", { json: null }, "--json takes a file, not null"],
    ["run", { signal: new AbortController() }, 'the option "signal" takes an AbortSignal'],
    ["run", { server: "http://me:secret@localhost" }, "--server takes a list, not this text"],
    ["run", ["cases"], "the options must be an object, not a list"],
    ["doctor", { command: "llama-server -m a.gguf" }, 'the option "command" takes a list'],
    ["record", { warn: true }, 'the option "warn" takes a function, not true'],
    ["promote", {}, 'the option "recordings" is needed'],
    ["promote", { recordings: ["r"], exchange: [1, 0] }, "--exchange takes a whole number from 1 up, not 0"],
    ["minimize", { file: "a.yaml", all: true }, 'unknown option "all". Known: '],
    ["bisect", undefined, 'the option "file" is needed'],
    ["exportFailure", { file: "a.yaml", as: "zip" }, '--as takes bundle, cpp or curl, not "zip"'],
  ])("rejects %s(%j)", async (name, options, message) => {
    const error = await functions[name](options).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(ConformError);
    expect(error.message).toContain(message);
  });

  it("refuses a misspelt option of toConform", async () => {
    await expect(toConform("recordings", { rule: {} })).rejects.toThrow('Did you mean "rules"?');
  });

  it("takes options of the right type, and gives the defaults for those that are undefined", () => {
    const given = { recordings: ["r"], exchange: 3, force: false, signal: AbortSignal.abort(), warn() {} };
    expect(checkOptions(PROMOTE_OPTIONS, { ...given, out: undefined })).toMatchObject({
      ...given,
      out: "cases",
    });
  });
});

describe("a flag", () => {
  it.each(["", "  ", "new=", "new=  ", '""', "new='' --flag"])("cannot have the target %j", (value) => {
    for (const name of ["llamaServer", "ollama", "parserCmd", "parser", "server"])
      expect(() => readOptions(RUN_OPTIONS, { [name]: ["fine", value] }, [])).toThrow(/^--[a-z-]+ is empty/);
  });

  it("cannot have a blank path", () => {
    expect(() => readOptions(RUN_OPTIONS, { json: " " }, [])).toThrow("--json is empty. It takes a file");
  });

  it("can have an empty pattern, a variable without a value, and a path that ends in =", () => {
    const given = { grep: "", parserCmd: ["DEBUG= python p.py"], llamaServer: ["./a="], json: "b=" };
    expect(readOptions(RUN_OPTIONS, given, [])).toMatchObject(given);
  });

  it("counts the last time that it is given, unless it takes a list", () => {
    const parsed = { recordings: ["r"], out: ["a", "b"], exchange: ["#1,2", "3"] };
    expect(readOptions(PROMOTE_OPTIONS, parsed, [])).toMatchObject({ out: "b", exchange: [1, 2, 3] });
  });

  it("is not switched off by a value such as yes", () => {
    expect(() => readOptions(RUN_OPTIONS, { strict: false }, ["--strict=yes"])).toThrow("takes no value");
    expect(readOptions(RUN_OPTIONS, { strict: true }, ["--strict=true", "--", "--strict=1"]).strict).toBe(
      true,
    );
  });
});
