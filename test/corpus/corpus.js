// The files that `npm run corpus` writes: the bundled cases, and the JSON Schema of a case.
import { z } from "zod";
import { caseToYaml } from "../../dist/cases/save.js";
import { caseSchema } from "../../dist/cases/schema.js";
import { builtinFormats } from "../../dist/index.js";
import { TRANSLATORS } from "../apis/translate.js";
import { LIVE } from "./live.js";
import { scenarios } from "./scenarios.js";
import { TRAIN, toolsNamed } from "./tools.js";
import { VARIANTS } from "./variants.js";
import { canWrite, FORMATS_WITH_CASES, WRITERS, write } from "./writers.js";

const thinking = (on) => ({ thinking: on, enable_thinking: on });

function requestFor({ ask, history = [], calls, tools = [], switches }) {
  return {
    messages: [{ role: "user", content: ask }, ...history],
    tools: toolsNamed([
      ...tools,
      ...(history.length > 0 || calls.length + tools.length === 0 ? [TRAIN.name] : []),
      ...calls.map(({ name }) => name),
    ]),
    parallel_tool_calls: calls.length > 1 || undefined,
    chat_template_kwargs: switches,
  };
}

function scenarioCase(writer, scenario) {
  const { title, tags, source, content = "", calls = [], history, thinkingOff, cutAfter } = scenario;
  const reasoning =
    scenario.reasoning ??
    (writer.alwaysThinks && !(history && writer.noThinkingAfterResult) ? "That is simple." : "");
  const { output, thinkingOpen } = write(writer, { reasoning, content, calls });
  const canThink = reasoning || thinkingOff;
  return {
    title,
    tags,
    source,
    template: (canThink && writer.thinkingTemplate) || writer.template,
    request: requestFor({ ...scenario, calls, switches: canThink ? thinking(!thinkingOff) : undefined }),
    thinking_open: thinkingOpen,
    output: cutAfter ? output.slice(0, output.indexOf(cutAfter) + cutAfter.length) : output,
    cut_off: cutAfter ? true : undefined,
    // A server may pass on as much of a cut call as it has, so the calls are not checked.
    expect: cutAfter
      ? { finish_reason: "length", findings: ["output-cut"] }
      : {
          reasoning_content: reasoning,
          content,
          tool_calls: calls,
          finish_reason: calls.length > 0 ? "tool_calls" : "stop",
        },
  };
}

function variantCase({
  title,
  tags = [],
  source,
  template,
  thinking_open = false,
  thinks,
  output,
  cut_off,
  expect,
}) {
  const request = requestFor({
    ask: "When is the next train from Leiden?",
    calls: expect.tool_calls,
    switches: thinking_open || thinks ? thinking(true) : undefined,
  });
  return {
    title,
    tags: ["variant", ...tags],
    source,
    template,
    request,
    thinking_open,
    output,
    cut_off,
    expect,
  };
}

function casesOf(format) {
  const writer = WRITERS[format];
  const { markers, callOpeners } = builtinFormats.get(format);
  const quotable = [...new Set([...markers, ...callOpeners])].filter(
    (marker) => !writer.unwritable?.includes(marker) && !writer.ofOtherModels?.includes(marker),
  );
  const written = Object.entries(scenarios(writer, quotable)).filter(
    ([, scenario]) => scenario && canWrite(writer, scenario),
  );
  return [
    ...written.map(([name, scenario]) => [name, scenarioCase(writer, scenario)]),
    ...Object.entries(VARIANTS[format] ?? {}).map(([name, variant]) => [name, variantCase(variant)]),
  ].map(([name, { title, tags, source, ...rest }]) => ({
    id: `${format}/${name}`,
    title,
    tags,
    source,
    format,
    ...rest,
  }));
}

const LIVE_TOKENS = 2048;

/** The other APIs have a field of their own for the first system message. */
function liveRequest({ api, opening = [], ask, history = [], tools, request }) {
  const turns = [{ role: "user", content: ask }, ...history];
  const asked = { messages: turns, tools: toolsNamed(tools), ...request };
  if (!api) return { ...asked, messages: [...opening, ...turns], max_tokens: LIVE_TOKENS };
  const [{ content: system }] = opening;
  return api === "messages"
    ? { system, ...TRANSLATORS.messages(asked), max_tokens: LIVE_TOKENS }
    : { instructions: system, ...TRANSLATORS.responses(asked), max_output_tokens: LIVE_TOKENS };
}

const liveCases = Object.entries(LIVE).map(([name, scenario]) => ({
  id: `live/${name}`,
  title: scenario.title,
  tags: ["live"],
  api: scenario.api,
  request: liveRequest(scenario),
  expect: scenario.expect,
}));

const schema = z.toJSONSchema(caseSchema, { io: "input", target: "draft-7", unrepresentable: "any" });
const SCHEMA_LINE = "yaml-language-server: $schema=../../schemas/case.schema.json";

export const CORPUS_FILES = new Map([
  ...[...FORMATS_WITH_CASES.flatMap(casesOf), ...liveCases].map((data) => [
    `cases/${data.id}.yaml`,
    caseToYaml({ version: 1, ...data }, [SCHEMA_LINE]),
  ]),
  ["schemas/case.schema.json", `${JSON.stringify({ title: "A conform case", ...schema }, null, 2)}\n`],
]);
