import { execFileSync } from "node:child_process";
import { expect, it } from "vitest";
import { shellQuoted, wordsOfCommand } from "../../src/util/text.ts";
import { needsUnix } from "../support/unix-only.js";

it.each([
  [
    String.raw`C:\llama\server.exe -m \\nas\a.gguf`,
    [String.raw`C:\llama\server.exe`, "-m", String.raw`\\nas\a.gguf`],
  ],
  [String.raw`"C:\Program Files\llama\" --flag='a b'`, ["C:\\Program Files\\llama\\", "--flag=a b"]],
  ["docker run -v /home/o'brien:/m", ["docker", "run", "-v", "/home/o'brien:/m"]],
  ["  a '' $HOME *\r\n", ["a", "", "$HOME", "*"]],
])("splits %s", (command, words) => {
  expect(wordsOfCommand(command)).toEqual(words);
});

it("quotes words so that both a shell and conform read them back", () => {
  const words = [
    "",
    "'",
    "''",
    "it's",
    "'a'",
    '"',
    "$'",
    "$(id)",
    "`id`",
    "***",
    "~",
    "a b",
    "a\nb",
    "C:\\",
    "#",
    "é",
  ];
  const line = words.map(shellQuoted).join(" ");
  expect(wordsOfCommand(line)).toEqual(words);
  needsUnix("/bin/sh");
  const printed = execFileSync("sh", ["-c", `printf '%s\\0' ${line}`], { encoding: "utf8" });
  expect(printed.split("\0").slice(0, -1)).toEqual(words);
});
