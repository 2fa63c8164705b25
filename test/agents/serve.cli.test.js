// `conform serve`, asked by a second run of an agent.
import { afterAll, expect, it } from "vitest";
import { cleanUp, scratch, start } from "../support/cli.js";
import { har } from "../support/har.js";

afterAll(cleanUp);

const REQUESTS = {
  messages: (run, task) => ({
    system: [{ type: "text", text: `x-anthropic-billing-header: cc_version=2.1.${run}; cch=0000${run};` }],
    messages: [
      { role: "user", content: task },
      { role: "system", content: `Today's date is 2026-01-0${run}.` },
    ],
    metadata: { user_id: `session ${run}` },
  }),
  responses: (run, task) => ({
    input: [
      {
        type: "message",
        id: `msg_${run}`,
        role: "user",
        content: `<current_date>2026-01-0${run}</current_date>`,
      },
      {
        type: "function_call_output",
        id: `fco_${run}`,
        call_id: "a",
        output: `Chunk ID: ab${run}\nWall time: 0.0${run} seconds\nOutput:\n${task}`,
      },
    ],
    prompt_cache_key: `session ${run}`,
    client_metadata: { turn_id: `turn ${run}` },
  }),
};

it.for(Object.keys(REQUESTS))("answers a new session on /v1/%s, but no other task", async (api) => {
  const body = (run, task = "Fix it.") => ({
    messages: undefined,
    tools: undefined,
    ...REQUESTS[api](run, task),
  });
  const exchange = (run) => ({
    request: body(run),
    reply: `{"run":${run}}`,
    url: `http://localhost/v1/${api}`,
  });
  const cwd = scratch({ "t.har": har(exchange(1), exchange(2)) });
  const [, url] = await start(["serve", "--port", "0", "t.har"], { cwd }).waitFor(/client at (\S+).*Ctrl-C/s);
  const ask = async (request) =>
    (await fetch(`${url}/${api}`, { method: "POST", body: JSON.stringify(request) })).json();

  // A recorded session still gets its own answer.
  expect(await ask(body(2))).toEqual({ run: 2 });
  expect(await ask(body(3))).toEqual({ run: 1 });
  const { error } = await ask(body(3, "Break it."));
  expect(error.differences).toMatchObject([{ received: expect.stringContaining("Break it.") }]);
});
