import { afterAll, expect, it } from "vitest";
import { cleanUp, startRecorder } from "../support/cli.js";
import { chatText, completion, exchangesIn, mockServer } from "../support/traffic.js";

afterAll(cleanUp);

const PASSWORD = "Zq8Lm2Xv7Rt4";

it.each([
  [[], "xxxxxxxxxxx1"],
  [["--no-redact"], PASSWORD],
])("record %j prints a password as %s, and forwards and stores it whole", async (flags, shown) => {
  const reply = completion({ content: `It is ${PASSWORD}.` });
  const { url } = await mockServer((_, response) =>
    response.setHeader("content-type", "application/json").end(reply),
  );
  const recorder = await startRecorder(["--upstream", url, ...flags]);
  const messages = [{ role: "user", content: `DB_PASSWORD=${PASSWORD}` }];
  expect(await chatText(recorder.url, { messages })).toBe(reply);
  await recorder.waitFor(/#1 /);
  expect((await recorder.stop()).stdout).toContain(`"It is ${shown}."`);
  const [{ response }] = await exchangesIn(recorder.folder);
  expect(String(response.body)).toBe(reply);
});
