import { join } from "node:path";
import { expect as base, test } from "@playwright/test";
import { toConform } from "llama-conform/testing";
import { cleanUp, inRepo, scratch } from "../support/cli.js";
import { har } from "../support/har.js";
import { completion } from "../support/traffic.js";

const expect = base.extend({ toConform });
test.afterAll(cleanUp);

test("toConform judges a recording and a HAR file in Playwright", async () => {
  await expect(
    join(scratch({ "a.har": har({ reply: completion({ content: "Hi" }) }) }), "a.har"),
  ).toConform();
  const faulty = inRepo("test/samples/recording-v1.jsonl");
  await expect(faulty).not.toConform();
  await expect(expect(faulty).toConform()).rejects.toThrow(/does not conform.*\[server\]/s);
});
