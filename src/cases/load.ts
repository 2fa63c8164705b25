import { extname, relative, sep } from "node:path";
import { z } from "zod";
import { requestIn } from "../apis/dialects.js";
import type { Expectation } from "../core/expectation.js";
import { matchersIn, withMatchersDescribed } from "../core/matcher.js";
import type { Subject } from "../core/subject.js";
import { isObject } from "../util/json.js";
import { readTextFile } from "../util/text-file.js";
import { isBundled } from "./bundled.js";
import { parseData } from "./data-file.js";
import { type Case, caseSchema } from "./schema.js";

/** A field with nothing after its colon is one that was left out. */
const withoutEmptyFields = (data: unknown): unknown =>
  isObject(data) ? Object.fromEntries(Object.entries(data).filter(([, value]) => value !== null)) : data;

const caseFileSchema = z.preprocess(withoutEmptyFields, caseSchema);

export const parseCase = (text: string, file: string): Case => parseData(text, file, caseFileSchema);

export function subjectOfCase(data: Case, file: string): Subject {
  const { findings = [], ...expect } = data.expect ?? {};
  const path = relative(".", file).replaceAll(sep, "/");
  return {
    id: data.id ?? path.slice(0, path.length - extname(path).length),
    title: data.title,
    tags: data.tags ?? [],
    source: data.source,
    file,
    client: data.client,
    ...requestIn(data.api ?? "chat", data.request),
    serverArgs: data.server_args ?? [],
    format: data.format_declaration?.id ?? data.format,
    formatDeclaration: data.format_declaration,
    template: data.template,
    output: data.output,
    endToken: data.end_token,
    thinkingOpen: data.thinking_open,
    cutOff: data.cut_off ?? expect.finish_reason === "length",
    live: data.live ?? data.output === undefined,
    expect: Object.keys(expect).length > 0 ? (withMatchersDescribed(expect) as Expectation) : undefined,
    matching: matchersIn(expect).length > 0 ? expect : undefined,
    expectedFindings: findings,
    guess: data.guess,
    otherRendering: data.other_rendering,
    promotedFor: data.promoted_for,
    needsOutput: data.needs_output,
    levels: data.rules,
  };
}

/** By their text. Parsing these hundreds of files is most of a short run, and a program may do many runs. */
const bundledCases = new Map<string, Case>();

export function loadCase(file: string): Subject {
  const text = readTextFile(file);
  const known = bundledCases.get(text);
  const data = known ?? parseCase(text, file);
  if (!known && isBundled(file)) bundledCases.set(text, data);
  return subjectOfCase(data, file);
}
