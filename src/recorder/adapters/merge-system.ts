// Many templates take one system message, at the start. A later one stays in its place, as part of the message
// before it: moved to the start, each new one would have the whole prompt processed again.

import { DIALECTS } from "../../apis/dialects.js";
import { appendToParts } from "../../apis/request-edits.js";
import { joinContent } from "../../apis/request-shape.js";
import { SHAPES } from "../../apis/shapes.js";
import { defineChange } from "../../core/adapters.js";
import { type Api, continuesStored } from "../../core/request.js";
import { asArray, asString, type Json, type JsonObject, objectsIn } from "../../util/json.js";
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

const isOnlyText = ({ content, images }: JsonObject): boolean =>
  objectsIn(content).every(({ text }) => typeof text === "string") && asArray(images).length === 0;

/** A part of an instruction. Its marks are what it has beside its text, such as `cache_control`. */
interface Piece {
  text: string;
  marks: JsonObject;
}

function readPieces({ content, cache_control }: JsonObject): Piece[] {
  const parts = asArray(content).length > 0 ? objectsIn(content) : [{ text: asString(content) }];
  return parts.map(({ type, text, ...marks }: JsonObject, index) => ({
    text: asString(text),
    // Gateways also take the mark on a message, where it stands for one on the last part.
    marks: cache_control && index === parts.length - 1 ? { cache_control, ...marks } : marks,
  }));
}

/** Puts a blank line between the pieces, and the given texts around them all. */
const spaceOut = (pieces: Piece[], before = "", after = ""): Piece[] =>
  pieces.map(({ text, marks }, index) => ({
    text: `${index === 0 ? before : "\n\n"}${text}${index === pieces.length - 1 ? after : ""}`,
    marks,
  }));

/** The tags tell the model that it is not the user or a tool who says this. */
const markAsInstruction = (turn: JsonObject, before = ""): Piece[] =>
  spaceOut(readPieces(turn), `${before}<system-message>\n`, "\n</system-message>");

/** One message with these pieces as its content, and the other members of `turn`. */
function writeMessage(api: Api, { cache_control, ...turn }: JsonObject, pieces: Piece[]): JsonObject {
  const { textType } = SHAPES[api];
  let content: Json = "";
  for (const { text, marks } of pieces) content = appendToParts(content, textType, text, marks);
  return { ...turn, content };
}

function appendPieces(api: Api, turn: JsonObject, pieces: Piece[]): JsonObject {
  const { withTextAppended } = DIALECTS[api].edits;
  return pieces.reduce((longer, { text, marks }) => withTextAppended(longer, text, marks), turn);
}

/** A message of its own would break the order of roles, and make some templates forget the turn's thinking. */
function foldInstructions(api: Api, turns: JsonObject[]): JsonObject[] {
  const { kindOf } = SHAPES[api];
  const folded: JsonObject[] = [];
  /** Nothing may stand between a call and its result, so these wait for the result. */
  const waiting: Piece[] = [];
  for (const [index, turn] of turns.entries()) {
    const last = folded.at(-1);
    if (kindOf(turn) !== "instruction") {
      folded.push(appendPieces(api, turn, waiting.splice(0)));
      continue;
    }
    const next = turns.slice(index).find((other) => kindOf(other) !== "instruction");
    if (!isOnlyText(turn)) folded.push({ ...turn, role: "user" });
    else if (last && ["user", "result"].includes(kindOf(last)))
      folded[folded.length - 1] = appendPieces(api, last, markAsInstruction(turn, "\n\n"));
    else if (next && kindOf(next) === "result") waiting.push(...markAsInstruction(turn, "\n\n"));
    else folded.push(writeMessage(api, { ...turn, role: "user" }, markAsInstruction(turn)));
  }
  return folded;
}

function joinMessages(api: Api, first: JsonObject, second: JsonObject): JsonObject {
  const content = joinContent(first.content, second.content, SHAPES[api].textType);
  // Ollama's API has the images beside the content.
  const images = [...asArray(first.images), ...asArray(second.images)];
  // Where both have a member the first keeps it, and its members stay in their order.
  return { ...first, ...second, ...first, content, ...(images.length > 0 && { images }) };
}

/** Templates that insist on one system message often insist that the roles take turns, too. */
function joinUserMessages(api: Api, turns: JsonObject[]): JsonObject[] {
  const { kindOf } = SHAPES[api];
  const joined: JsonObject[] = [];
  for (const turn of turns) {
    const last = joined.at(-1);
    if (last && kindOf(last) === "user" && kindOf(turn) === "user" && last.name === turn.name)
      joined[joined.length - 1] = joinMessages(api, last, turn);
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
  const merged = writeMessage(api, leading[0] ?? {}, spaceOut(leading.flatMap(readPieces)));
  return { request: shape.withInstructions(withTurns(api, request, joined), merged), changes };
}
