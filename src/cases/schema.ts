import { z } from "zod";
import { CLIENTS } from "../core/clients.js";
import { isMatcher, type Matcher, matchersIn, mistypedMatcher } from "../core/matcher.js";
import { APIS, conversationLack } from "../core/request.js";
import { LEVELS } from "../core/result.js";
import { CASE_FLAGS, findForeignFlag } from "../engines/case-flags.js";
import { formatDeclaration } from "../formats/declared-format.js";
import type { Format } from "../formats/format.js";
import type { Registry } from "../formats/registry.js";
import { describeError } from "../util/errors.js";
import { isObject, type JsonObject } from "../util/json.js";

export const CASE_VERSION = 1;

// Objects pass through untouched: a parsed copy could lose a key or its place, and the prompt with it.
const object = (what: string) => z.custom<JsonObject>(isObject, `expected ${what}`).meta({ type: "object" });

const serverArgs = z
  .array(z.union([z.string(), z.number()]))
  .transform((args) => args.map(String))
  .superRefine((args, context) => {
    const other = findForeignFlag(args);
    const allowed = CASE_FLAGS.join(", ");
    if (other !== undefined)
      context.addIssue(`"${other}" is not allowed, or lacks its value. Allowed: ${allowed}`);
  });

const textOrMatcher = z.union(
  [z.string(), z.custom<Matcher>(isMatcher).meta({ type: "object" })],
  "expected text, or one of $contains, $pattern, $one_of and $any",
);

const expectedCall = z.strictObject({
  name: textOrMatcher.refine((name) => name !== "", "a call needs a name"),
  arguments: object("an object, not a string of JSON").optional().describe("Left out: not checked."),
});

const expectation = z.strictObject({
  content: textOrMatcher.nullish(),
  reasoning_content: textOrMatcher.nullish(),
  tool_calls: z.array(expectedCall).nullish(),
  finish_reason: textOrMatcher.nullish(),
  findings: z
    .array(z.string())
    .optional()
    .describe("Rules that the case should trigger, and that then do not fail it."),
});

export const caseSchema = z
  .strictObject({
    $schema: z.string().optional(),
    version: z.literal(CASE_VERSION, `this release reads cases with "version: ${CASE_VERSION}"`),
    id: z.string().min(1).optional().describe("Default: the file's path without its extension."),
    title: z.string().optional(),
    tags: z.array(z.string()).optional(),
    source: z.string().optional().describe("A link, or the recording that the case came from."),
    client: z.enum(CLIENTS).optional().describe("The agent that sends this request."),
    api: z.enum(APIS).optional().describe("The API of the request. Default: chat."),
    format: z.string().optional().describe("The id of a reference format."),
    format_declaration: formatDeclaration.optional().describe("The format as data, if it is not built in."),
    template: z.string().optional().describe("A template file, beside the case or in the templates folder."),
    server_args: serverArgs.optional().describe("llama-server flags that affect templates and parsing."),
    live: z
      .boolean()
      .optional()
      .describe("A real model should give this answer. Default: true without output."),
    request: object("the request, as an object"),
    thinking_open: z.boolean().optional().describe("The prompt ends inside a think block."),
    output: z.string().optional().describe("The raw model output, without the end-of-turn token."),
    end_token: z
      .string()
      .min(1)
      .optional()
      .describe("The token that ends the turn. Default: the model's EOS token."),
    cut_off: z.boolean().optional().describe("A token limit ended the output."),
    guess: z
      .string()
      .optional()
      .describe("What had to be made up in the output. With it, a failure only warns."),
    other_rendering: z
      .strictObject({ renderer: z.string(), output: z.string() })
      .optional()
      .describe("What another renderer made the template write in place of the output."),
    promoted_for: z
      .array(z.string())
      .optional()
      .describe("Rules that fail the case as they would fail a recording, whichever layer they blame."),
    needs_output: z
      .boolean()
      .optional()
      .describe(
        "The fault lay in a reply whose raw output was not captured, so a plain answer cannot show it.",
      ),
    rules: z
      .record(z.string(), z.enum(LEVELS))
      .optional()
      .describe("Rule settings for this case. --rule and the config file come after them."),
    expect: expectation.optional().describe("What is left out is not checked."),
  })
  .superRefine(({ expect, source, output }, context) => {
    // In what a model really wrote, such a key is data.
    const mistyped = output === undefined && !source?.startsWith("recording ") && mistypedMatcher(expect);
    const forms = "{ $contains: VALUE }, { $pattern: TEXT }, { $one_of: LIST } or { $any: true }";
    if (mistyped)
      context.addIssue({
        code: "custom",
        path: ["expect"],
        message: `${mistyped} makes no matcher here. Write one of ${forms}`,
      });
    for (const matcher of matchersIn(expect))
      try {
        if ("$pattern" in matcher) RegExp(matcher.$pattern, "u");
      } catch (error) {
        context.addIssue({ code: "custom", path: ["expect"], message: describeError(error) });
      }
  })
  .superRefine(({ api = "chat", request }, context) => {
    const lack = conversationLack(api, request);
    if (lack) context.addIssue({ code: "custom", path: ["request", lack.member], message: lack.message });
  });

export type Case = z.infer<typeof caseSchema>;

/** The fields by which a case refers to its format. */
export const formatFields = (
  format: Format | undefined,
  formats: Registry,
): Pick<Case, "format" | "format_declaration"> => ({
  format: format?.id,
  format_declaration:
    format && !formats.has(format) ? formatDeclaration.parse(format.declaration) : undefined,
});
