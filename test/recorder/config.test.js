import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { chooseProxySettings } from "../../src/recorder/config.ts";
import { cleanUp, scratch } from "../support/cli.js";

afterAll(cleanUp);

const choose = (text, options) =>
  chooseProxySettings({ config: join(scratch({ "c.yaml": text }), "c.yaml"), ...options });

it.each([
  "version: 1\nadapt:\n  - merge-system\n  - relax-schemas\nrelax:\n  - pattern\nrepair: true\n",
  "\uFEFFadapt: Relax-Schemas, merge-system\r\n\r\nrelax: pattern\r\nrepair: True\r\n",
  'adapt: "merge-system,relax-schemas,"\nrelax: [pattern]\nrepair: true',
])("reads the config file %j", (text) => {
  expect(choose(text)).toEqual({
    adapters: ["merge-system", "relax-schemas"],
    relax: ["pattern"],
    repair: true,
  });
});

it.each(["", "adapt:\nrelax:\nrepair:\n", 'adapt: ""'])("switches nothing on for %j", (text) => {
  expect(choose(text)).toEqual({ adapters: [], repair: false });
});

it("adds the option's adapters to the file's, and lets the option switch repair off", () => {
  const options = { adapt: ["keep-call-ids, Keep-Reasoning"], repair: false };
  expect(choose("adapt: [merge-system]\nrepair: true", options)).toEqual({
    adapters: ["merge-system", "keep-reasoning", "keep-call-ids"],
    repair: false,
  });
});

it("reads the model's format", () => {
  expect(choose("format: ' llama3'\n").format).toBe("llama3");
  expect(choose("format:\n").format).toBeUndefined();
});

it("names an unknown adapter, and where it stands", () => {
  expect(() => choose("", { adapt: ["merge"] })).toThrow(
    /^--adapt: unknown adapter "merge". Known: merge-system/,
  );
  expect(() => choose("adapt:\n  - merge\n")).toThrow(/c\.yaml:2.*unknown adapter "merge"/);
});
