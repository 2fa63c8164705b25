// A render server that the user started, with a tokenizer and parsers of their choice.
import { decodeReply } from "../../../apis/chat/reply.js";
import type { Piece } from "../../../puppet/script.js";
import { ConformError } from "../../../util/errors.js";
import { displayUrl, jsonBody } from "../../../util/http.js";
import { asIds, DERENDER_PATH, RENDER_PATH, type VllmClient } from "../client.js";
import { fetchModels } from "../facts.js";
import { vllmTraits } from "../traits.js";

/** It names the oldest release that replay was tried on. */
export const HOW_TO_INSTALL = "Install vLLM 0.35.0 or later with: pip install --upgrade vllm";

const PROBE_CALL = {
  id: "call00001",
  type: "function",
  function: { name: "probe", arguments: '{"key":"value"}' },
};

/** An earlier call, so that the prompt shows how the model writes one. */
const PROBE = {
  messages: [
    { role: "user", content: "Hi" },
    { role: "assistant", content: "", tool_calls: [PROBE_CALL] },
    { role: "tool", tool_call_id: PROBE_CALL.id, content: "Done" },
  ],
  tools: [
    {
      type: "function",
      function: {
        name: "probe",
        description: "A tool",
        parameters: { type: "object", properties: { key: { type: "string" } } },
      },
    },
  ],
  tool_choice: "auto",
};

/** A release that can derender a stream names the field that this request lacks. */
export async function derendersStreams(client: VllmClient): Promise<boolean> {
  const { response } = await client.post(DERENDER_PATH, { stream: true });
  return Buffer.from(response?.body ?? []).includes("generate_chunk");
}

/** Checks the server, and gives a prompt that shows its model's format. */
export async function inspectServer(client: VllmClient): Promise<string> {
  const server = displayUrl(client.url);
  await client.reach();
  if ((await fetchModels(client)) === undefined)
    throw new ConformError(`${server} refuses the key. Put it in CONFORM_API_KEY`);
  if (!(await derendersStreams(client)))
    throw new ConformError(
      `${server} cannot derender a stream. Start it with "vllm launch render". ${HOW_TO_INSTALL}`,
    );
  const transfer = await client.post(RENDER_PATH, PROBE);
  const { failure } = decodeReply(transfer, {}).attempt;
  if (failure && vllmTraits.classifyError(failure).kind === "tools-disabled")
    throw new ConformError(
      `${server} parses no calls. Start it with --enable-auto-tool-choice and --tool-call-parser`,
    );
  const ids = asIds(jsonBody(transfer)?.token_ids);
  return (await client.detokenize(ids)) ?? "";
}

/** Cuts an output as the server's own tokenizer does, and streams it one token at a time. */
export async function encodeOnServer(
  client: VllmClient,
  pieces: readonly Piece[],
  endToken: string | undefined,
): Promise<number[][] | undefined> {
  const text = pieces.map((piece) => piece.text).join("");
  const ids = await client.tokenize(text);
  if (!ids || (await client.detokenize(ids)) !== text) return undefined;
  const end = endToken === undefined ? [] : await client.tokenize(endToken);
  // Spelt out, the usual end token of the format would be text to this model.
  return [...ids, ...(end?.length === 1 ? end : [])].map((id) => [id]);
}
