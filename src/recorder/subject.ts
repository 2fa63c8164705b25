import { bodyText, TOO_LARGE } from "../apis/body.js";
import { decodeRequest } from "../apis/chat.js";
import { dialectOfExchange, requestIn } from "../apis/dialects.js";
import { noteLimit } from "../apis/responses/reply.js";
import { promptOpensThinking, type Registry } from "../formats/registry.js";
import { templateInProps } from "../llama/props.js";
import type { Exchange } from "../model/exchange.js";
import { sendsBackTooDeep } from "../model/history.js";
import { asObject, asString, tryParseJson } from "../model/json.js";
import { nestsTooDeep, TOO_DEEP } from "../model/nesting.js";
import type { Observed } from "../model/observation.js";
import { declaredTools, lastMessage, messageText, tokenLimitOf } from "../model/request.js";
import type { Subject } from "../model/subject.js";
import { clip, plural } from "../model/text.js";

/** Sees an exchange as a case with no expectation, so that any target can run it. */
export function subjectOfExchange(
  exchange: Exchange,
  file: string,
  formats: Registry,
): Subject & { recorded: Observed } {
  const { api, decodeReply } = dialectOfExchange(exchange);
  const sent = decodeRequest(exchange.request);
  const { request, native } = requestIn(api, sent ?? {});
  const { attempt, envelope } = decodeReply(exchange, request);
  const { server, prompt, raw } = exchange;
  const context = asObject(server?.props.default_generation_settings).n_ctx;
  if (api === "responses") noteLimit(attempt, asObject(envelope.usage).total_tokens, context);
  const template = templateInProps(server?.props, declaredTools(request).length > 0);
  const format = formats.recognise({ template, prompt, output: raw?.text });
  const last = lastMessage(request);
  const text = clip(messageText(last).trim().replace(/\s+/g, " "), 70);
  // Of a server that we did not start, `__verbose` may still show the one flag that moves text.
  const reasoningFormat = asString(
    asObject(asObject(envelope.__verbose).generation_settings).reasoning_format,
  );
  const serverArgs =
    server?.args ?? (reasoningFormat === "none" ? ["--reasoning-format", "none"] : undefined);
  const tooDeep =
    attempt.tooDeep || (sent ? sendsBackTooDeep(request) : nestsTooDeep(bodyText(exchange.request) ?? ""));
  const skipped = exchange.oversized ? TOO_LARGE[exchange.oversized] : tooDeep ? TOO_DEEP : undefined;
  const converted = exchange.converted === undefined ? undefined : asObject(tryParseJson(exchange.converted));
  // An error in place of a reply has no finish reason.
  const usedAllTokens =
    !raw?.eos && raw?.stop === undefined && (raw?.tokens?.length ?? 0) >= (tokenLimitOf(request) ?? Infinity);
  const reachedLimit = attempt.failure ? usedAllTokens : attempt.reply?.finishReason === "length";
  const notes = [
    !raw && `No raw output: ${exchange.rawMissing ?? "it was not captured"}.`,
    exchange.repair &&
      `--repair gave the client ${plural(exchange.repair.calls.length, "call")} from ${exchange.repair.field}.`,
  ];
  return {
    id: exchange.id,
    title: last.role === "tool" ? `After the tool result ${text}` : text,
    tags: [],
    file,
    api,
    request,
    native,
    serverArgs: serverArgs ?? [],
    format: format?.id,
    output: skipped ? undefined : raw?.text,
    thinkingOpen: format && prompt !== undefined ? promptOpensThinking(format, prompt) : undefined,
    cutOff: attempt.aborted === true || raw?.unfinished === true || reachedLimit,
    live: !skipped,
    expectedFindings: [],
    recorded: {
      author: "model",
      parser: "server",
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
      ],
      serverArgs,
      template,
      note: notes.filter(Boolean).join(" ") || undefined,
      ...(skipped && { skipped }),
    },
  };
}
