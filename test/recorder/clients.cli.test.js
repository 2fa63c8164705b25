// Whom the recorder answers, and that it keeps its clients apart.
import { once } from "node:events";
import { createServer, request } from "node:http";
import { afterEach, describe, expect, it } from "vitest";
import { record } from "../../dist/index.js";
import { atEnd, cleanUp, scratch } from "../support/cli.js";
import { chat, completion, mockServer } from "../support/traffic.js";

afterEach(cleanUp);

async function recorderBefore(upstream, options) {
  const traffic = await record({ upstream, out: scratch(), ...options });
  atEnd(traffic.stop);
  return traffic;
}

describe("the check of the host", () => {
  /** `heard` gets the credentials of each request that reaches the server's own route. */
  async function guardedServer(options) {
    const heard = [];
    const server = createServer(({ url, headers }, response) => {
      if (url === "/own") heard.push(headers.authorization);
      response.writeHead(url === "/own" ? 200 : 404).end();
    });
    server.on("upgrade", ({ headers }, socket) => {
      heard.push(headers.authorization);
      socket.end("HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n");
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    atEnd(() => server.close());
    const traffic = await recorderBefore(`http://ann:secret@127.0.0.1:${server.address().port}`, options);
    return { ...traffic, heard };
  }

  /** The connection goes to `url`, whatever the header says. */
  const statusFor = (url, host, upgrade) =>
    new Promise((resolve, reject) => {
      const headers = { host, ...(upgrade && { connection: "Upgrade", upgrade }) };
      const done = ({ statusCode, socket }) => {
        socket.destroy();
        resolve(statusCode);
      };
      request(`${url}/own`, { headers, agent: false })
        .on("response", done)
        .on("upgrade", done)
        .on("error", reject)
        .end();
    });

  const OWN = [
    "localhost",
    "LocalHost:1",
    "127.0.0.1:8090",
    "[::1]:8090",
    "host.docker.internal:8090",
    "box.test:80",
  ];
  const FOREIGN = [
    "page.test",
    "localhost.page.test",
    "127.0.0.1.page.test:80",
    "page.test@localhost",
    "a.box.test",
  ];

  it.each([
    ["a request", undefined, 200],
    ["a WebSocket", "websocket", 101],
    ["an offer of HTTP/2", "h2c", 200],
  ])("passes %s on, with the server's password, only under a name of ours", async (_, upgrade, status) => {
    const { url, heard } = await guardedServer({ allowHost: ["Box.test:8090"] });
    for (const host of FOREIGN) expect([host, await statusFor(url, host, upgrade)]).toEqual([host, 403]);
    expect(heard).toEqual([]);
    for (const host of OWN) expect([host, await statusFor(url, host, upgrade)]).toEqual([host, status]);
    expect(heard).toEqual(OWN.map(() => `Basic ${btoa("ann:secret")}`));
  });

  it("holds however loopback is named, and tells the user once how to allow a name", async () => {
    const { url, warnings, stop } = await guardedServer({ host: "localhost" });
    for (const host of ["box.test:1", "box.test:2"]) expect(await statusFor(url, host)).toBe(403);
    expect(await statusFor(url, "localhost")).toBe(200);
    await stop();
    expect(warnings.filter((warning) => warning.includes("--allow-host box.test"))).toHaveLength(1);
  });

  it.each(["", "*", "http://box.test"])('refuses to allow "%s", which is no name', async (name) => {
    await expect(guardedServer({ allowHost: [name] })).rejects.toThrow(/allow-?host/i);
  });
});

it.each(["authorization", "x-api-key"])(
  "gives each client with a key in %s its own reasoning and ids",
  async (header) => {
    const callWith = (id) => [{ id, type: "function", function: { name: "note", arguments: "{}" } }];
    const got = [];
    const server = await mockServer(({ headers }, response, body) => {
      got.push(JSON.parse(body).messages[1]);
      const key = headers[header];
      response.end(
        completion({ reasoning_content: `Of ${key}.`, tool_calls: callWith(`${key}-1`) }, "tool_calls"),
      );
    });
    const { url } = await recorderBefore(server.url, { adapt: ["keep-reasoning", "keep-call-ids"] });
    const ask = async (key, ...later) =>
      (
        await chat(
          url,
          { messages: [{ role: "user", content: "Go." }, ...later] },
          { headers: { [header]: key } },
        )
      ).text();
    const sentBack = { role: "assistant", tool_calls: callWith("mine") };

    for (const key of ["ann", "bob"]) await ask(key);
    for (const key of ["ann", "bob", "eve"])
      await ask(key, sentBack, { role: "tool", tool_call_id: "mine", content: "ok" });
    expect(got.slice(2).map((turn) => [turn.reasoning_content, turn.tool_calls[0].id])).toEqual([
      ["Of ann.", "ann-1"],
      ["Of bob.", "bob-1"],
      [undefined, "mine"],
    ]);
  },
);
