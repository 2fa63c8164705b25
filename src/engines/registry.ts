// The engines that conform knows, and how it tells which one a server is.

import type { EngineTraits } from "../core/engine-traits.js";
import type { SideEvidence, WireExchange } from "../core/exchange.js";
import type { Attempt } from "../core/observation.js";
import type { Api } from "../core/request.js";
import { ConformError } from "../util/errors.js";
import type { HttpClient } from "../util/http.js";
import { eitherOf } from "../util/lists.js";
import type { Transfer } from "../util/wire.js";
import { KNOWN_ENGINES } from "./all.js";
import type { Engine } from "./engine.js";
import { genericEngine, genericEvidence } from "./generic.js";
import { llamaCppEngine } from "./llama-cpp/engine.js";
import type { Replay } from "./replay.js";
import { unwrapError } from "./wrapped-errors.js";

/** The first that fits counts. The generic one fits any server. */
export const ENGINES: readonly Engine[] = [...KNOWN_ENGINES, genericEngine];

/** The library's options that name an engine as a target. */
export type EngineOption = NonNullable<(typeof KNOWN_ENGINES)[number]["replay"]>["option"];

export type ReplayEngine = Engine & { replay: Replay<EngineOption> };

/** The engines on which raw output can be replayed. */
export const REPLAY_ENGINES = ENGINES.filter((engine): engine is ReplayEngine => engine.replay !== undefined);

/** What a server's log is taken to be of, and whose flags a case holds. */
export const DEFAULT_ENGINE = llamaCppEngine;

type Launching = Engine & Required<Pick<Engine, "launch">>;

/** The engine that starts this command line. Each adds flags of its own, so none may take a stranger's. */
export async function findLauncher(command: readonly string[], signal?: AbortSignal): Promise<Launching> {
  if (!command[0]?.trim())
    throw new ConformError(
      "the server's command is empty. It must begin with a program, such as llama-server",
    );
  const launching = ENGINES.filter((engine): engine is Launching => engine.launch !== undefined);
  const owner = launching.find((engine) => engine.ownsCommand?.(command));
  if (owner) return owner;
  for (const engine of launching) if (await engine.isBehind?.(command, signal)) return engine;
  const known = eitherOf(launching.map(({ traits }) => traits.title));
  throw new ConformError(
    `the command after -- does not show itself to be ${known}, by its words or by its --help. Start it yourself, and run: conform record --upstream URL`,
  );
}

export interface Detection {
  engine: Engine;
  /** False if the server was not ready or refused the key, so that it only may be this engine. */
  certain: boolean;
}

export async function detectEngine(client: HttpClient): Promise<Detection> {
  for (const engine of ENGINES) {
    const detected = await engine.detect(client);
    if (detected !== false) return { engine, certain: detected === true };
  }
  return { engine: genericEngine, certain: true };
}

/** The engine that an exchange names, or else the one whose signs it shows. */
export function identifyEngine(exchange: WireExchange & SideEvidence): Engine {
  const fits = (engine: Engine): boolean =>
    exchange.engine === undefined ? engine.recognises(exchange) : engine.traits.id === exchange.engine;
  return ENGINES.find(fits) ?? genericEngine;
}

/** A gateway passes on the errors of the engine behind it. They mean the same, but that engine's advice may not apply. */
export function chooseTraits(engine: Engine, attempts: Attempt[]): EngineTraits {
  const messages = attempts.flatMap(({ failure }) => failure?.message ?? []);
  const gateway = ENGINES.find(({ wrappedError }) => wrappedError && messages.some(wrappedError));
  const { traits } = engine === genericEngine ? (gateway ?? engine) : engine;
  const unwrapped = messages.map((message) => unwrapError(message).message);
  const author = ENGINES.find(({ wroteError }) => unwrapped.some(wroteError))?.traits;
  if (!author || author === traits) return traits;
  return { ...traits, classifyError: author.classifyError, rateKeyword: author.rateKeyword };
}

/** What a reply itself carries, by any engine's means. That survives a gateway, and another tool's capture. */
export function readReplyEvidence(api: Api, transfer: Transfer): SideEvidence | undefined {
  for (const engine of ENGINES) {
    const shown = engine.readReply?.(api, transfer);
    if (shown) return { ...shown, engine: engine.traits.id };
  }
  return undefined;
}

/** Why an exchange has no raw output. Older recordings store advice for llama-server, whatever the server was. */
export function explainMissingOutput(exchange: WireExchange & SideEvidence): string | undefined {
  if (exchange.raw || exchange.oversized) return exchange.rawMissing;
  return identifyEngine(exchange) === genericEngine ? genericEvidence.rawMissing : exchange.rawMissing;
}
