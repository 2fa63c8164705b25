import { describe, expect, it } from "vitest";
import { judgeContext } from "../../../src/diagnose/doctor/context-size.ts";
import { judgeRoom, ROOM_TO_WORK } from "../../../src/replay/room-to-work.ts";

const PROMPT = { least: 6000, most: 8000 };

describe("room to work", () => {
  it("is lacking only where even the smallest count leaves none", () => {
    const size = PROMPT.least + ROOM_TO_WORK;
    expect(judgeRoom(PROMPT, { size: size - 1 }).fault.params).toEqual({
      promptTokens: 6000,
      contextSize: size - 1,
    });
    expect(judgeRoom(PROMPT, { size }).fault).toBeUndefined();
  });

  it("is promised only where even the largest count leaves it", () => {
    const size = PROMPT.most + ROOM_TO_WORK;
    expect(judgeRoom(PROMPT, { size })).toEqual({});
    expect(judgeRoom(PROMPT, { size: size - 1 }).condition.tokens).toBe(13_000);
  });

  it("is a condition where the context is unknown or in doubt, unless its least is enough", () => {
    expect(judgeRoom(PROMPT, {}).condition.text).toBe("each request gets at least 13,000 tokens of context");
    expect(judgeRoom(PROMPT, { size: 65_536, doubt: { reason: "it may shrink" } }).condition.text).toContain(
      "(it may shrink)",
    );
    expect(judgeRoom(PROMPT, { size: 65_536, doubt: { least: 16_384, reason: "" } })).toEqual({});
  });
});

describe("an agent's request of 40,000 characters", () => {
  function judge({ limit, counted, runningSize, changes = [], request = {} }) {
    const server = {
      running: runningSize && { model: { contextSize: runningSize } },
      findContext: async (_settings, _request, size) => (size ? { size } : limit),
      findTrainedContext: () => undefined,
      countTokens: async () => counted,
    };
    const tested = {
      test: { data: { request } },
      result: { attempts: [], detail: { prompt: "a".repeat(40_000) } },
    };
    return judgeContext({ kind: "agent", base: { server } }, tested, { setUp: { server }, changes });
  }

  it("is judged by the tokenizer's count, where an estimate could only give a condition", async () => {
    const limit = { size: 14_000 };
    expect(await judge({ limit })).toHaveProperty("condition");
    expect(await judge({ limit, counted: 9000 })).toEqual({});
    expect(await judge({ limit, counted: 15_000 })).toHaveProperty("fault");
  });

  it("gets the running server's context until a change sets another", async () => {
    const running = { limit: { size: 65_536 }, runningSize: 4096 };
    expect(await judge({ ...running, changes: [{ step: "Add a flag." }] })).toHaveProperty("fault");
    expect(await judge({ ...running, changes: [{ context: 65_536 }] })).toEqual({});
  });

  it("needs room for its limit on replies only on a server that reserves it", async () => {
    const request = { max_tokens: 32_000 };
    const { condition } = await judge({ request, limit: { size: 32_768, reservesReply: true } });
    expect(condition.text).toContain("32,000");
    expect(await judge({ request, limit: { size: 32_768 } })).toEqual({});
    expect(await judge({ request, limit: { size: 65_536, reservesReply: true } })).toEqual({});
  });
});
