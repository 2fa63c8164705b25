// For `--client`: whether the user's server leaves an agent room to work. The doctor goes by the same measure.
import type { Observed } from "../../core/observation.js";
import { ignore, serverKey } from "../../core/options.js";
import type { Subject } from "../../core/subject.js";
import type { Engine } from "../../engines/engine.js";
import type { Program } from "../../engines/program.js";
import type { ContextLimit, Settings } from "../../engines/set-up.js";
import { templateFrom } from "../../templates/sources.js";
import { ConformError } from "../../util/errors.js";
import {
  estimateTokens,
  judgeRoom,
  measurePrompt,
  standInForPrompt,
  type TokenRange,
  withDemand,
} from "../room-to-work.js";
import type { Target } from "../target.js";
import { type EngineTargetRequest, isAddress } from "./engine-target.js";
import { wrap } from "./wrappers.js";

/** Undefined where the size of the context is not known. */
type Measure = (
  subject: Subject,
  observed: Observed,
) => Promise<{ tokens: TokenRange; limit: ContextLimit } | undefined>;

function withRoomCheck(target: Target, measure: Measure): Target {
  return {
    ...wrap(target),
    async observe(subject) {
      const observed = await target.observe(subject);
      if (!subject.needsRoom || "skipped" in observed) return observed;
      const { tokens, limit } = (await measure(subject, observed)) ?? {};
      const { fault } = tokens && limit ? withDemand(judgeRoom(tokens, limit), subject.client, limit) : {};
      if (!fault) return observed;
      const { code = "", params = {}, message } = fault;
      return { ...observed, lackOfRoom: { code, params, message, identity: {} } };
    },
  };
}

/** A running server tells its size itself. */
export const withRoomOnServer = (target: Target): Target =>
  withRoomCheck(target, async ({ request }, { contextSize: size }) =>
    size === undefined ? undefined : { tokens: estimateTokens(standInForPrompt(request)), limit: { size } },
  );

/** A puppet gets all the context that it needs, so the size comes from the user's settings. */
export function withRoomOnProgram(target: Target, engine: Engine, request: EngineTargetRequest): Target {
  const { location, label, options, formats } = request;
  const { serverArgs: args = [], warn = ignore } = options;
  if (isAddress(location)) return target;
  let program: Program | undefined;
  let reading: Promise<Settings | undefined> | undefined;

  async function readSettings(): Promise<Settings | undefined> {
    try {
      program = await (await engine.loadPrograms?.())?.open({ engine, location, label, options });
      const given = { args, formats, checksAgents: false, mayFetch: false };
      return await program?.readSettings({
        ...given,
        templateFrom: (from) => templateFrom(from, serverKey()),
      });
    } catch (error) {
      if (!(error instanceof ConformError)) throw error;
      warn(`the size of the context was not checked on ${label}: ${error.message}`);
      return undefined;
    }
  }

  const checking = withRoomCheck(target, async (subject, { attempts: [first] }) => {
    reading ??= readSettings();
    const settings = await reading;
    if (!program || !settings) return undefined;
    const limit = await program.findContext(settings, subject.native ?? subject.request);
    if (limit.size === undefined) return undefined;
    const prompt = first?.prompt ?? standInForPrompt(subject.request);
    return { tokens: await measurePrompt(prompt, limit, program, settings), limit };
  });
  return {
    ...checking,
    async close() {
      await Promise.all([target.close?.(), program?.close()]);
    },
  };
}
