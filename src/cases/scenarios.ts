// What a model may want to say. Each is written in every format that can express it.
import type { Lead, TurnCall } from "../oracle/turn.js";
import { call, OVEN, TRAIN } from "./scenario-tools.js";

export interface Scenario {
  title: string;
  tags: string[];
  source?: string;
  ask: string;
  /** Calls of an earlier turn, with their results. */
  earlier?: Lead["earlier"];
  /** Tools that the request declares, besides those that are called. */
  tools?: string[];
  reasoning?: string;
  content?: string;
  calls?: TurnCall[];
  /** It is only for a model that can think, and can be told not to. */
  thinkingOff?: boolean;
  /** A token limit ends the output after this text. */
  cutAfter?: string;
}

/** What the scenarios need to know of the format at hand. */
export interface Syntax {
  /** The markers that a string can hold in this format. */
  markers: readonly string[];
  /** How reasoning can mention a call without making it. */
  draftedCall?: string;
}

const ASK_TRAIN = "When is the next train from Leiden?";
const ASK_BOTH = "Find the next train from Leiden, and heat the oven to 180.";
const THOUGHT = "The timetable will know.";

const TRAIN_ANSWERED = { ...TRAIN, result: "18:42 from platform 5" };
const OVEN_ANSWERED = { ...OVEN, result: "Heating" };
const DRAFT_WITHOUT_MARKERS = 'next_train {"station": "Leiden"}';

/** A request with no call in it still declares a tool, so that the server looks for calls. */
export function listToolNames({ tools = [], earlier = [], calls = [] }: Scenario): string[] {
  const needsTrain = earlier.length > 0 || calls.length + tools.length === 0;
  return [...tools, ...(needsTrain ? [TRAIN.name] : []), ...calls.map(({ name }) => name)];
}

export const listScenarios = ({
  markers,
  draftedCall = DRAFT_WITHOUT_MARKERS,
}: Syntax): Record<string, Scenario> => ({
  "plain-answer": {
    title: "An answer with no call",
    tags: ["content"],
    ask: "Say hello.",
    content: "Hello! Where would you like to go?",
  },
  "answer-with-code": {
    title: "An answer with a code fence, brackets and a link",
    tags: ["content"],
    ask: "How do I add two numbers in Python?",
    content:
      "Like this:\n\n```python\ndef add(a, b):\n    return a + b  # {a: [b]}\n```\n\nSee [the tutorial](https://example.org).",
  },
  "reasoned-answer": {
    title: "Reasoning, then an answer",
    tags: ["reasoning"],
    ask: "What is 12 times 12?",
    reasoning: "Twelve squared.\n\nThat is 144.",
    content: "It is 144.",
  },
  "one-call": { title: "One call", tags: ["call"], ask: ASK_TRAIN, calls: [TRAIN] },
  "reasoned-call": {
    title: "Reasoning, then a call",
    tags: ["call", "reasoning"],
    ask: ASK_TRAIN,
    reasoning: THOUGHT,
    calls: [TRAIN],
  },
  "thinking-off": {
    title: "A call with thinking switched off, on a model that can think",
    tags: ["call", "thinking-off"],
    ask: "Heat the oven to 180.",
    thinkingOff: true,
    calls: [OVEN],
  },
  "parallel-calls": {
    title: "Two calls in one turn",
    tags: ["call", "parallel"],
    ask: ASK_BOTH,
    calls: [TRAIN, OVEN],
  },
  "text-before-call": {
    title: "A sentence, then a call",
    tags: ["call", "content"],
    source: "https://github.com/ggml-org/llama.cpp/issues/20260",
    ask: ASK_TRAIN,
    content: "Let me look that up.",
    calls: [TRAIN],
  },
  "no-arguments": {
    title: "A call with no arguments",
    tags: ["call", "no-arguments"],
    ask: "Which alarms are set?",
    calls: [call("list_alarms")],
  },
  "typed-values": {
    title: "An enum, a fraction, a negative number and a boolean",
    tags: ["call", "types"],
    ask: "Tune to 98.4 FM in mono, two steps down.",
    calls: [call("tune_radio", { band: "fm", megahertz: 98.4, offset: -2, stereo: false })],
  },
  "string-like-number": {
    title: "Strings that look like a number and a boolean",
    tags: ["call", "types"],
    ask: "Unlock the room named true with the pin 4071.",
    calls: [call("unlock_door", { pin: "4071", room: "true" })],
  },
  "large-integer": {
    title: "An integer that a double cannot hold",
    tags: ["call", "types"],
    ask: "Where is parcel 9007199254740993?",
    calls: [call("track_parcel", { number: 9007199254740993n })],
  },
  "nested-schema": {
    title: "An object, and a list of objects",
    tags: ["call", "nested"],
    ask: "Send two packets of kale and one of dill to Mill Lane, third floor.",
    calls: [
      call("order_seeds", {
        address: { floor: 3, street: "Mill Lane" },
        packets: [
          { count: 2, plant: "kale" },
          { count: 1, plant: "dill" },
        ],
      }),
    ],
  },
  "ref-schema": {
    title: "Types that stand behind $ref",
    tags: ["call", "ref"],
    ask: "Draw a line of width 2 from 4,7.",
    calls: [call("draw_line", { from: { x: 4, y: 7 }, width: 2 })],
  },
  "union-schema": {
    title: "A number under anyOf, and a string that could have been null",
    tags: ["call", "union"],
    source: "https://github.com/ggml-org/llama.cpp/issues/14227",
    ask: "Book a room for 3 in the north wing.",
    calls: [call("book_room", { guests: 3, wing: "north" })],
  },
  unicode: {
    title: "Accents, other scripts and emoji",
    tags: ["call", "unicode"],
    ask: "Post my greeting.",
    calls: [call("post_note", { text: "Grüße aus Łódź, 東京 и مرحبا 👩‍🔧" })],
  },
  "indented-code": {
    title: "Code whose first line is indented",
    tags: ["call", "code"],
    ask: "Save the loop body to body.py.",
    calls: [call("write_file", { path: "body.py", text: "    if n < 2 and m > 0:\n\n    \treturn n & m\n" })],
  },
  "quotes-and-backslashes": {
    title: "Quotes, backslashes and an entity stay as they are",
    tags: ["call", "code"],
    ask: "Post the path.",
    calls: [call("post_note", { text: 'It\'s in "C:\\new\\table" &amp; nowhere else' })],
  },
  "markers-in-string": {
    title: "The format's own markers inside a string",
    tags: ["call", "markers"],
    source: "https://github.com/vllm-project/vllm/issues/45167",
    ask: "Post a note that lists your markers.",
    calls: [call("post_note", { text: `Markers: ${markers.join(" ")} and no more.` })],
  },
  "draft-in-reasoning": {
    title: "A call that is only drafted in the reasoning",
    tags: ["reasoning", "draft"],
    ask: "Do trains run from Leiden?",
    reasoning: `I could send ${draftedCall} but there is no need.`,
    content: "Yes, all day.",
  },
  "dotted-name": {
    title: "A tool with dots in its name",
    tags: ["call", "names"],
    ask: "Water bed 2.",
    calls: [call("garden.valves.open", { bed: 2 })],
  },
  "hyphenated-name": {
    title: "A tool with hyphens in its name",
    tags: ["call", "names"],
    ask: "What does tarn mean?",
    calls: [call("look-up-word", { word: "tarn" })],
  },
  "later-turn-call": {
    title: "A second call, after the first one's result",
    tags: ["call", "later-turn"],
    ask: ASK_BOTH,
    earlier: [TRAIN_ANSWERED],
    calls: [OVEN],
  },
  "later-turn-answer": {
    title: "An answer from a result",
    tags: ["content", "later-turn"],
    ask: ASK_TRAIN,
    earlier: [TRAIN_ANSWERED],
    content: "It leaves at 18:42 from platform 5.",
  },
  "after-parallel-calls": {
    title: "An answer after two calls in one turn",
    tags: ["content", "later-turn", "parallel"],
    ask: ASK_BOTH,
    earlier: [TRAIN_ANSWERED, OVEN_ANSWERED],
    tools: [OVEN.name],
    content: "The oven is heating, and the train leaves at 18:42.",
  },
  "cut-off-call": {
    title: "A token limit ends the output inside an argument",
    tags: ["cut-off"],
    ask: ASK_TRAIN,
    calls: [TRAIN],
    cutAfter: "Lei",
  },
});
