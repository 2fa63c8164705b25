// Text that is in the wrong field, or in none.

import { changeClient, defineFault, fixedFault } from "../../core/fault.js";
import { quote } from "../../core/quote.js";
import type { Reply } from "../../core/reply.js";
import { isPrefilled } from "../../core/request.js";
import type { Layer } from "../../core/result.js";
import { type Format, toolNamed } from "../../formats/format.js";
import { isBroken } from "../../formats/parser.js";
import { templateHasThinking } from "../../formats/thinking.js";
import { anyOf, plural } from "../../util/text.js";
import { findMarkerInArguments } from "../argument-markers.js";
import { isQuoted } from "../asked.js";
import { isOpen, keepsThinkingInContent, looksForCalls, templateLacksFormat } from "../comparable-fields.js";
import { isWordLike, markerPattern, outsideCode, withoutMarkers } from "../markers.js";
import type { Rule, RuleContext, Verdict } from "../rule-context.js";
import { findStrayCall } from "../stray-calls.js";
import {
  adviceByLayer,
  adviceFor,
  CHECK_MODEL,
  compareRawOutput,
  howToSettle,
  narrowDown,
  tryOwnTemplate,
} from "./advice.js";
import { repairIfCertain, tryAdapter } from "./proxy-advice.js";
import { asWarning, type Blame, BY_RAW_OUTPUT, error, judgedReply, warning } from "./verdict.js";

/** A marker that stands between the words of a sentence is more likely talked about than leaked. */
function isMention(content: string, { text, offset }: { text: string; offset: number }): boolean {
  return (
    /\S $/.test(content.slice(Math.max(0, offset - 2), offset)) &&
    /^(?: \S|[.,;:?!)])/.test(content.slice(offset + text.length, offset + text.length + 2))
  );
}

const thinkTag = defineFault(
  "think-tag",
  ({ tag, opening }: { tag: string; opening: boolean }) =>
    opening ? `The content starts with ${tag}.` : `The content holds a lone ${tag}.`,
  ["opening"],
);
const markerInName = defineFault(
  "marker-in-name",
  ({ tool }: { tool: string }) => `A marker is stuck to the name ${tool}.`,
);
const markerInContent = defineFault(
  "marker-in-content",
  ({ marker }: { marker: string }) => `The content holds the marker ${marker}.`,
  ["marker"],
);
const markerInArgument = defineFault(
  "marker-in-argument",
  ({ marker, tool }: { marker: string; tool: string }) =>
    `An argument of ${tool} holds the marker ${marker}.`,
  ["marker"],
);
const markupCopied = defineFault(
  "markup-copied",
  ({ path }: { path: string }) =>
    `The client sent this broken markup back in ${path}, and the model has copied it.`,
);
const WAS_REASONING = fixedFault(
  "was-reasoning",
  "The content begins with the text that an earlier reply to the same question gave as reasoning.",
);
const noAnswer = defineFault(
  "no-answer",
  ({ onlyReasoning, tokens }: { onlyReasoning: boolean; tokens?: number }) =>
    `The reply has ${onlyReasoning ? "only reasoning" : "no content and no call"}${tokens === undefined ? "" : `, from ${plural(tokens, "token")}`}.`,
  ["onlyReasoning"],
);

function blameThinking(context: RuleContext, tag: string): Blame {
  const { reading, format, attempt, observed } = context;
  const checkSetting = adviceFor(context, "parse-reasoning");
  if (!reading) return ["unknown", [...checkSetting, ...howToSettle(context)]];
  if (reading.reply.content.includes(tag)) {
    const text = "The prompt opened no think block for this tag to close. Check the thinking switches.";
    return ["model", attempt.prompt === undefined ? CHECK_MODEL : changeClient("thinking-switches", text)];
  }
  if (observed.template !== undefined && !templateHasThinking(format, observed.template)) {
    const text =
      "The template has no thinking, so the server does not look for it. Use the model's own template.";
    return ["template", tryOwnTemplate(text)];
  }
  const { otherTags } = format?.thinking ?? {};
  const isInOtherTags =
    otherTags && isOpen(context, "reasoning_content") && attempt.raw?.trimStart().startsWith(otherTags.open);
  if (isInOtherTags) return ["unknown", checkSetting];
  return ["server", [...checkSetting, ...narrowDown(context)]];
}

const LET_THINKING_END = changeClient(
  "raise-limit",
  "Some servers give thinking as the answer when a token limit ends it. Raise max_tokens, or switch thinking off.",
);

function checkUntagged(context: RuleContext, { content, finishReason }: Reply): Verdict[] {
  if (!context.repeatsReasoning || context.parsing.thinkingOff) return [];
  const advice = finishReason === "length" ? LET_THINKING_END : adviceFor(context, "parse-reasoning");
  return [warning(WAS_REASONING, ["unknown", advice], quote("content", content))];
}

export const reasoningInContent: Rule = {
  id: "reasoning-in-content",
  description:
    "The content starts with a think tag, or holds a lone closing one. It is a warning if the tag stands inside a sentence, or if there is no tag and the same request gave that text as reasoning before.",
  blames: BY_RAW_OUTPUT,
  findsMisreading: true,
  check(context) {
    const reply = judgedReply(context);
    const kept = keepsThinkingInContent(context);
    if (!reply || kept || isPrefilled(context.subject.request)) return [];
    const pairs = context.formats.formats.flatMap(({ thinking }) => thinking ?? []);
    const opens = [...pairs.map(({ open }) => open), "<|channel|>analysis", "to=self<|message|>"];
    const [tag] = outsideCode(reply.content, anyOf([...opens, ...pairs.map(({ close }) => close)]));
    if (!tag) return checkUntagged(context, reply);
    if (isQuoted(context, tag.text)) return [];
    const opening = opens.includes(tag.text);
    if (opening && reply.content.slice(0, tag.offset).trim()) return [];
    const fault = thinkTag({ tag: tag.text, opening });
    const shown = quote("content", reply.content, tag.offset);
    const verdict = error(fault, blameThinking(context, tag.text), shown);
    // A server that we did not start may have been told to do this.
    const mayBeFlag = kept === undefined && context.observed.template !== undefined;
    const empty = /^\s*<think>\s*<\/think>/.test(reply.content);
    if (mayBeFlag) return [asWarning({ ...verdict, layer: "unknown" })];
    return [empty || isMention(reply.content, tag) ? asWarning(verdict) : verdict];
  },
};

function blameLeak(context: RuleContext, layer: Layer): Blame {
  const repair = layer === "server" ? repairIfCertain(context) : [];
  return [layer, [...repair, ...adviceByLayer(context, layer)]];
}

/** Where the raw output can be read, other rules compare the arguments with it. */
function checkArguments(context: RuleContext, { calls }: Reply, formats: readonly Format[]): Verdict[] {
  if (context.reading || context.observed.author === "script") return [];
  return calls.flatMap((call, index) => {
    const stray = findMarkerInArguments(call, formats);
    if (!stray || isQuoted(context, stray.marker)) return [];
    const { marker, isSure } = stray;
    const shown = quote(`tool_calls[${index}]`, call.arguments, Math.max(0, call.arguments.indexOf(marker)));
    const leak = error(markerInArgument({ marker, tool: call.name }), blameLeak(context, "unknown"), shown);
    return isSure ? leak : asWarning(leak);
  });
}

const DROP_MARKUP = changeClient(
  "drop-broken-markup",
  "Go back to before that reply, or start a new conversation. A client should not store such a reply.",
);

/** A whole call that the server fails to read each time is no copy of the last one. */
function checkCopy(context: RuleContext, { content, calls }: Reply, markers: string): Verdict[] {
  if (calls.length > 0 || context.observed.author === "script") return [];
  const listMarkers = (text: string): string =>
    [...outsideCode(text, markers)].map((marker) => marker.text).join();
  const own = listMarkers(content);
  const source = context.history.find(({ role, text }) => role === "assistant" && listMarkers(text) === own);
  if (!source || findStrayCall(content, context)?.complete) return [];
  const { path, text } = source;
  const verdict = error(markupCopied({ path }), ["client", DROP_MARKUP], quote(`request.${path}`, text));
  return [{ ...asWarning(verdict), standsAlone: true, recurs: true }];
}

export const markerLeak: Rule = {
  id: "marker-leak",
  description:
    "A special token of the format is in the content, a tool's name or an argument. It is a warning if it stands inside a sentence, if the model wrote it as text, if an argument may be meant to end in it, or if it is a word such as `[ARGS]` and no format is known.",
  blames: BY_RAW_OUTPUT,
  findsMisreading: true,
  check(context) {
    const reply = judgedReply(context);
    const { reading, format, formats, tools, parsing } = context;
    if (!reply) return [];
    const inNames = reply.calls.flatMap(({ name }, index) => {
      if (toolNamed(context, name) || !toolNamed(context, withoutMarkers(name))) return [];
      const layer = reading ? "server" : "unknown";
      const fault = markerInName({ tool: withoutMarkers(name) });
      return error(fault, blameLeak(context, layer), quote(`tool_calls[${index}]`, name));
    });
    const possibleFormats = format ? [format] : formats.formats;
    const markers = markerPattern(possibleFormats);
    const inCalls = [...inNames, ...checkArguments(context, reply, possibleFormats)];
    // In these cases the server passes syntax on because it was asked to, or because there was no more of it.
    const passesSyntax =
      keepsThinkingInContent(context) ||
      (!looksForCalls(context) && tools.length > 0) ||
      reply.finishReason === "length";
    if (passesSyntax || parsing.showsSpecialTokens) return inCalls;
    const found = [...outsideCode(reply.content, markers)].filter(({ text }) => !isQuoted(context, text));
    const mayBeWord = ({ text }: { text: string }): boolean => !format && isWordLike(text);
    const marker = found.find((each) => !mayBeWord(each)) ?? found[0];
    if (!marker) return inCalls;
    const endsTurn =
      formats.formats.some(({ endTokens }) => endTokens.includes(marker.text)) &&
      reply.content.trimEnd().endsWith(marker.text);
    const isGuess = isOpen(context, "content") && reading?.malformations.length !== 0;
    const shouldStrip = endsTurn || (reading && !templateLacksFormat(context) && !isGuess);
    const layer = reading?.reply.content.includes(marker.text) ? "model" : shouldStrip ? "server" : "unknown";
    const shown = quote("content", reply.content, marker.offset);
    const leak = error(markerInContent({ marker: marker.text }), blameLeak(context, layer), shown);
    const mayBeProse = mayBeWord(marker) || isMention(reply.content, marker);
    const copies = endsTurn || layer === "server" || mayBeProse ? [] : checkCopy(context, reply, markers);
    return [...inCalls, layer === "model" || mayBeProse ? asWarning(leak) : leak, ...copies];
  },
};

const RETRY = tryAdapter("retry-empty");
const DISCARDED = compareRawOutput("The server discarded what the model wrote.");
const NO_USABLE_ANSWER = compareRawOutput("The model stopped without a usable answer.");
const MAY_BE_STOP_WORD = changeClient(
  "drop-stop-strings",
  "One of the request's stop words may have ended it.",
);

export const emptyReply: Rule = {
  id: "empty-reply",
  description: "The reply stops with no content and no call.",
  blames: BY_RAW_OUTPUT,
  findsMisreading: true,
  modelsChoice: "likely",
  check(context) {
    const reply = judgedReply(context);
    const { reading, attempt } = context;
    if (reply?.finishReason !== "stop" || reply.content.trim() || reply.calls.length > 0) return [];
    if (attempt.builtInCalls) return [];
    const tokens = context.observed.author === "script" ? undefined : attempt.completionTokens;
    const fault = noAnswer({ onlyReasoning: reply.reasoning.trim() !== "", tokens });
    const shown = attempt.raw === undefined ? quote("content", reply.content) : quote("raw", attempt.raw);
    const say = (...blame: Blame): Verdict[] => [error(fault, blame, shown)];
    const wroteAnswer = reading && (reading.reply.content.trim() || reading.reply.calls.length > 0);
    if (wroteAnswer && !isBroken(reading)) return say("server", [DISCARDED, ...narrowDown(context)]);
    const wroteNothing = attempt.raw?.trim() === "";
    if (wroteNothing && context.subject.request.stop)
      return [warning(fault, ["unknown", MAY_BE_STOP_WORD], shown)];
    if (reading || wroteNothing) return say("model", [NO_USABLE_ANSWER, RETRY]);
    return say("unknown", [RETRY, ...howToSettle(context)]);
  },
};
