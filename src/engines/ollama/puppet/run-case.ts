// Runs one case on a puppet in Ollama.
import type { Attempt, Observation, Observed } from "../../../core/observation.js";
import type { CuedScript } from "../../../puppet/cued-script.js";
import type { PuppetPlan } from "../../../puppet/plan.js";
import {
  answeringPlainly,
  hasThinking,
  isRequestOnly,
  REQUEST_ONLY_NOTE,
  type ScriptedCase,
} from "../../../puppet/scripted-case.js";
import { withoutCues } from "../../../puppet/vocabulary.js";
import { stringifyJson } from "../../../util/json.js";
import { showsEvidence } from "../rendering.js";
import { ollamaTraits } from "../traits.js";
import { type OnSent, type Run, runAttempt } from "./attempt.js";
import { type ModelSetUp, STAND_IN_TEMPLATE } from "./built-in.js";
import { fitCase } from "./fitting.js";
import { place } from "./placement.js";
import type { HostSource, Puppet, PuppetHost } from "./server.js";

export interface OllamaCase {
  scripted: ScriptedCase;
  setUp: ModelSetUp;
  /** Set where the set-up is that of the user's own model, whose lacks are findings. */
  ownName?: string;
}

/** More bytes than any renderer adds of its own. */
const RENDERER_TEXT = 2000;

const PUPPET_NAME = /(?:[\w.]+\/library\/)?puppet-\d+(?::latest)?/g;

const OFF_SCRIPT =
  "The puppet could not say this output, or not provably, since Ollama applied a grammar or changed the prompt.";

function explainLack({ scripted, setUp, ownName }: OllamaCase, { capabilities }: Puppet, version: string) {
  // Ollama takes any parser's name, and shows only by this that it has none of that name.
  if (ownName === undefined && !capabilities.includes("tools"))
    return `Ollama ${version} has no ${setUp.parser} parser.`;
  if (isRequestOnly(scripted) && setUp.template === STAND_IN_TEMPLATE)
    return "It has no output, and Ollama has no renderer for this format. With --model NAME, its prompt is judged.";
  if (hasThinking(scripted) && !capabilities.includes("thinking"))
    return `The output has thinking, and Ollama's ${setUp.parser ? `${setUp.parser} parser` : "template for this model"} has none.`;
  return undefined;
}

function noteWhatIsUnjudged({ scripted, setUp }: OllamaCase): string | undefined {
  if (!showsEvidence(scripted.subject.api))
    return `Ollama does not show the prompt on this API, so only ${isRequestOnly(scripted) ? "the request" : "the reply"} was judged.`;
  if (isRequestOnly(scripted)) return `${REQUEST_ONLY_NOTE}.`;
  return setUp.template === STAND_IN_TEMPLATE
    ? "Ollama has no renderer for this format, so the prompt was not judged."
    : undefined;
}

/** Ollama names the model in a refusal, and the puppet only stands in for the user's. */
function underOwnName(attempt: Attempt, { ownName }: OllamaCase): Attempt {
  const { failure } = attempt;
  if (!failure || ownName === undefined) return attempt;
  return {
    ...attempt,
    failure: { ...failure, message: failure.message.replace(PUPPET_NAME, () => ownName) },
  };
}

/** The first cut runs whole and streamed. The others only stream. Undefined if the puppet left its script. */
async function runAllTokenizations(
  run: Run,
  cuts: CuedScript[],
  streams: boolean,
): Promise<Attempt[] | undefined> {
  const attempts: Attempt[] = [];
  for (const cued of cuts)
    for (const stream of cued.name ? [true] : streams ? [false, true] : [false]) {
      const attempt = await runAttempt(run, cued, stream, attempts);
      if (!attempt) return undefined;
      attempts.push(attempt);
      if (attempt.failure?.kind === "connection") return attempts;
    }
  return attempts;
}

/** Ollama drops the oldest messages of a prompt that does not fit, even when it only shows that prompt. */
function roomyFor(
  host: PuppetHost,
  shared: Puppet,
  { scripted, setUp }: OllamaCase,
): Promise<Puppet> | Puppet {
  const size = Buffer.byteLength(stringifyJson([scripted.subject.request, setUp.system, setUp.template]));
  const room = 2 * size + RENDERER_TEXT;
  return room < shared.plan.context ? shared : host.puppet({ ...shared.plan, context: room }, setUp);
}

export async function runOnOllama(
  source: HostSource,
  ollamaCase: OllamaCase,
  sharedPlan: PuppetPlan,
  streams: boolean,
  onSent?: OnSent,
): Promise<Observation> {
  const { scripted, setUp } = ollamaCase;
  const host = await source();
  const shared = await host.puppet(sharedPlan, setUp);
  const lack = explainLack(ollamaCase, shared, host.version);
  if (lack) return { skipped: lack };
  const requestOnly = isRequestOnly(scripted) || undefined;
  const observed: Omit<Observed, "attempts"> = {
    author: "script",
    parser: "server",
    engine: ollamaTraits,
    serverArgs: [],
    requestOnly,
    note: noteWhatIsUnjudged(ollamaCase),
  };

  const showsPrompt = setUp.template !== STAND_IN_TEMPLATE;
  const roomy = await roomyFor(host, shared, ollamaCase);
  const placement = await place(host.client, roomy, scripted, showsPrompt);
  if ("skipped" in placement) return placement;
  if ("refused" in placement) {
    // A broken installation refuses every request, which says nothing of this one.
    await host.load(roomy);
    const { refused, path, plain } = placement;
    onSent?.(refused, { plan: roomy.plan, path, request: plain });
    return {
      ...observed,
      attempts: [{ ...underOwnName(refused, ollamaCase), raw: scripted.subject.output }],
    };
  }
  const answered = requestOnly ? answeringPlainly(scripted, placement.prompt) : scripted;
  const { plan, cued } = fitCase(shared, answered, placement.prompt);
  const attempts = await runAllTokenizations(
    { source, plan, setUp, scripted: answered, placement, onSent },
    cued,
    streams,
  );
  if (!attempts) return { skipped: OFF_SCRIPT };
  const isExact = showsPrompt && showsEvidence(scripted.subject.api);
  const prompt = isExact ? withoutCues(placement.prompt) : undefined;
  return { ...observed, attempts: attempts.map((attempt) => ({ ...attempt, prompt })) };
}
