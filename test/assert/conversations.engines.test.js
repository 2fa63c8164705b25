// The rules that follow a conversation, and what `record` prints, on the traffic of a real server.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { CUE_RANGE } from "../../src/puppet/vocabulary.ts";
import { CLIENTS, cued } from "../apis/clients.js";
import { onBuild } from "../support/cases.js";
import { brief, cleanUp, conform, scratch, startRecorder } from "../support/cli.js";
import { libraryResults } from "../support/library.js";
import { build } from "../support/needs.js";
import { scriptedModel, TEST_TEMPLATE } from "../support/scripted-model.js";
import { describeWith } from "../support/suite.js";
import { chat, NOTE_REQUEST, noteCall } from "../support/traffic.js";
import { result, system, tool, user } from "./exchanges.js";

afterAll(cleanUp);

const { CONFORM_NEWER_BUILD } = process.env;
const BINARY = CONFORM_NEWER_BUILD ? { path: CONFORM_NEWER_BUILD } : build(9222);
const CONTEXT = 4096;
const RULES = "You keep the notes of a small bakery, and you post each one as it is given.";

describeWith([BINARY], "a recording of a real server", () => {
  /** The numbers of each conversation's exchanges. */
  const numbers = {};
  let printed;
  let stored;
  const resultsOf = (name) => numbers[name].map((number) => stored.results[number - 1]);

  beforeAll(async () => {
    // This template renders a call exactly as the model writes it.
    const model = scriptedModel({
      template: TEST_TEMPLATE.replace("'\\n<tool_call>", "'<tool_call>"),
      lag: 384,
    });
    const recorder = await startRecorder(["--", ...model.command(BINARY, "-np", "1", "-c", String(CONTEXT))]);
    const { url } = recorder;
    // An agent sends its earlier messages back as they were, with their cues. Only the last message's count.
    async function cue(address, request, output) {
      const plain = JSON.parse(JSON.stringify(request).replace(CUE_RANGE, ""));
      const { messages, ...rest } = await model.cue(address, plain, output);
      return { ...rest, messages: request.messages.with(-1, messages.at(-1)) };
    }
    let count = 0;
    function note(name) {
      numbers[name] = [...(numbers[name] ?? []), ++count];
    }
    async function ask(name, request, output, more) {
      const sent = await cue(url, { ...NOTE_REQUEST, ...request }, output);
      const { choices } = await (await chat(url, { ...sent, ...more })).json();
      note(name);
      return [...sent.messages, choices?.[0].message];
    }
    async function toolLoop(name, instructions) {
      let turns = [user(`Post the ${name} notes.`)];
      for (const turn of [1, 2, 3]) {
        const messages = [system(instructions(turn)), ...turns];
        const [, ...said] = await ask(name, { messages }, noteCall(`${name}-${turn}`));
        turns = [...said, result(said.at(-1).tool_calls[0].id, "Posted")];
      }
    }

    await toolLoop("healthy", () => RULES);
    await toolLoop("clock", (turn) => `It is 10:0${turn}. ${RULES}`);
    await toolLoop("second clock", (turn) => `It is 11:0${turn}. ${RULES}`);
    for (const [api, client] of Object.entries(CLIENTS)) {
      const opening = await cued({ cue }, url, api, client.request, noteCall(api));
      const [{ content }] = opening.messages ?? opening.input;
      const reply = await client.streamed(url, opening);
      const following = (text) => client.request(content[0].text, client.answer(reply, text));
      await client.streamed(url, await cued({ cue }, url, api, following, "Done."));
      note(api);
      note(api);
    }
    const loop = `${noteCall("a")}\n`.repeat(5);
    await ask("loop", { parallel_tool_calls: true }, loop, { max_tokens: model.tokensIn(loop) });
    await ask("too large", { messages: [user("x".repeat(CONTEXT))] }, "Done.");
    await ask("nearly full", { messages: [user("x".repeat(CONTEXT - 750))], tools: undefined }, "Done.");
    await ask("full", { messages: [user("x".repeat(CONTEXT - 500))], tools: undefined }, "word ".repeat(60));
    const response_format = { type: "json_schema", json_schema: { schema: { type: "object" } } };
    await ask("format", { tools: undefined, response_format }, '{"total": 3}');

    await recorder.waitFor(new RegExp(`^#${count} `, "m"));
    printed = await recorder.stop();
    await conform([recorder.folder, "--json", "results.json"], { cwd: recorder.cwd });
    stored = JSON.parse(readFileSync(join(recorder.cwd, "results.json"), "utf8"));
  });

  it.each(["healthy", "messages", "responses"])("finds the %s conversation served from the cache", (name) => {
    const [first, second] = resultsOf(name);
    expect(resultsOf(name).flatMap(brief)).not.toContainEqual(expect.stringMatching(/^cache-lost/));
    expect(second.usage).toMatchObject({ context_size: CONTEXT, reprocessed_tokens: 0 });
    expect(second.usage.cached_tokens).toBeGreaterThan(first.usage.prompt_tokens);
  });

  it("finds nothing in a tool loop, a prompt that just fits, or an answer in the format", () => {
    const results = ["healthy", "nearly full", "format"].flatMap(resultsOf);
    expect(results.map((each) => [each.status, ...brief(each)])).toEqual(Array(5).fill(["pass"]));
  });

  it("finds a clock in the system prompt, and its cost by the server's own counts", () => {
    const [first, second] = resultsOf("clock");
    const held = first.usage.prompt_tokens + first.usage.completion_tokens - 1;
    expect(second.findings).toMatchObject([
      { rule: "cache-lost", layer: "client", params: { tokens: held - second.usage.cached_tokens } },
    ]);
    expect(second.findings[0].params.seconds).toBeTypeOf("number");
  });

  it.each([
    ["too large", "refused"],
    ["full", "reply-cut"],
  ])("finds the overflow of a prompt that is %s", (name, code) => {
    expect(resultsOf(name)[0].findings[0]).toMatchObject({
      rule: "context-overflow",
      code,
      params: { contextSize: CONTEXT },
    });
  });

  it("finds a loop in one reply", () => {
    expect(brief(resultsOf("loop")[0])).toEqual(["repeated-call:unknown"]);
  });

  it("shows each prompt against the context, and a standing warning once", () => {
    const { prompt_tokens, cached_tokens } = resultsOf("healthy")[1].usage;
    const [lines] = printed.stdout.split("Faults by cause:");
    expect(lines).toMatch(
      new RegExp(`^#2 ok .*, ${prompt_tokens}/${CONTEXT} tokens, ${cached_tokens} cached$`, "m"),
    );
    expect(lines.match(/cache-lost/g)).toHaveLength(1);
    expect(printed.stderr).not.toMatch(/prompt_save|prompt cache update|cache state|better prompt/);
    expect(printed.stderr).toMatch(/server:.*exceeds the available context size/);
  });

  it("ends with the figures that the JSON has", () => {
    const { summary } = stored;
    const lost = stored.results.reduce((sum, { usage }) => sum + (usage.reprocessed_tokens ?? 0), 0);
    expect(summary).toMatchObject({
      turns: 18,
      conversations: 10,
      calls: 16,
      failed: 3,
      reprocessed_tokens: lost,
    });
    expect(summary.faults.find(({ rule }) => rule === "cache-lost")).toMatchObject({ exchanges: 4 });
    expect(summary.faults.map(({ rule }) => rule)).not.toContain("request-refused");
    expect(printed.stdout).toContain("18 turns in 10 conversations, with 16 calls.");
    expect(printed.stdout).toContain(`${summary.reprocessed_seconds.toFixed(1)} s for ${lost} tokens.`);
    expect(printed.stdout).toMatch(/^ +4 × cache-lost \(warning\) \[client\]/m);
  });
});

describeWith([build(9222)], "halving on a real server", () => {
  const guard = (condition) => `{%- if ${condition} -%}{{ raise_exception('No.') }}{%- endif -%}`;
  const template = [
    guard("mood == 'grim'"),
    `{%- for message in messages -%}${guard("message.content and 'plum' in message.content")}{%- endfor -%}`,
    `{%- for tool in tools or [] -%}${guard("'secret' in (tool.function.parameters.properties or {})")}`,
    `${guard("calm and tool.function.name == 'shout'")}{%- endfor -%}`,
    TEST_TEMPLATE,
  ].join("");
  const listOf = (name, pattern) =>
    tool(name, { codes: { type: "array", items: { type: "string", pattern } } });
  const many = Array.from({ length: 34 }, (_, index) => listOf(`t${index}`, "^[A-Z]{2}$"));
  const talk = ["A", "B", "C", "plum", "E"].map((content, at) => ({
    role: at % 2 ? "assistant" : "user",
    content,
  }));
  const ROWS = [
    [{ chat_template_kwargs: { calm: true, mood: "grim" } }, ["chat_template_kwargs.mood"]],
    [{ messages: talk }, ["messages[3]"]],
    [
      { tools: [tool("a"), tool("b", { name: { type: "string" }, secret: { type: "string", title: "S" } })] },
      ["tools[1].function.parameters.properties.secret"],
    ],
    [
      { tools: [tool("a"), tool("shout")], chat_template_kwargs: { calm: true } },
      ["tools[1]", "chat_template_kwargs.calm"],
    ],
    [
      { tools: many.with(20, listOf("t20", "^\\d+$")) },
      ["tools[20].function.parameters.properties.codes.items.pattern"],
    ],
    [{ messages: talk.slice(0, 3) }, undefined],
  ];

  it("finds the setting, message, property, pair or keyword that an error does not name", async () => {
    const cases = ROWS.map(([request], index) => [
      `cases/${index}.json`,
      { version: 1, request: { ...NOTE_REQUEST, ...request } },
    ]);
    const cwd = scratch({ ...Object.fromEntries(cases), "guarded.jinja": template });
    const { results } = await libraryResults(["cases", ...onBuild(9222).with(-1, "guarded.jinja")], { cwd });
    const found = results.map(({ findings }) => findings[0]?.params);
    expect(found.map((params) => params?.culprits)).toEqual(ROWS.map(([, paths]) => paths));
    expect(found.slice(0, -1).map(({ foundBy }) => foundBy)).toEqual(Array(5).fill("halving"));
  });
});
