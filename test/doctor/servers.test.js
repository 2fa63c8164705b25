import { expect, it } from "vitest";
import { Servers } from "../../src/diagnose/doctor/servers.ts";
import { AS_IT_IS, LiveServer } from "../../src/diagnose/doctor/set-up.ts";
import { genericEngine } from "../../src/engines/generic.ts";
import { builtinFormats } from "../../src/formats/builtin.ts";

const setUpAt = (location) => ({
  ...AS_IT_IS,
  server: new LiveServer({ engine: genericEngine, location }),
});

it("gives no new target to a search that goes on after the run has ended", async () => {
  const servers = new Servers(builtinFormats, {});
  expect(await servers.targetFor(setUpAt("http://first.invalid"))).toHaveProperty("observe");
  await servers.close();
  await expect(servers.targetFor(setUpAt("http://second.invalid"))).rejects.toThrow("has ended");
});
