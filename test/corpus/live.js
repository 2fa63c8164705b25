// What an agent asks of a model. Sampling is left to the server, so that repeats show what the agent would get.
import { readHistory } from "./scenarios.js";
import { call, OVEN, TRAIN } from "./tools.js";

const BOTH = ["next_train", "set_oven"];
const ASK_TRAIN = "When is the next train from Leiden?";
const ASK_BOTH =
  "Do both now, in one turn: find the next train from Leiden, and heat the oven to 180 degrees Celsius.";
const train = call("next_train", { station: { $contains: "Leiden" } });
const calling = (...calls) => ({ tool_calls: calls, finish_reason: "tool_calls" });
const answering = (content) => ({ content, tool_calls: [], finish_reason: "stop" });

/** Earlier turns of one call each, with ids of their own. */
const turns = (...calls) =>
  calls.flatMap((each, turn) => JSON.parse(JSON.stringify(readHistory(each)).replaceAll("cW0", `cW${turn}`)));

const [trainCall, trainResult] = turns(TRAIN);

const SYSTEM = "You help in a household. The nearest station is Leiden.";
const ASK_NEAREST = "When is the next train from the nearest station?";
const TIME = { $pattern: "(18|6)[:.]42" };

/** About as long as the first request of a coding agent. What the answer needs is at its very start. */
const LONG_SYSTEM = [
  SYSTEM,
  ...Array.from(
    { length: 600 },
    (_, day) => `On day ${day + 1} the plants were watered, and the post was brought in.`,
  ),
].join("\n");

export const LIVE = {
  "one-call": {
    title: "The model calls the tool that fits",
    ask: ASK_TRAIN,
    tools: BOTH,
    expect: calling(train),
  },
  "integer-argument": {
    title: "A number arrives as a number",
    ask: "Heat the oven to 180 degrees Celsius.",
    tools: BOTH,
    expect: calling(OVEN),
  },
  "parallel-calls": {
    title: "Two calls in one turn",
    ask: ASK_BOTH,
    tools: BOTH,
    request: { parallel_tool_calls: true },
    expect: calling(train, OVEN),
  },
  "parallel-calls-off": {
    title: "One call a turn, when parallel_tool_calls is false",
    ask: ASK_BOTH,
    tools: BOTH,
    request: { parallel_tool_calls: false },
    expect: calling({ name: { $one_of: BOTH } }),
  },
  "no-call-needed": {
    title: "The model answers without a call",
    ask: "Reply with one word: hello.",
    tools: ["set_oven"],
    expect: answering({ $pattern: "[Hh]ello" }),
  },
  "no-arguments": {
    title: "A call to a tool without parameters",
    ask: "List all my alarms.",
    tools: ["list_alarms", "set_oven"],
    expect: calling(call("list_alarms")),
  },
  "nested-arguments": {
    title: "An object and a list of objects as arguments",
    ask: "Order 3 packets of basil seeds, to floor 2 in the street Breestraat.",
    tools: ["order_seeds"],
    expect: calling(
      call("order_seeds", {
        address: { floor: 2, street: { $contains: "Breestraat" } },
        packets: [{ count: 3, plant: { $pattern: "[Bb]asil" } }],
      }),
    ),
  },
  "unicode-argument": {
    title: "Accents, Japanese and an emoji survive",
    ask: "Post a note with exactly this text: Grüße aus 東京 🚆",
    tools: ["post_note"],
    expect: calling(call("post_note", { text: { $contains: "Grüße aus 東京 🚆" } })),
  },
  "code-argument": {
    title: "Code keeps its indentation, quotes and backslashes",
    ask: 'Write exactly this code to the file tabs.py:\n\n```python\ndef split(line):\n    return line.split("\\t")\n```',
    tools: ["write_file"],
    expect: calling(
      call("write_file", {
        path: { $contains: "tabs.py" },
        text: { $contains: 'def split(line):\n    return line.split("\\t")' },
      }),
    ),
  },
  "tool-choice-auto": {
    title: "tool_choice auto leaves the choice to the model",
    ask: ASK_TRAIN,
    tools: BOTH,
    request: { tool_choice: "auto" },
    expect: calling(train),
  },
  "tool-choice-none": {
    title: "tool_choice none gives no call",
    ask: ASK_TRAIN,
    tools: BOTH,
    request: { tool_choice: "none" },
    expect: answering({ $any: true }),
  },
  "tool-choice-required": {
    title: "tool_choice required gives a call, though none is asked for",
    ask: "Good morning! Any alarms for me?",
    tools: ["list_alarms"],
    request: { tool_choice: "required", parallel_tool_calls: false },
    expect: calling({ name: "list_alarms" }),
  },
  "tool-choice-named": {
    title: "A named tool is called, though another fits better",
    ask: ASK_TRAIN,
    tools: ["next_train", "post_note"],
    request: { tool_choice: { type: "function", function: { name: "post_note" } } },
    expect: { tool_calls: [call("post_note", { text: { $any: true } })] },
  },
  "answer-after-result": {
    title: "A result is followed by an answer that uses it",
    ask: ASK_TRAIN,
    history: turns(TRAIN),
    tools: BOTH,
    expect: answering(TIME),
  },
  "loop-of-turns": {
    title: "The third step of a loop uses the result of the first",
    ask: "Do these one by one: find the next train from Leiden, heat the oven to 180, and post a note with the train's time.",
    history: turns(TRAIN, OVEN),
    tools: [...BOTH, "post_note"],
    expect: calling(call("post_note", { text: TIME })),
  },
  "reasoning-before-call": {
    title: "Any reasoning stays apart from the call that follows it",
    ask: "The recipe says 356 degrees Fahrenheit. Work out what that is in Celsius, and heat the oven to it.",
    tools: BOTH,
    expect: calling(OVEN),
  },
  "reasoning-sent-back": {
    title: "Reasoning that came with a call can be sent back",
    ask: "Find the next train from Leiden. After that, heat the oven to 180.",
    history: [
      { ...trainCall, reasoning_content: "First the train. The oven comes after its result." },
      trainResult,
    ],
    tools: BOTH,
    expect: calling(OVEN),
  },
  "system-message": {
    title: "A call uses what the system message says",
    opening: [{ role: "system", content: SYSTEM }],
    ask: ASK_NEAREST,
    tools: BOTH,
    expect: calling(train),
  },
  "later-system-message": {
    title: "A system message after the user's reaches the model",
    opening: [{ role: "system", content: "Keep your answers short." }],
    ask: ASK_NEAREST,
    history: [{ role: "system", content: SYSTEM }],
    tools: BOTH,
    expect: calling(train),
  },
  "large-prompt": {
    title: "The start of a prompt of 40 kB reaches the model",
    opening: [{ role: "system", content: LONG_SYSTEM }],
    ask: ASK_NEAREST,
    tools: BOTH,
    expect: calling(train),
  },
  ...Object.fromEntries(
    Object.entries({ messages: "Messages", responses: "Responses" }).flatMap(([api, name]) => {
      const asked = { api, opening: [{ role: "system", content: SYSTEM }], ask: ASK_NEAREST, tools: BOTH };
      return [
        [`${api}-api-call`, { ...asked, title: `A call on the ${name} API`, expect: calling(train) }],
        [
          `${api}-api-loop`,
          {
            ...asked,
            title: `The turn after a call on the ${name} API`,
            history: turns(TRAIN),
            expect: answering(TIME),
          },
        ],
      ];
    }),
  ),
};
