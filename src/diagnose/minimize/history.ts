// Passes over a request's messages.
import { findNeeded } from "../../util/halving.js";
import {
  asArray,
  asObject,
  asString,
  isObject,
  type JsonObject,
  objectsIn,
  stringifyJson,
  tryParseJson,
} from "../../util/json.js";
import type { Pass } from "./reduction.js";
import { applyMost, edited, listSlots, removal, type Slot, shrinkText } from "./shrink.js";

const MESSAGE_MEMBERS = ["role", "content", "tool_calls", "tool_call_id"];
const STAND_IN = "Hi";

const messagesOf = (request: JsonObject): JsonObject[] => objectsIn(request.messages);
const callsOf = (request: JsonObject): Slot[] =>
  messagesOf(request).flatMap(({ tool_calls }) => listSlots(tool_calls));

/** How a conversation begins and ends, which templates are strict about. */
function outline(messages: JsonObject[]): string {
  const first = messages.find(({ role }) => role !== "system" && role !== "developer");
  return `${first?.role} ${messages.at(-1)?.role === "assistant"}`;
}

/** A call and its results go together. */
export const dropTurns: Pass = async (reduction) => {
  const { request } = reduction.best;
  const turns: JsonObject[][] = [];
  for (const message of messagesOf(request))
    if (message.role === "tool" && turns.length > 0) turns.at(-1)?.push(message);
    else turns.push([message]);
  const before = outline(messagesOf(request));
  const works = async (kept: JsonObject[][]): Promise<boolean> =>
    kept.length > 0 &&
    outline(kept.flat()) === before &&
    reduction.tryRequest({ ...request, messages: kept.flat() });
  // Most faults need no history, and one run shows that.
  if (await works(turns.filter(([first]) => first?.role === "user").slice(-1))) return;
  let kept = await findNeeded(turns, works);
  // Where roles must alternate, turns can only go in pairs.
  for (let index = kept.length - 2; index >= 0; index--)
    if (index + 2 <= kept.length && (await works(kept.toSpliced(index, 2)))) kept = kept.toSpliced(index, 2);
};

export const dropPastCalls: Pass = async (reduction) => {
  const { request } = reduction.best;
  const calls = callsOf(request);
  await findNeeded(calls, async (kept) => {
    if (calls.some(({ owner }) => !kept.some((call) => call.owner === owner))) return false;
    const dropped = calls.filter((call) => !kept.includes(call));
    const results = listSlots(request.messages).filter(({ value }) =>
      dropped.some((call) => (asObject(call.value).id ?? null) === asObject(value).tool_call_id),
    );
    return reduction.tryRequest(edited(request, [...dropped, ...results].map(removal)));
  });
};

export const dropMessageParts: Pass = async (reduction) => {
  const { request } = reduction.best;
  const spare = messagesOf(request).flatMap((message) => [
    ...listSlots(message).filter(({ key }) => !MESSAGE_MEMBERS.includes(key)),
    ...listSlots(message.content),
  ]);
  await applyMost(
    request,
    spare.map(removal),
    async (changed) =>
      messagesOf(changed).every(({ content }) => !Array.isArray(content) || content.length > 0) &&
      reduction.tryRequest(changed),
  );
};

function textsOf(request: JsonObject): Slot[] {
  return messagesOf(request)
    .flatMap((message) => [message, ...asArray(message.content)])
    .flatMap(listSlots)
    .filter(({ key }) => ["content", "text", "reasoning_content", "reasoning"].includes(key))
    .filter(({ value }) => asString(value).length > STAND_IN.length);
}

export const shrinkMessageTexts: Pass = async (reduction) => {
  const edits = textsOf(reduction.best.request).map((slot) => ({ ...slot, value: STAND_IN }));
  await applyMost(reduction.best.request, edits, reduction.tryRequest);
  // From the end, since a text that becomes short leaves the list.
  for (let index = textsOf(reduction.best.request).length - 1; index >= 0; index--) {
    const { request } = reduction.best;
    const slot = textsOf(request)[index];
    if (slot)
      await shrinkText(asString(slot.value), STAND_IN, (value) =>
        reduction.tryRequest(edited(request, [{ ...slot, value }])),
      );
  }
};

export const shrinkPastArguments: Pass = async (reduction) => {
  for (const index of callsOf(reduction.best.request).keys()) {
    const { request } = reduction.best;
    const owner = asObject(asObject(callsOf(request)[index]?.value).function);
    const text = asString(owner.arguments);
    const tryText = (value: string): Promise<boolean> =>
      reduction.tryRequest(edited(request, [{ owner, key: "arguments", value }]));
    const values = tryParseJson(text);
    if (!isObject(values)) {
      await shrinkText(text, "{", tryText);
      continue;
    }
    const tryValues = (changed: JsonObject): Promise<boolean> => tryText(stringifyJson(changed));
    const needed = await applyMost(values, listSlots(values).map(removal), tryValues);
    const left = Object.fromEntries(needed.map(({ key }) => [key, values[key]]));
    const texts = listSlots(left).filter(({ value }) => typeof value === "string");
    await applyMost(
      left,
      texts.map((slot) => ({ ...slot, value: "a" })),
      tryValues,
    );
  }
};
