// Each adapter in front of a real server, through the official SDKs. The same request without it is the twin.
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { ADAPTERS } from "../../src/core/adapters.ts";
import { NOTE, openai } from "../apis/clients.js";
import { brief, cleanUp, start } from "../support/cli.js";
import { libraryResults } from "../support/library.js";
import { build } from "../support/needs.js";
import { describeWith } from "../support/suite.js";
import { exchangesIn, noteCall } from "../support/traffic.js";
import { proxiedServer, THOUGHT, thinking } from "./proxied-server.js";
import { APIS, ask, askBothWays, SDKS, user } from "./sdks.js";

afterAll(cleanUp);

const POSTED = { calls: [{ name: "post_note", input: { text: "hi" } }], ended: true };
const MODES = ["whole", "streamed"];

const bodyOf = ({ body }) => JSON.parse(Buffer.from(body));
const adaptersOf = ({ changes = [] }) => [...new Set(changes.map(({ adapter }) => adapter))];

for (const number of [8224, 8606, 9222])
  describeWith([build(number)], `the adapters on build ${number}`, () => {
    let server;
    let post;
    beforeAll(async () => {
      server = await proxiedServer(number, { adapt: ADAPTERS });
      post = user(await server.cue(thinking(noteCall("hi"))));
    });

    describe.each(APIS)("on the %s API", (api) => {
      const sdk = SDKS[api];
      const streamed = sdk.events ? "events" : "streamed";

      it("leave a request alone that needs none of them", async () => {
        expect(await ask(api, server.url, sdk.request([post]))).toMatchObject(POSTED);
        const [{ request, clientRequest, clientResponse, changes }] = await server.latest();
        expect(bodyOf(request)).toEqual(sdk.request([post]));
        expect([clientRequest, clientResponse, changes]).toEqual([undefined, undefined, undefined]);
      });

      it("merge-system gets a later system message into the prompt, and keeps the cached start", async () => {
        const opening = [user("Hello."), { role: "system", content: "It is Monday." }];
        const greeting =
          api === "responses"
            ? { type: "message", content: [{ type: "output_text", text: "Hi." }] }
            : { content: "Hi." };
        const answered = [...opening, { role: "assistant", ...greeting }];
        const request = sdk.request([...answered, { role: "system", content: "It is Tuesday." }, post]);
        await expect(sdk.whole(server.direct, request)).rejects.toThrow(/must be at the beginning/);
        await sdk.whole(server.url, sdk.request(opening));
        expect(await ask(api, server.url, request)).toMatchObject(POSTED);
        const [first, second] = await server.latest(2);
        expect(second.prompt).toMatch(/Hello.*Monday.*assistant.*Tuesday/s);
        expect(JSON.stringify(bodyOf(second.request))).toMatch(/Monday.*Hi\..*Tuesday/);
        expect(second.prompt.slice(0, first.prompt.length)).toBe(first.prompt);
        expect([bodyOf(second.clientRequest), adaptersOf(second)]).toEqual([request, ["merge-system"]]);
      });

      it("keep-reasoning and keep-call-ids restore what the client dropped and rewrote", async () => {
        const [call] = (await ask(api, server.url, sdk.request([post]), streamed)).calls;
        const request = sdk.request([post, ...sdk.sendBack({ ...call, id: "mine" }, "Posted.")]);
        await sdk.whole(server.url, request);
        const [exchange] = await server.latest();
        expect(adaptersOf(exchange)).toEqual(["keep-reasoning", "keep-call-ids"]);
        expect(JSON.stringify(bodyOf(exchange.request))).toContain(THOUGHT);
        expect(exchange.prompt).toContain(`Result of ${call.id}: Posted.`);
        if (number === 9222) expect(exchange.prompt).toContain(THOUGHT);
      });

      it("flatten-tools drops a hosted tool, and says so", async () => {
        const request = sdk.request([post]);
        const type = api === "messages" ? "web_search_20250305" : "web_search";
        request.tools.push({ type, ...(api === "messages" && { name: "web_search" }) });
        expect(await ask(api, server.url, request)).toMatchObject(POSTED);
        const [{ changes, prompt }] = await server.latest();
        expect(changes).toMatchObject([{ adapter: "flatten-tools", message: expect.stringContaining(type) }]);
        expect(prompt).not.toContain("web_search");
      });

      it("relax-schemas takes out the keyword that breaks the grammar, and no other", async () => {
        const tags = (pattern) => ({ type: "array", maxItems: 3, items: { type: "string", ...pattern } });
        const noteWith = (pattern) => ({
          ...NOTE,
          parameters: {
            ...NOTE.parameters,
            properties: { ...NOTE.parameters.properties, tags: tags(pattern) },
          },
        });
        const request = sdk.request([post], [noteWith({ pattern: "[a-z]+" })]);
        await expect(sdk.whole(server.direct, request)).rejects.toThrow(/Pattern must start/);
        expect(await ask(api, server.url, request)).toMatchObject(POSTED);
        const [exchange] = await server.latest();
        expect(bodyOf(exchange.request)).toEqual(sdk.request([post], [noteWith({})]));
      });

      describe("tools-before-format", () => {
        const schema = {
          type: "object",
          properties: { done: { const: true } },
          required: ["done"],
          additionalProperties: false,
        };
        const formatted = (turn) => ({ ...sdk.request([turn]), ...sdk.format(schema) });

        it("lets the model call a tool", async () => {
          expect(await askBothWays(api, server.url, formatted(post), streamed)).toMatchObject([
            POSTED,
            POSTED,
          ]);
          expect((await server.latest(2)).map(adaptersOf)).toEqual(Array(2).fill(["tools-before-format"]));
        });

        it("gives the client an answer that is in the format already", async () => {
          const turn = user(await server.cue(thinking('{"done":true}')));
          expect(JSON.parse((await ask(api, server.url, formatted(turn), streamed)).content)).toEqual({
            done: true,
          });
          expect((await server.latest())[0].changes).toMatchObject([{ code: "format-held" }]);
        });

        it.each(["whole", streamed])("asks again for one that is not, %s", async (mode) => {
          const turn = user(await server.cue(thinking("All done.")));
          const { content } = await ask(api, server.url, formatted(turn), mode);
          // These builds heed a format only on the chat API.
          if (api === "chat") expect(JSON.parse(content)).toEqual({ done: true });
          else expect(content).toBe("All done.");
          const [first, second] = await server.latest(2);
          const { tools, ...withoutTools } = bodyOf(first.clientRequest);
          expect([first.withheld, second.withheld]).toEqual([true, undefined]);
          expect(bodyOf(second.request)).toEqual(withoutTools);
        });
      });
    });

    describe.each(MODES)("flatten-tools, %s,", (mode) => {
      const PATCH =
        "<tool_call>\n<function=patch>\n<parameter=input>\n+ one\n</parameter>\n</function>\n</tool_call>";
      const CUSTOM = { name: "patch", description: "Applies a patch" };

      it("gives a Responses client the call of a tool in a namespace, and takes it back", async () => {
        const { request, [mode]: send } = SDKS.responses;
        const tools = [{ type: "namespace", name: "board", description: "Notes", tools: request([]).tools }];
        const call = (await send(server.url, { ...request([post]), tools })).output.at(-1);
        expect(call).toMatchObject({ type: "function_call", namespace: "board", name: "post_note" });
        const { parsed_arguments, ...sentBack } = call;
        const result = { type: "function_call_output", call_id: call.call_id, output: post.content };
        await send(server.url, { ...request([post, sentBack, result]), tools });
        expect((await server.latest())[0].prompt).toContain(noteCall("hi"));
      });

      it("gives a Responses client the call of a custom tool", async () => {
        const { request, [mode]: send } = SDKS.responses;
        const turn = user(await server.cue(thinking(PATCH)));
        const { output } = await send(server.url, {
          ...request([turn]),
          tools: [{ type: "custom", ...CUSTOM }],
        });
        expect(output.at(-1)).toMatchObject({ type: "custom_tool_call", name: "patch", input: "+ one" });
        const [{ response, clientResponse }] = await server.latest();
        expect([response, clientResponse].map(({ body }) => body.includes("custom_tool_call"))).toEqual([
          false,
          true,
        ]);
      });

      it("gives a chat client the call of a custom tool", async () => {
        const turn = user(await server.cue(thinking(PATCH)));
        const request = { ...SDKS.chat.request([turn]), tools: [{ type: "custom", custom: CUSTOM }] };
        const { completions } = openai(server.url).chat;
        // The SDK's stream helper knows no custom calls, so a client reads the chunks itself.
        const reply = await completions.create({ ...request, stream: mode === "streamed" });
        const messages = [];
        if (reply.choices) messages.push(reply.choices[0].message);
        else for await (const { choices } of reply) messages.push(choices[0]?.delta ?? {});
        expect(messages.flatMap(({ tool_calls }) => tool_calls ?? [])).toMatchObject([
          { type: "custom", custom: { name: "patch", input: "+ one" } },
        ]);
      });
    });

    it("are not blamed on the client, and conform serve answers the client's own requests", async () => {
      const { results } = await libraryResults([server.out]);
      expect(results.flatMap(brief).filter((finding) => finding.includes(":client"))).toEqual([]);

      const [, url] = await start(["serve", server.out, "--port", "0"]).waitFor(/client at (\S+)\/v1/);
      const adapted = (await exchangesIn(server.out)).filter(
        ({ clientRequest, withheld }) => clientRequest && !withheld,
      );
      for (const { path, clientRequest, clientResponse, response } of adapted) {
        const answer = await fetch(url + path, { method: "POST", body: clientRequest.body });
        expect(await answer.text()).toBe(String((clientResponse ?? response).body));
      }
      expect(adapted.length).toBeGreaterThan(0);
    });
  });
