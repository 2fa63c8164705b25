// Traces the calls that the model wrote into those of the reply, value by value.

import { alignCalls, diffValues } from "../../../assert/diff.js";
import type { ExpectedCall } from "../../../core/expectation.js";
import type { CallSpans } from "../../../core/reading.js";
import type { Json } from "../../../util/json.js";
import { remember } from "../../../util/remember.js";
import { isWithin, type Leaf, listLeaves, textOf, typeOf } from "./leaves.js";
import { changeTraces, type Field, type Trace, whole } from "./traces.js";
import { type Located, ValueFinder } from "./written-calls.js";

/** Beyond this many values of one call, only those that differ get a field. */
const MAX_VALUES = 200;

const argumentField = (call: number, { path, value }: Leaf): Field => ({
  path: `tool_calls[${call}].arguments${path}`,
  text: textOf(value),
  type: "argument",
  valueType: typeOf(value),
});

/** A call with no arguments has no value to show. */
const valuesOf = (value: Json = {}): Leaf[] =>
  listLeaves(value).filter((leaf) => leaf.path !== "" || textOf(leaf.value) !== "{}");

export interface CallTraces {
  fields: Field[];
  traces: Trace[];
  /** The calls of the raw output that have a partner in the reply. */
  delivered: CallSpans[];
  /** Fields whose place in the raw output is still to be found. */
  loose: Field[];
}

function valueTraces(written: Leaf, { range, toRaw }: Located, got: Leaf, field: Field): Trace[] {
  const both = { raw: range, field, at: whole(field) };
  if (written.path !== got.path) return [{ outcome: "altered", ...both, note: "in its type" }];
  if (diffValues("", written.value, got.value).length === 0) return [{ outcome: "kept", ...both }];
  const [before, after] = [typeOf(written.value), typeOf(got.value)];
  if (before === "string" && after === "string") return changeTraces(textOf(written.value), toRaw, field);
  return [{ outcome: "altered", ...both, note: before === after ? undefined : `from ${before} to ${after}` }];
}

function traceArguments(finder: ValueFinder, written: Json, got: Json, call: number, into: CallTraces) {
  const leaves = valuesOf(got);
  const byPath = new Map(leaves.map((leaf) => [leaf.path, leaf]));
  const fields = new Map(leaves.slice(0, MAX_VALUES).map((leaf) => [leaf, argumentField(call, leaf)]));
  const explained = new Set<Leaf>();
  let differing = 0;
  for (const leaf of valuesOf(written)) {
    const located = finder.find(leaf);
    const twin = byPath.get(leaf.path);
    if (twin) explained.add(twin);
    const equal = twin && diffValues("", leaf.value, twin.value).length === 0;
    if (equal ? !fields.has(twin) : differing++ > MAX_VALUES) continue;
    // A server may turn an object into a string, or a string into an object.
    const kin = twin
      ? [twin]
      : leaves.filter(({ path }) => isWithin(path, leaf.path) || isWithin(leaf.path, path));
    for (const relative of kin) explained.add(relative);
    if (located && kin.length === 0) into.traces.push({ outcome: "lost", raw: located.range });
    for (const relative of kin.slice(0, MAX_VALUES)) {
      const field = remember(fields, relative, () => argumentField(call, relative));
      if (located) into.traces.push(...valueTraces(leaf, located, relative, field));
    }
  }
  for (const [leaf, field] of fields) {
    into.fields.push(field);
    if (!explained.has(leaf)) into.traces.push({ outcome: "added", field, at: whole(field) });
  }
}

/** `written` are the calls in `spans`, one for one. */
export function traceCalls(
  raw: string,
  spans: CallSpans[],
  written: ExpectedCall[],
  replied: ExpectedCall[],
): CallTraces {
  const partners = new Map(alignCalls(written, replied).map(({ expected, actual }) => [actual, expected]));
  const into: CallTraces = { fields: [], traces: [], delivered: [], loose: [] };
  for (const [index, call] of replied.entries()) {
    const partner = partners.get(call);
    const own = partner && spans[written.indexOf(partner)];
    const name: Field = { path: `tool_calls[${index}].name`, text: call.name, type: "name" };
    if (!own) {
      const values = valuesOf(call.arguments).slice(0, MAX_VALUES);
      const fields = [name, ...values.map((leaf) => argumentField(index, leaf))];
      into.fields.push(...fields);
      into.loose.push(...fields);
      continue;
    }
    into.fields.push(name);
    into.delivered.push(own);
    if (own.name) {
      const { start, end } = own.name;
      const at = start + raw.slice(start, end).indexOf(partner.name);
      if (partner.name === call.name)
        into.traces.push({ outcome: "kept", raw: [start, end], field: name, at: whole(name) });
      else if (at >= start) into.traces.push(...changeTraces(partner.name, (offset) => at + offset, name));
    }
    const got = call.arguments ?? {};
    traceArguments(new ValueFinder(raw, own), partner.arguments ?? got, got, index, into);
  }
  return into;
}
