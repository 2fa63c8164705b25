import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { afterEach, expect, it } from "vitest";
import { record } from "../../dist/index.js";
import { cleanUp, scratch } from "../support/cli.js";
import { installed } from "../support/needs.js";
import { describeWith } from "../support/suite.js";
import { chatText, completion, mockServer, NOTE_REQUEST, recordingsIn } from "../support/traffic.js";

afterEach(cleanUp);

describeWith([installed("git")], "a recorder", () => {
  it.each([
    ["keeps a folder that it made out of git", "recordings", 0],
    ["leaves the user's own folder as it is", ".", 1],
  ])("%s", async (_, name, staged) => {
    const project = scratch();
    const server = await mockServer((_, response) => response.end(completion({ content: "Done." })));
    const traffic = await record({ upstream: server.url, out: join(project, name) });
    await chatText(traffic.url, NOTE_REQUEST).finally(traffic.stop);
    expect(recordingsIn(join(project, name))).toEqual([traffic.file]);

    const git = (...words) => execFileSync("git", words, { cwd: project, encoding: "utf8", stdio: "pipe" });
    git("init");
    expect(git("add", "--all", "--dry-run").split("\n").filter(Boolean)).toHaveLength(staged);
  });
});
