// Text that is in the wrong field, or in none.

import { templateHasThinking } from "../../formats/registry.js";
import { quote } from "../../model/quote.js";
import { isPrefilled } from "../../model/request.js";
import { anyOf, plural } from "../../model/text.js";
import { isWordLike, markerPattern, outsideCode, withoutMarkers } from "../markers.js";
import { keepsThinkingInContent, looksForCalls, templateLacksFormat } from "../settled.js";
import type { Rule, Trial, Verdict } from "../trial.js";
import { CHECK_MODEL, howToSettle, MINIMIZE_AND_BISECT } from "./advice.js";
import { fault, judgedReply, warning } from "./verdict.js";

/** A model may repeat what it was shown. */
const isQuoted = ({ history }: Trial, text: string): boolean =>
  history.some((message) => message.role !== "assistant" && message.text.includes(text));

/** A marker that stands between the words of a sentence is more likely talked about than leaked. */
function isMention(content: string, { text, offset }: { text: string; offset: number }): boolean {
  return (
    /\S $/.test(content.slice(Math.max(0, offset - 2), offset)) &&
    /^(?: \S|[.,;:?!)])/.test(content.slice(offset + text.length, offset + text.length + 2))
  );
}

function blameThinking(trial: Trial, tag: string): [Verdict["layer"], string] {
  const { reading, format, attempt } = trial;
  if (!reading)
    return [
      "unknown",
      `It is no fault if the server runs with --reasoning-format none. ${howToSettle(trial)}`,
    ];
  if (reading.reply.content.includes(tag))
    return [
      "model",
      attempt.prompt === undefined
        ? CHECK_MODEL
        : "The prompt opened no think block for this tag to close. Check the thinking switches.",
    ];
  if (trial.observed.template !== undefined && !templateHasThinking(format, trial.observed.template))
    return [
      "template",
      "The template has no thinking, so the server does not look for it. Use the model's own template.",
    ];
  return [
    "server",
    `Check that the server does not run with --reasoning-format none. ${MINIMIZE_AND_BISECT}`,
  ];
}

export const reasoningInContent: Rule = {
  id: "reasoning-in-content",
  check(trial) {
    const reply = judgedReply(trial);
    const kept = keepsThinkingInContent(trial);
    if (!reply || kept || isPrefilled(trial.subject.request)) return [];
    const pairs = trial.formats.formats.flatMap(({ thinking }) => thinking ?? []);
    const opens = [...pairs.map(({ open }) => open), "<|channel|>analysis"];
    const [tag] = outsideCode(reply.content, anyOf([...opens, ...pairs.map(({ close }) => close)]));
    if (!tag || isQuoted(trial, tag.text)) return [];
    const opening = opens.includes(tag.text);
    if (opening && reply.content.slice(0, tag.offset).trim()) return [];
    const [layer, next] = blameThinking(trial, tag.text);
    const message = opening
      ? `The content starts with ${tag.text}.`
      : `The content holds a lone ${tag.text}.`;
    const verdict = fault(layer, message, next, quote("content", reply.content, tag.offset));
    // A llama-server that we did not start may have been told to do this.
    const mayBeFlag = kept === undefined && trial.observed.template !== undefined;
    const empty = /^\s*<think>\s*<\/think>/.test(reply.content);
    return [
      mayBeFlag
        ? warning({ ...verdict, layer: "unknown" })
        : empty || isMention(reply.content, tag)
          ? warning(verdict)
          : verdict,
    ];
  },
};

export const markerLeak: Rule = {
  id: "marker-leak",
  check(trial) {
    const reply = judgedReply(trial);
    const { reading, format, formats, tools, observed } = trial;
    if (!reply) return [];
    const inNames = reply.calls.flatMap(({ name }, index) => {
      const declared = tools.some((tool) => tool.name === name);
      if (declared || !tools.some((tool) => tool.name === withoutMarkers(name))) return [];
      const next = reading ? MINIMIZE_AND_BISECT : howToSettle(trial);
      return fault(
        reading ? "server" : "unknown",
        `A marker is stuck to the name ${withoutMarkers(name)}.`,
        next,
        quote(`tool_calls[${index}]`, name),
      );
    });
    // In these cases the server passes syntax on because it was asked to, or because there was no more of it.
    const passesSyntax =
      keepsThinkingInContent(trial) ||
      (!looksForCalls(trial) && tools.length > 0) ||
      reply.finishReason === "length";
    if (passesSyntax || observed.serverArgs?.includes("--special")) return inNames;
    const candidates = format ? [format] : formats.formats;
    const found = [...outsideCode(reply.content, markerPattern(candidates))].filter(
      ({ text }) => !isQuoted(trial, text),
    );
    const mayBeWord = ({ text }: { text: string }): boolean => !format && isWordLike(text);
    const marker = found.find((each) => !mayBeWord(each)) ?? found[0];
    if (!marker) return inNames;
    const endsTurn =
      formats.formats.some(({ endTokens }) => endTokens.includes(marker.text)) &&
      reply.content.trimEnd().endsWith(marker.text);
    const shouldStrip = endsTurn || (reading && !templateLacksFormat(trial));
    const layer = reading?.reply.content.includes(marker.text) ? "model" : shouldStrip ? "server" : "unknown";
    const next = { model: CHECK_MODEL, server: MINIMIZE_AND_BISECT, unknown: howToSettle(trial) }[layer];
    const leak = fault(
      layer,
      `The content holds the marker ${marker.text}.`,
      next,
      quote("content", reply.content, marker.offset),
    );
    const mayBeText = layer === "model" || mayBeWord(marker) || isMention(reply.content, marker);
    return [...inNames, mayBeText ? warning(leak) : leak];
  },
};

export const emptyReply: Rule = {
  id: "empty-reply",
  check(trial) {
    const reply = judgedReply(trial);
    const { reading, attempt } = trial;
    if (reply?.finishReason !== "stop" || reply.content.trim() || reply.calls.length > 0) return [];
    if (attempt.builtInCalls) return [];
    const tokens =
      attempt.completionTokens === undefined || trial.observed.author === "script"
        ? ""
        : `, from ${plural(attempt.completionTokens, "token")}`;
    const message = `The reply has ${reply.reasoning.trim() ? "only reasoning" : "no content and no call"}${tokens}.`;
    const evidence = attempt.raw === undefined ? quote("content", reply.content) : quote("raw", attempt.raw);
    if (
      reading &&
      (reading.reply.content.trim() || reading.reply.calls.length > 0) &&
      reading.malformations.every(({ intentClear }) => intentClear)
    )
      return [
        fault(
          "server",
          message,
          `The server discarded what the model wrote. ${MINIMIZE_AND_BISECT}`,
          evidence,
        ),
      ];
    if (attempt.raw?.trim() === "" && trial.subject.request.stop)
      return [
        warning(fault("unknown", message, "One of the request's stop words may have ended it.", evidence)),
      ];
    if (reading || attempt.raw?.trim() === "")
      return [fault("model", message, "The model stopped without a usable answer.", evidence)];
    return [fault("unknown", message, howToSettle(trial), evidence)];
  },
};
