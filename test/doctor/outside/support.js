// A model that answers the doctor's own requests on a real server, and a gateway that hides which server that is.
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer, request as httpRequest } from "node:http";
import { join } from "node:path";
import { PROFILES } from "../../../src/cases/profiles/cases.ts";
import { doctor } from "../../../src/diagnose/doctor.ts";
import { builtinFormats } from "../../../src/formats/builtin.ts";
import { puppetModel } from "../../../src/puppet/model.ts";
import { spell, splitIntoPieces } from "../../../src/puppet/script.ts";
import { vocabularyFor } from "../../../src/puppet/special-tokens.ts";
import { EOS_ID, Vocabulary } from "../../../src/puppet/vocabulary.ts";
import { TokenType } from "../../../src/templates/model-file.ts";
import { atEnd, scratch } from "../../support/cli.js";
import { startServer, TEST_TEMPLATE } from "../../support/scripted-model.js";

const LAG = 200;
const GENERATION_PROMPT = "{%- if add_generation_prompt -%}";
/** Those of `<|im_start|>assistant\n`. */
const TOKENS_AFTER_CUES = 11;
const FORMAT = builtinFormats.get("qwen3-coder");

/** With these as tokens, a request has about as many as a real tokenizer gives it. */
const WORDS = new Set([
  ...JSON.stringify(Object.values(PROFILES).map(({ fields }) => fields)).match(/[A-Za-z]{4,}|\d{4,}/g),
  ...['": "', '", "', '": {"', '"}, "', '": ', "The ", " the", " and", " cat", " old", " red", " house"],
]);

function writeCall({ name, arguments: values }) {
  const parameters = Object.entries(values).map(
    ([key, value]) =>
      `<parameter=${key}>\n${typeof value === "string" ? value : JSON.stringify(value)}\n</parameter>\n`,
  );
  return `<tool_call>\n<function=${name}>\n${parameters.join("")}</function>\n</tool_call>`;
}

/** What a good model writes for each of the doctor's two tasks. */
export const goodAnswers = (client) => ({
  "to read the file": writeCall(PROFILES[client].read("/a")),
  "to change the file": writeCall(PROFILES[client].edit("/a", "x", "y")),
});

/** Its template cues each answer where a message holds that answer's key. */
export function answeringModel(template, answers) {
  const spec = vocabularyFor(FORMAT, template);
  const words = [...WORDS].filter((word) => !"assistant".includes(word));
  spec.tokens.push(
    ["<|im_start|>", TokenType.Control],
    ...words.map((word) => [word, TokenType.UserDefined]),
  );
  const vocabulary = new Vocabulary(spec);
  const branches = Object.entries(answers).map(([key, output]) => {
    const pieces = splitIntoPieces(output, FORMAT.markers, [
      { type: "content", start: 0, end: output.length },
    ]);
    const ids = spell(pieces, vocabulary, true).map(({ id }) => id);
    const cues = [...ids, ...Array(LAG + 1 - TOKENS_AFTER_CUES - ids.length).fill(EOS_ID)].map(
      Vocabulary.cue,
    );
    return `{%- if '${key}' in (messages | tojson) -%}{{- '${cues.join("")}' -}}{%- endif -%}`;
  });
  const path = join(scratch(), "answering.gguf");
  const cued = template.replace(GENERATION_PROMPT, () => branches.join("") + GENERATION_PROMPT);
  writeFileSync(path, puppetModel(vocabulary, LAG, cued));
  return path;
}

export async function startAnswering(
  binary,
  { client, template = TEST_TEMPLATE, answers, context = 32_768, jinja = "--jinja" },
) {
  const model = answeringModel(template, answers ?? goodAnswers(client));
  const flags = [jinja, "-c", String(context), "-np", "1", "-t", "1"];
  return (await startServer([binary.path, "-m", model, ...flags])).url;
}

/**
 * Passes on only the requests for replies, and lists them in `sent` with the tokens that the server counted.
 * `answer` may answer in the server's place, and `edit` may change a whole reply.
 */
export async function startGateway(upstream, { model = "model", root = "/v1", answer, edit } = {}) {
  const sent = [];
  const isRoute = (path) =>
    path.startsWith(root) && /^\/(?:chat\/|messages|responses)/.test(path.slice(root.length));
  const server = createServer(async (request, response) => {
    const reply = (status, value) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(value));
    if (model && request.url === `${root}/models`) return reply(200, { data: [{ id: model }] });
    if (request.method !== "POST" || !isRoute(request.url)) return reply(404, {});
    const body = Buffer.concat(await request.toArray()).toString();
    const entry = { path: request.url, request: JSON.parse(body), tokens: 0 };
    sent.push(entry);
    const own = await answer?.(entry.request, response);
    if (own) return response.headersSent || reply(...own);
    const [passed] = await once(
      httpRequest(upstream + request.url, { method: "POST", agent: false }).end(body),
      "response",
    );
    const text = Buffer.concat(await passed.toArray()).toString();
    const counts = text.matchAll(
      /"(?:prompt_tokens|input_tokens|cache_read_input_tokens|n_prompt_tokens)":(\d+)/g,
    );
    entry.tokens = [...counts].reduce((sum, [, count]) => sum + Number(count), 0);
    if (edit && passed.statusCode === 200 && !entry.request.stream)
      return reply(200, edit(JSON.parse(text), entry.request));
    response.writeHead(passed.statusCode, { "content-type": passed.headers["content-type"] }).end(text);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  atEnd(() => server.close().closeAllConnections());
  const countTokens = () => sent.reduce((sum, { tokens }) => sum + tokens, 0);
  return { url: `http://127.0.0.1:${server.address().port}`, sent, countTokens };
}

export async function checkFromOutside(url, client, options = {}) {
  const { checks } = await doctor({
    server: [url],
    addressOnly: true,
    client: [client],
    out: scratch(),
    ...options,
  });
  return checks[0];
}

export const listCodes = ({ findings }) =>
  findings.filter(({ severity }) => severity === "error").map(({ layer, code }) => `${layer}/${code}`);
