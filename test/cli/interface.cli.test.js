import { readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, it } from "vitest";
import { cleanUp, inRepo } from "../support/cli.js";
import { currentInterface, helpTexts } from "./interface.js";

let helps;
beforeAll(async () => {
  helps = await helpTexts();
});
afterAll(cleanUp);

it("has the exports, flags and JSON members that were released. Add to that list, and never take from it", async () => {
  const released = JSON.parse(readFileSync(inRepo("test/samples/interface.json"), "utf8"));
  expect(await currentInterface(helps)).toEqual(released);
});

it("shows an example in the help of every command", () => {
  expect(Object.keys(helps).filter((name) => !/^Examples:\n +\S/m.test(helps[name]))).toEqual([]);
  expect(Object.keys(helps)).toContain("minimize");
});
