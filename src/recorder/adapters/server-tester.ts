// Tries a request on the server behind the recorder, to see whether that can make a grammar of its tools.
import { dialectOfExchange } from "../../apis/dialects.js";
import { isSetUpStatus } from "../../core/observation.js";
import type { EvidenceSource } from "../../engines/engine.js";
import { DEFAULT_ENGINE, ENGINES } from "../../engines/registry.js";
import { ConformError } from "../../util/errors.js";
import { send } from "../../util/http.js";
import { stringifyJson } from "../../util/json.js";
import type { GrammarTester } from "./grammar-trials.js";

/** A trial may have to wait for a model to load, or for a free slot. */
const TIMEOUT_MS = 300_000;
const PASSED_HEADERS = ["authorization", "x-api-key", "anthropic-version"];
const GRAMMAR_ERRORS = ["schema-grammar", "other-grammar"];

export interface TestedServer {
  url: URL;
  /** Some builds answer as if all were well, and only their log shows the broken grammar. */
  collect: EvidenceSource;
  signal: AbortSignal;
}

export function testGrammarsOn(
  { url, collect, signal }: TestedServer,
  path: string,
  clientHeaders: Record<string, string>,
): GrammarTester {
  const { api, decodeReply } = dialectOfExchange({ path });
  const headers = Object.fromEntries(
    Object.entries(clientHeaders).filter(([name]) => PASSED_HEADERS.includes(name)),
  );
  return {
    rate: (keyword) => DEFAULT_ENGINE.traits.rateKeyword?.(keyword) ?? 0,
    async breaks(request) {
      const body = stringifyJson(request);
      const collector = collect(api, { headers, body: Buffer.from(body) }, Date.now());
      try {
        await collector.admissible;
        const transfer = await send(url, path, { body, headers, timeoutMs: TIMEOUT_MS, signal });
        const { failure } = decodeReply(transfer, request).attempt;
        const isUnavailable = failure?.kind === "connection" || (failure?.status ?? 0) > 500;
        if (failure && (isUnavailable || isSetUpStatus(failure.status)))
          throw new ConformError(`the server did not answer a trial (${failure.status ?? failure.message})`);
        const kinds = failure ? ENGINES.map(({ traits }) => traits.classifyError(failure).kind) : [];
        if (kinds.some((kind) => GRAMMAR_ERRORS.includes(kind))) return true;
        return (await collector.finish(transfer)).grammarError !== undefined;
      } finally {
        collector.cancel?.();
      }
    },
  };
}
