// The ways in which a reply can break its API, as they show while it is decoded.
import { type Advice, changeClient, defineFault, fixedFault } from "../core/fault.js";

export const ANY_API = {
  endMissing: defineFault("end-missing", ({ lack }: { lack: string }) => `The stream ends without ${lack}.`),
  notAStream: fixedFault("not-a-stream", "The request asks for a stream, and the reply is one JSON body."),
  contentType: defineFault(
    "content-type",
    ({ given, due }: { given: string; due: string }) =>
      `The stream has the content type ${given}, not ${due}. The SDKs read it, but a proxy may hold it back.`,
  ),
  argumentsAsValue: fixedFault(
    "arguments-as-value",
    "A call's arguments are a JSON value, not a string that holds one.",
  ),
};

export const CHAT = {
  helperFieldsMissing: defineFault(
    "helper-fields-missing",
    ({ lacks }: { lacks: string[] }) =>
      `chat.completions.stream() of the openai SDK throws, since the stream lacks ${lacks.join(" and ")}.`,
  ),
  indexMissing: fixedFault("index-missing", "A streamed call has no index."),
  indexSkipped: defineFault(
    "index-skipped",
    ({ index, due }: { index: number; due: number }) => `A call has the index ${index}, where ${due} is due.`,
  ),
  indexReused: defineFault(
    "index-reused",
    ({ index }: { index: number }) => `A new id arrives at index ${index}, which is already in use.`,
  ),
  nameRepeated: defineFault(
    "name-repeated",
    ({ tool }: { tool: string }) =>
      `The name ${tool} is sent again for the same call. A client that joins deltas sees it twice.`,
  ),
};

export const MESSAGES = {
  eventUnnamed: fixedFault("event-unnamed", "An event has no event: line, so the SDK passes over it."),
  startMissing: fixedFault("start-missing", "The stream does not begin with message_start."),
  startRepeated: fixedFault("start-repeated", "message_start comes twice, and the SDK throws on that."),
  startIncomplete: fixedFault(
    "start-incomplete",
    "message_start lacks content or usage, and the SDK throws on that.",
  ),
  usageMissing: fixedFault("usage-missing", "message_delta has no usage, and the SDK throws on that."),
  blockRestarted: defineFault(
    "block-restarted",
    ({ index, isCall }: { index: number; isCall: boolean }) =>
      `Block ${index} starts twice, so the SDK adds ${isCall ? "a second call, with no input" : "an empty block"}.`,
    ["isCall"],
  ),
  blockIndex: defineFault(
    "block-index",
    ({ index, due }: { index: string; due: number }) =>
      `A block starts at index ${index}, where ${due} is due.`,
  ),
  blocksOverlap: fixedFault(
    "blocks-overlap",
    "A block starts before the one before it has stopped. The SDK's contentBlock event then gives the last block in place of each.",
  ),
  blockUnstopped: fixedFault("block-unstopped", "A block never gets its content_block_stop."),
  strayDelta: defineFault(
    "stray-delta",
    ({ hasBlock }: { hasBlock: boolean }) =>
      `A delta is for ${hasBlock ? "a block of another type" : "no block"}, so the SDK drops it.`,
    ["hasBlock"],
  ),
  partialJsonAsValue: fixedFault("partial-json-as-value", "partial_json is not a string."),
  inputAsString: fixedFault("input-as-string", "A call's input is a string, not an object."),
};

export const RESPONSES = {
  customAsFunction: defineFault(
    "custom-as-function",
    ({ tool }: { tool: string }) =>
      `The request declares ${tool} as a custom tool, but its call comes back as a function_call.`,
  ),
  outputDiffers: defineFault(
    "output-differs",
    ({ event }: { event: string }) =>
      `The output in ${event} is not that of the response.output_item.done events.`,
  ),
  itemUnfinished: fixedFault(
    "item-unfinished",
    "An item never gets its response.output_item.done, from which agents take it.",
  ),
  helperFieldsMissing: defineFault(
    "helper-fields-missing",
    ({ lacks }: { lacks: string[] }) =>
      `responses.stream() of the openai SDK throws, since the stream lacks ${lacks.join(", ")}.`,
  ),
  outputIndex: fixedFault("output-index", "An event's output_index is not that of its item."),
  deltasDiffer: fixedFault(
    "deltas-differ",
    "An item's deltas do not add up to what its response.output_item.done holds.",
  ),
};

export const OLLAMA = {
  argumentsAsString: fixedFault("arguments-as-string", "A call's arguments are a string, not an object."),
  notDone: fixedFault("not-done", 'The reply does not say "done": true, so it was broken off.'),
};

const iterateOver = (resource: string): Advice =>
  changeClient(
    "iterate-over-stream",
    `Iterate over ${resource}.create({ stream: true }), which needs none of these.`,
  );

export const ITERATE_INSTEAD = iterateOver("responses");
export const ITERATE_OVER_CHAT = iterateOver("chat.completions");
