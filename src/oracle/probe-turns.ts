// Turns made of words that occur in no template, so that their places in a rendering show its syntax.
import type { JsonObject } from "../util/json.js";
import type { Lead, Turn } from "./turn.js";

export const PROBE = {
  reasoning: "ProbeThought",
  content: "ProbeAnswer",
  names: ["probe_first", "probe_second", "probe_counts", "probe_empty"],
  keys: ["probekeya", "probekeyb"],
  values: ["ProbeValueA", "ProbeValueB"],
  numbers: [7171, 7272],
} as const;

const [FIRST, SECOND, COUNTS, EMPTY] = PROBE.names;
const keyed = (values: readonly JsonObject[string][]): JsonObject =>
  Object.fromEntries(PROBE.keys.map((key, index) => [key, values[index]]));

function probeTool(name: string, type?: string): JsonObject {
  const property = { type, description: "A value" };
  const properties = type ? keyed([property, property]) : {};
  const parameters = { type: "object", properties, required: Object.keys(properties) };
  return { type: "function", function: { name, description: "A probe", parameters } };
}

export const PROBE_LEAD: Lead = {
  ask: "ProbeQuestion",
  tools: [
    probeTool(FIRST, "string"),
    probeTool(SECOND, "string"),
    probeTool(COUNTS, "integer"),
    probeTool(EMPTY),
  ],
};

const calling = (...calls: [string, JsonObject][]): Turn => ({
  reasoning: PROBE.reasoning,
  content: "",
  calls: calls.map(([name, values]) => ({ name, arguments: values })),
});

export const PROBE_TURNS = {
  answer: { reasoning: PROBE.reasoning, content: PROBE.content, calls: [] },
  call: calling([FIRST, keyed(PROBE.values)]),
  twoCalls: calling([FIRST, keyed(PROBE.values)], [SECOND, keyed(PROBE.values)]),
  numbers: calling([COUNTS, keyed(PROBE.numbers)]),
  noArguments: calling([EMPTY, {}]),
} satisfies Record<string, Turn>;

export type SampleName = keyof typeof PROBE_TURNS;
