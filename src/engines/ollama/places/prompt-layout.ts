// Learns from a model's own Jinja template what stands around each part of a prompt, by rendering short conversations.
import { localRenderer } from "../../../oracle/local-renderer.js";
import { BOS_TOKEN, EOS_TOKEN } from "../../../oracle/rendering.js";
import type { JsonObject } from "../../../util/json.js";
import { escapeRegExp } from "../../../util/text.js";

export interface Around {
  open: string;
  close: string;
}

export interface AroundEach extends Around {
  between: string;
}

/** The texts around the system message and the tools, in the order of `parts`. */
export interface Head {
  parts: ("system" | "tools")[];
  texts: string[];
}

export interface PromptLayout {
  heads: Record<"both" | "tools" | "system" | "neither", Head>;
  betweenTools: string;
  user: Around;
  answer: Around;
  /** They stand inside an answer, after its text. */
  calls: AroundEach & { afterText: string; afterName: string };
  results: AroundEach;
  /** What asks the model for its turn. */
  cue: string;
}

const [SYSTEM, ASK, ANSWER, AGAIN, RESULT, OTHER_RESULT] = ["S", "U", "A", "V", "R", "Q"].map(
  (letter) => `zq${letter}qz`,
) as [string, string, string, string, string, string];
const NAMES = ["zq_first", "zq_second"] as const;
const ARGUMENTS = { zqKey: "zqValue" };

const TOOLS = NAMES.map((name) => ({
  type: "function",
  function: {
    name,
    description: "zqDescription",
    parameters: { type: "object", properties: { zqKey: { type: "string" } } },
  },
}));

const idOf = (at: number): string => `zqCallId${at}`;
const say = (role: string, content: string): JsonObject => ({ role, content });
const callBoth = (content: string): JsonObject => ({
  ...say("assistant", content),
  tool_calls: NAMES.map((name, at) => ({
    id: idOf(at),
    type: "function",
    function: { name, arguments: ARGUMENTS },
  })),
});
const RESULTS = [RESULT, OTHER_RESULT].map((content, at) => ({
  ...say("tool", content),
  tool_call_id: idOf(at),
}));

/** The template lays its prompt out in a way that these parts cannot say. */
class OtherLayout extends Error {}

/** The JSON of a value, however it is spaced. */
const asJson = (value: unknown): string =>
  JSON.stringify(value)
    .split(/(?<=[{,:])|(?=\})/)
    .map(escapeRegExp)
    .join(String.raw`\s*`);

/** The texts before, between and after the patterns. */
function cutAt(text: string, ...patterns: string[]): string[] {
  const found = new RegExp(`^(.*?)${patterns.join("(.*?)")}(.*)$`, "s").exec(text);
  if (!found) throw new OtherLayout();
  return found.slice(1);
}

function withoutStart(text: string, start: string): string {
  if (!text.startsWith(start)) throw new OtherLayout();
  return text.slice(start.length);
}

function withoutEnd(text: string, end: string): string {
  if (!text.endsWith(end)) throw new OtherLayout();
  return text.slice(0, text.length - end.length);
}

type Render = (messages: JsonObject[], more?: { withTools?: boolean; withCue?: boolean }) => string;

function readHead(render: Render, userOpen: string, withSystem: boolean, withTools: boolean): Head {
  const messages = [...(withSystem ? [say("system", SYSTEM)] : []), say("user", ASK)];
  const [start = ""] = cutAt(render(messages, { withTools }), ASK);
  const head = withoutEnd(start, userOpen);
  const patterns = { system: SYSTEM, tools: TOOLS.map(asJson).join(".*?") };
  const parts: Head["parts"] = [
    ...(withSystem ? ["system" as const] : []),
    ...(withTools ? ["tools" as const] : []),
  ];
  if (head.indexOf(SYSTEM) > head.indexOf(NAMES[0])) parts.reverse();
  return { parts, texts: parts.length > 0 ? cutAt(head, ...parts.map((part) => patterns[part])) : [head] };
}

function readLayout(render: Render): PromptLayout {
  const ask = say("user", ASK);
  const again = say("user", AGAIN);
  const [, userClose = ""] = cutAt(render([ask]), ASK);
  const [, withCue = ""] = cutAt(render([ask], { withCue: true }), ASK);
  const [, answerClose = ""] = cutAt(render([ask, say("assistant", ANSWER)]), ANSWER);
  const [, toAnswer = "", toUser = ""] = cutAt(
    render([ask, say("assistant", ANSWER), again]),
    ASK,
    ANSWER,
    AGAIN,
  );
  const user = { open: withoutStart(toUser, answerClose), close: userClose };
  const answer = { open: withoutStart(toAnswer, userClose), close: answerClose };

  // A later question makes the calls part of the history, where templates write no thinking.
  const [first, second] = NAMES;
  const values = asJson(ARGUMENTS);
  const loop = (text: string): string => render([ask, callBoth(text), ...RESULTS, again]);
  const [, toCall = "", afterName = "", between = "", , toResult = "", betweenResults = "", toAgain = ""] =
    cutAt(loop(""), ...[ASK, first, values, second, values, RESULT, OTHER_RESULT, AGAIN]);
  const open = withoutStart(toCall, toAnswer);
  const [, textToCall = ""] = cutAt(loop(ANSWER), ANSWER, first);
  const [close = "", resultOpen = ""] = cutAt(toResult, escapeRegExp(answerClose));
  const [, betweenTools = ""] = cutAt(render([ask], { withTools: true }), ...TOOLS.map(asJson));
  const layout = {
    heads: {
      both: readHead(render, user.open, true, true),
      tools: readHead(render, user.open, false, true),
      system: readHead(render, user.open, true, false),
      neither: readHead(render, user.open, false, false),
    },
    betweenTools,
    user,
    answer,
    calls: { open, afterName, between, close, afterText: withoutEnd(textToCall, open) },
    results: { open: resultOpen, between: betweenResults, close: withoutEnd(toAgain, user.open) },
    cue: withoutStart(withCue, userClose),
  };
  // A call's id or a tool's name that is said twice would stay in the text.
  if (/zq\w/.test(JSON.stringify(layout))) throw new OtherLayout();
  return layout;
}

/** Undefined unless the template writes its tools and its calls' arguments as JSON, and each role in one way. */
export function findPromptLayout(template: string, endToken = ""): PromptLayout | undefined {
  const renderer = localRenderer(template);
  const render: Render = (messages, { withTools = false, withCue = false } = {}) => {
    const rendered = renderer({
      messages,
      tools: withTools ? TOOLS : [],
      addGenerationPrompt: withCue,
      variables: {},
    });
    if ("error" in rendered) throw new OtherLayout();
    // Ollama adds the first token itself.
    return rendered.text.replaceAll(BOS_TOKEN, "").replaceAll(EOS_TOKEN, () => endToken);
  };
  try {
    return readLayout(render);
  } catch (error) {
    if (error instanceof OtherLayout) return undefined;
    throw error;
  }
}
