// Passes over a request's tools and settings.

import { readTool, readToolChoice } from "../../core/request.js";
import { listCaseFlags } from "../../engines/case-flags.js";
import { findNeeded } from "../../util/halving.js";
import { asArray, asObject, asString } from "../../util/json.js";
import type { Pass } from "./reduction.js";
import { applyMost, listSlots, removal } from "./shrink.js";

/** Without these, the prompt would end in another thinking state on other builds. */
const THINKING_SWITCHES = ["thinking", "enable_thinking"];
/** Some builds refuse a tool that lacks one of these. */
const TOOL_MEMBERS = ["type", "function", "name", "description", "parameters"];

export const dropTools: Pass = async (reduction) => {
  const { request } = reduction.best;
  const chosen = readToolChoice(request).only ?? [];
  const spare = listSlots(request.tools ?? request.functions).filter(({ value }) => {
    const { name } = readTool(value);
    return !chosen.includes(name) && !reduction.outputNames(name);
  });
  await applyMost(request, spare.map(removal), ({ tools, ...rest }) =>
    reduction.tryRequest(asArray(tools).length > 0 ? { ...request, ...rest, tools } : rest),
  );
};

export const dropSettings: Pass = async (reduction) => {
  const { request, output } = reduction.best;
  const switches = listSlots(request.chat_template_kwargs);
  const needed = [
    ...["messages", "tools", "functions"],
    ...(switches.some(({ key }) => THINKING_SWITCHES.includes(key)) ? ["chat_template_kwargs"] : []),
    ...((reduction.opinion.reading?.reply.calls.length ?? 0) > 1 ? ["parallel_tool_calls"] : []),
    // A live model may never stop.
    ...(output === undefined ? ["max_tokens", "max_completion_tokens"] : []),
  ];
  const tools = asArray(request.tools)
    .map(asObject)
    .filter((tool) => tool.function);
  const spare = [
    ...listSlots(request).filter(({ key }) => !needed.includes(key)),
    ...switches.filter(({ key }) => !THINKING_SWITCHES.includes(key)),
    ...tools
      .flatMap((tool) => [...listSlots(tool), ...listSlots(tool.function)])
      .filter(({ key }) => !TOOL_MEMBERS.includes(key)),
  ];
  const descriptions = tools
    .flatMap((tool) => listSlots(tool.function))
    .filter(({ key, value }) => key === "description" && asString(value).length > "A tool".length)
    .map((slot) => ({ ...slot, value: "A tool" }));
  await applyMost(request, [...spare.map(removal), ...descriptions], reduction.tryRequest);
};

export const dropServerArgs: Pass = async (reduction) => {
  if (reduction.best.output === undefined) return;
  const flags = listCaseFlags(reduction.best.server_args ?? []);
  await findNeeded(flags, (kept) =>
    reduction.try({ server_args: kept.length > 0 ? kept.flat() : undefined }),
  );
};
