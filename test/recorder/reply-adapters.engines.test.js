// The adapters that change a reply, together with repair, in front of a real server.
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { cleanUp } from "../support/cli.js";
import { build } from "../support/needs.js";
import { describeWith } from "../support/suite.js";
import { proxiedServer, thinking } from "./proxied-server.js";
import { APIS, ask, SDKS, user } from "./sdks.js";

afterAll(cleanUp);

const planWith = (name) => ({
  name: "plan",
  description: "Plan a step",
  parameters: { type: "object", properties: { [name]: { type: "string" } }, required: [name] },
});
const CALL =
  "<tool_call>\n<function=plan>\n<parameter=description_>\n  milk\n</parameter>\n</function>\n</tool_call>";

describeWith([build(9222)], "the adapters that change a reply", () => {
  let server;
  beforeAll(async () => {
    const adapt = ["rename-parameters", "retry-empty", "keep-reasoning"];
    server = await proxiedServer(9222, { adapt, repair: true });
  });

  describe.each(APIS.flatMap((api) => ["whole", "streamed"].map((mode) => [api, mode])))(
    "%s, %s",
    (api, mode) => {
      async function askFor(output) {
        const { tools } = SDKS.chat.request([], [planWith("description_")]);
        const cue = await server.cue(thinking(output), { tools });
        return ask(api, server.url, SDKS[api].request([user(cue)], [planWith("description")]), mode);
      }

      it("a repaired call gets its parameter's own name", async () => {
        const calls = [{ name: "plan", input: { description: "  milk" } }];
        expect(await askFor(CALL)).toMatchObject({ calls, ended: true });
      });

      it("the third empty reply is given", async () => {
        expect(await askFor("")).toMatchObject({ content: "", calls: [], ended: true });
        expect((await server.latest(4)).map(({ withheld }) => withheld)).toEqual([
          undefined,
          true,
          true,
          undefined,
        ]);
      });
    },
  );
});
