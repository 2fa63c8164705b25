// Many templates take one system message, at the start. A later one stays in its place, as part of the message
// before it: moved to the start, each new one would have the whole prompt processed again.

import { DIALECTS } from "../../apis/dialects.js";
import { objectsIn } from "../../apis/request-shape.js";
import { SHAPES } from "../../apis/shapes.js";
import { defineChange } from "../../core/adapters.js";
import { type Api, continuesStored } from "../../core/request.js";
import { asString, type Json, type JsonObject } from "../../util/json.js";
import { plural } from "../../util/text.js";
import { type Adapted, listTurns, unchanged, withTurns } from "./turns.js";

type Count = { count: number };

const mergedFirst = defineChange(
  "merge-system",
  "merged-first",
  ({ count }: Count) => `Made one system message of ${plural(count, "instruction")} at the start.`,
);
const foldedLater = defineChange(
  "merge-system",
  "folded-later",
  ({ count }: Count) =>
    `Put ${plural(count, "later system or developer message")} into the user's side of the turn.`,
);
const joinedUsers = defineChange(
  "merge-system",
  "joined-users",
  ({ count }: Count) => `Joined ${plural(count, "user message")} to the one before.`,
);

const isOnlyText = ({ content }: JsonObject): boolean =>
  objectsIn(content).every(({ text }) => typeof text === "string");

const readText = ({ content }: JsonObject): string =>
  Array.isArray(content)
    ? objectsIn(content)
        .map(({ text }) => asString(text))
        .join("\n\n")
    : asString(content);

/** The tags tell the model that it is not the user or a tool who says this. */
const markAsInstruction = (turn: JsonObject): string =>
  `<system-message>\n${readText(turn)}\n</system-message>`;

function joinContent(first: Json | undefined, second: Json | undefined, type: string): Json {
  if (typeof first === "string" && typeof second === "string") return `${first}\n\n${second}`;
  const toParts = (content: Json | undefined): JsonObject[] =>
    typeof content === "string" ? [{ type, text: content }] : objectsIn(content);
  const [next, ...rest] = toParts(second);
  const parted = next?.type === type ? { ...next, text: `\n\n${asString(next.text)}` } : next;
  return [...toParts(first), ...(parted ? [parted] : []), ...rest];
}

/** A message of its own would break the order of roles, and make some templates forget the turn's thinking. */
function foldInstructions(api: Api, turns: JsonObject[]): JsonObject[] {
  const { kindOf } = SHAPES[api];
  const { withTextAppended } = DIALECTS[api].edits;
  const folded: JsonObject[] = [];
  /** Nothing may stand between a call and its result, so these wait for the result. */
  let waiting = "";
  for (const [index, turn] of turns.entries()) {
    const last = folded.at(-1);
    if (kindOf(turn) !== "instruction") {
      folded.push(waiting ? withTextAppended(turn, waiting) : turn);
      waiting = "";
      continue;
    }
    const text = markAsInstruction(turn);
    const next = turns.slice(index).find((other) => kindOf(other) !== "instruction");
    if (!isOnlyText(turn)) folded.push({ ...turn, role: "user" });
    else if (last && ["user", "result"].includes(kindOf(last)))
      folded[folded.length - 1] = withTextAppended(last, `\n\n${text}`);
    else if (next && kindOf(next) === "result") waiting += `\n\n${text}`;
    else folded.push({ ...turn, role: "user", content: text });
  }
  return folded;
}

/** Templates that insist on one system message often insist that the roles take turns, too. */
function joinUserMessages(api: Api, turns: JsonObject[]): JsonObject[] {
  const { kindOf, textType } = SHAPES[api];
  const joined: JsonObject[] = [];
  for (const turn of turns) {
    const last = joined.at(-1);
    if (last && kindOf(last) === "user" && kindOf(turn) === "user" && last.name === turn.name)
      joined[joined.length - 1] = { ...last, content: joinContent(last.content, turn.content, textType) };
    else joined.push(turn);
  }
  return joined;
}

export function mergeSystem(api: Api, request: JsonObject): Adapted {
  const shape = SHAPES[api];
  const turns = listTurns(api, request);
  const isInstruction = (turn: JsonObject): boolean => shape.kindOf(turn) === "instruction";
  const firstOther = turns.findIndex((turn) => !isInstruction(turn) || !isOnlyText(turn));
  const start = continuesStored(request) ? 0 : firstOther < 0 ? turns.length : firstOther;
  const [leading, rest] = [turns.slice(0, start), turns.slice(start)];

  const hasOwn = shape.hasOwnInstructions(request);
  const mustMerge = leading.some(({ role }, index) => hasOwn || index > 0 || role !== "system");
  const later = rest.filter(isInstruction).length;
  const folded = foldInstructions(api, rest);
  const joined = joinUserMessages(api, folded);
  const changes = [
    ...(mustMerge ? [mergedFirst({ count: leading.length + Number(hasOwn) })] : []),
    ...(later > 0 ? [foldedLater({ count: later })] : []),
    ...(joined.length < folded.length ? [joinedUsers({ count: folded.length - joined.length })] : []),
  ];
  if (changes.length === 0) return unchanged(request);
  if (!mustMerge) return { request: withTurns(api, request, [...leading, ...joined]), changes };
  const text = leading.map(readText).join("\n\n");
  return { request: shape.withInstructions(withTurns(api, request, joined), text), changes };
}
