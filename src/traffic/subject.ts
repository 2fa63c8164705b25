import { bodyText, decodeRequest, explainUndecoded, TOO_LARGE } from "../apis/body.js";
import { dialectOfExchange, requestIn } from "../apis/dialects.js";
import { noteLimit } from "../apis/responses/reply.js";
import { SHAPES } from "../apis/shapes.js";
import type { AdapterName } from "../core/adapters.js";
import { recogniseClient } from "../core/clients.js";
import type { Exchange } from "../core/exchange.js";
import { sendsBackTooDeep } from "../core/history.js";
import { nestsTooDeep, TOO_DEEP } from "../core/nesting.js";
import type { Observed } from "../core/observation.js";
import {
  type Api,
  declaredTools,
  lastMessage,
  messageText,
  readTokenLimit,
  type Tool,
} from "../core/request.js";
import type { Subject } from "../core/subject.js";
import { chooseTraits, explainMissingOutput, identifyEngine } from "../engines/registry.js";
import type { Registry } from "../formats/registry.js";
import { promptOpensThinking } from "../formats/thinking.js";
import { asObject, type JsonObject, tryParseJson } from "../util/json.js";
import { clip, plural } from "../util/text.js";
import { describeRepair, listChanges, readClientView, readRepairedReply } from "./recording/client-view.js";

/** Enough for a title, however much of it is white space. */
const TITLE_SOURCE_LENGTH = 10_000;

/** Under the names that the server knew. */
function readTools(api: Api, request: JsonObject, flattened: boolean): Tool[] {
  return declaredTools(
    requestIn(api, flattened ? SHAPES[api].flattenTools(request).request : request).request,
  );
}

/** Sees an exchange as a case with no expectation, so that any target can run it. */
export function subjectOfExchange(
  exchange: Exchange,
  file: string,
  formats: Registry,
): Subject & { recorded: Observed } {
  const { api, decodeReply, explainOtherPurpose } = dialectOfExchange(exchange);
  const sent = decodeRequest(exchange.request);
  const { request, native } = requestIn(api, sent ?? {});
  const { attempt, envelope, otherChoices = [], unreadChoices } = decodeReply(exchange, request);
  const { server, prompt, raw, rebuilt } = exchange;
  const engine = identifyEngine(exchange);
  const withTools = declaredTools(request).length > 0;
  const described = engine.describe(server, { withTools, envelope });
  const { template, contextSize, settings: serverArgs } = described;
  if (api === "responses") noteLimit(attempt, asObject(envelope.usage).total_tokens, contextSize);
  const format = formats
    .withCarried(exchange.declaredFormats)
    .recognise({ format: described.format, template, prompt, output: raw?.text });
  const last = lastMessage(request);
  const text = clip(messageText(last).trim().slice(0, TITLE_SOURCE_LENGTH).replace(/\s+/g, " "), 70);
  const tooDeep =
    attempt.tooDeep || (sent ? sendsBackTooDeep(request) : nestsTooDeep(bodyText(exchange.request) ?? ""));
  const pastLimit = exchange.oversized ? TOO_LARGE[exchange.oversized] : tooDeep ? TOO_DEEP : undefined;
  const unreadable = exchange.unreadable ?? explainUndecoded(exchange.request, exchange.response);
  const skipped = pastLimit ?? unreadable ?? (sent && explainOtherPurpose?.(sent));
  const converted = exchange.converted === undefined ? undefined : asObject(tryParseJson(exchange.converted));
  // An error in place of a reply has no finish reason.
  const usedAllTokens =
    !raw?.eos &&
    raw?.stop === undefined &&
    (raw?.tokens?.length ?? 0) >= (readTokenLimit(request) ?? Infinity);
  const reachedLimit = attempt.failure ? usedAllTokens : attempt.reply?.finishReason === "length";
  const notes = [
    rebuilt?.note,
    !raw && !rebuilt && `No raw output: ${explainMissingOutput(exchange) ?? "it was not captured"}.`,
    unreadChoices && `Not judged: ${plural(unreadChoices, "choice")} that the request did not ask for.`,
    exchange.repair && describeRepair(exchange.repair).message,
  ];
  const changes = listChanges(exchange);
  const client = skipped ? undefined : readClientView(exchange);
  const uses = (name: AdapterName): boolean => changes.some(({ adapter }) => adapter === name);
  // The model knows renamed parameters only by their other names.
  const unrelaxed = uses("relax-schemas") && !uses("rename-parameters") ? client?.request : undefined;
  return {
    id: exchange.id,
    title: last.role === "tool" ? `After the tool result ${text}` : text,
    tags: [],
    file,
    client: rebuilt?.client ?? recogniseClient(exchange.request.headers["user-agent"]),
    api,
    request,
    native,
    serverArgs: serverArgs ?? [],
    format: format?.id,
    formatDeclaration: format && !formats.has(format) ? format.declaration : undefined,
    output: skipped ? undefined : raw?.text,
    thinkingOpen: format && prompt !== undefined ? promptOpensThinking(format, prompt) : undefined,
    cutOff: attempt.aborted === true || raw?.unfinished === true || reachedLimit,
    live: !skipped && !rebuilt?.lacks.includes("conversation"),
    expectedFindings: [],
    proxied: changes.length > 0 ? { changes, client } : undefined,
    unrelaxedTools: unrelaxed && readTools(api, unrelaxed, uses("flatten-tools")),
    repairedReply: skipped ? undefined : readRepairedReply(exchange),
    recorded: {
      author: "model",
      parser: "server",
      engine: chooseTraits(engine, [attempt]),
      attempts: [
        {
          ...attempt,
          raw: raw?.text,
          rawUnfinished: raw?.unfinished,
          stopString: raw?.stop,
          endedByModel: raw?.eos,
          vanished: raw?.vanished,
          grammarError: exchange.grammarError,
          prompt,
          converted,
        },
        ...otherChoices.map((choice) => ({ ...choice, prompt, converted })),
      ],
      contextSize,
      serverArgs,
      template,
      note: notes.filter(Boolean).join(" ") || undefined,
      ...(rebuilt && { rebuilt, unfinished: rebuilt.noAnswer }),
      ...(skipped && { skipped }),
    },
  };
}
