// The lines of a recording file. docs/reference/file-formats.md describes them.
import { z } from "zod";
import type { Change } from "../../core/adapters.js";
import { REPAIRED_FAULTS } from "../../core/exchange.js";
import { formatDeclaration } from "../../formats/declared-format.js";
import { ENDINGS } from "../../util/wire.js";

const count = z.int().nonnegative();

/** A text as literal pieces and copies from earlier texts. Texts with ids below `oldest` are not used again. */
const storedText = z.object({
  id: count,
  oldest: count,
  parts: z.array(z.union([z.string(), z.tuple([count, count, count])])),
});
export type StoredText = z.infer<typeof storedText>;

const storedMessage = z.object({
  headers: z.record(z.string(), z.string()),
  body: z.union([z.string(), storedText]),
  base64: z.boolean().optional(),
});
export type StoredMessage = z.infer<typeof storedMessage>;

const storedResponse = storedMessage.extend({ status: count, chunks: z.array(z.tuple([z.number(), count])) });
export type StoredResponse = z.infer<typeof storedResponse>;

const changes: z.ZodType<Change[]> = z.array(
  z.object({
    adapter: z.string(),
    code: z.string(),
    params: z.record(z.string(), z.union([z.string(), z.number(), z.boolean(), z.array(z.string())])),
    message: z.string(),
  }),
);

export const headerRecord = z.object({
  type: z.literal("recording"),
  version: z.number(),
  upstream: z.string().optional(),
  first_number: count.optional(),
  formats: z
    .array(z.custom<object>((declared) => formatDeclaration.safeParse(declared).success))
    .optional()
    .catch(undefined),
});

export const bodyRecord = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("exchange"),
    number: count,
    started_at: z.string(),
    method: z.string(),
    path: z.string(),
    request: storedMessage,
    client_request: storedMessage.optional(),
    changes: changes.optional(),
    response: storedResponse.nullable(),
    ending: z.enum(ENDINGS),
    error: z.string().optional(),
    unstreamed: z.boolean().optional(),
    oversized: z.enum(["request", "response"]).optional(),
  }),
  z.object({ type: z.literal("server"), id: count, props: z.string(), args: z.array(z.string()).optional() }),
  z.object({
    type: z.literal("evidence"),
    attached: z.boolean().optional(),
    exchange: count,
    engine: z.string().optional(),
    server: count.optional(),
    prompt: storedText.optional(),
    converted: storedText.optional(),
    prompt_tokens: count.optional(),
    raw: z
      .object({
        text: z.string(),
        source: z.string(),
        tokens: z.array(count).optional(),
        stop: z.string().optional(),
        eos: z.boolean().optional(),
        vanished: z.array(z.string()).optional(),
        unfinished: z.boolean().optional(),
      })
      .optional(),
    raw_missing: z.string().optional(),
    grammar_error: z.string().optional(),
    client_response: storedResponse.optional(),
    reply_changes: changes.optional(),
    withheld: z.boolean().optional(),
    asked_raw: z.boolean().optional(),
    repair: z
      .object({
        fault: z.enum(REPAIRED_FAULTS).optional(),
        field: z.enum(["content", "reasoning_content"]).optional(),
        offset: count.optional(),
        calls: z.array(z.object({ id: z.string().nullable(), name: z.string(), arguments: z.string() })),
      })
      .optional(),
  }),
]);

export type BodyRecord = z.infer<typeof bodyRecord>;
export type AnyRecord = z.infer<typeof headerRecord> | BodyRecord;
