import { existsSync } from "node:fs";
import { afterAll, expect, it } from "vitest";
import { COMMANDS } from "../../dist/cli/main.js";
import { cleanUp, conform } from "../support/cli.js";

afterAll(cleanUp);

it("--help leads with the doctor, lists each command once, and says where the manual is", async () => {
  const { code, stdout } = await conform(["--help"]);
  const listed = stdout.match(/(?<=^ {2}conform )\w+/gm);
  expect(code).toBe(0);
  expect(listed[0]).toBe("doctor");
  expect(listed).toEqual(Object.keys(COMMANDS));
  expect(existsSync(/^The manual is in (.*)$/m.exec(stdout)[1])).toBe(true);
});

it("an unknown flag points to the help that lists the command's flags", async () => {
  const { code, stderr } = await conform(["doctor", "--nonsense"]);
  expect(code).toBe(2);
  expect(stderr).toContain("conform doctor --help");
});
