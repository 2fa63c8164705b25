// A model for a real llama-server that says whatever a test tells it to, so that raw output is known exactly.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { LlamaClient } from "../../dist/engines/llama-cpp/server/client.js";
import { LlamaProcess } from "../../dist/engines/llama-cpp/server/process.js";
import { freePort } from "../../dist/engines/server-process.js";
import { builtinFormats } from "../../dist/formats/builtin.js";
import { withCues } from "../../dist/puppet/cue.js";
import { puppetModel } from "../../dist/puppet/model.js";
import { spell, splitIntoPieces } from "../../dist/puppet/script.js";
import { vocabularyFor } from "../../dist/puppet/special-tokens.js";
import { EOS_ID, Vocabulary } from "../../dist/puppet/vocabulary.js";
import { TokenType } from "../../dist/templates/model-file.js";
import { atEnd, inRepo, scratch } from "./cli.js";

export const TEST_TEMPLATE = readFileSync(inRepo("test/support/tagged-tools.jinja"), "utf8");

/** A control token that no server preserves, and a token that looks like the end of its own log line. */
export const ODD_TOKENS = ["<|unkept|>", "'\n\n"];

export function scriptedModel({ template = TEST_TEMPLATE, format: id = "qwen3-coder", lag = 384 } = {}) {
  const format = builtinFormats.get(id);
  const spec = vocabularyFor(format, template);
  spec.tokens.push([ODD_TOKENS[0], TokenType.Control], [ODD_TOKENS[1], TokenType.Normal]);
  const vocabulary = new Vocabulary(spec);
  const path = join(scratch(), "scripted.gguf");
  writeFileSync(path, puppetModel(vocabulary, lag, template));

  const tokensOf = (output) =>
    spell(
      splitIntoPieces(
        output,
        [...format.markers, ...ODD_TOKENS],
        [{ type: "content", start: 0, end: output.length }],
      ),
      vocabulary,
      true,
    );

  /** The request that makes the server at `url` generate `output`. */
  async function cue(url, request, output, headers) {
    const client = new LlamaClient(new URL(url), { headers });
    const cues = tokensOf(output)
      .map((token) => Vocabulary.cue(token.id))
      .join("");
    const last = request.messages.length - 1;
    const tokens = await client.tokenize(await client.prompt(withCues(request, last, cues)));
    const padding = lag - (tokens.length - 1 - tokens.findIndex((token) => token >= vocabulary.size));
    return {
      model: "scripted",
      temperature: 0,
      ...withCues(request, last, cues + Vocabulary.cue(EOS_ID).repeat(padding)),
    };
  }
  const command = (binary, ...args) => [
    binary.path,
    "-m",
    path,
    "--jinja",
    "-c",
    "16384",
    "-t",
    "1",
    ...args,
  ];
  return { path, cue, command, tokensIn: (output) => tokensOf(output).length - 1 };
}

/** Starts a server as a user would, without conform. */
export async function startServer(command) {
  const port = await freePort();
  const server = new LlamaProcess([...command, "--port", String(port)], new URL(`http://127.0.0.1:${port}`));
  atEnd(() => server.stop("SIGKILL"));
  await server.ready();
  return { server, url: server.url.origin };
}
