// The puppet of one case, on one server.

import { bodyText } from "../../../apis/body.js";
import { withStream } from "../../../apis/chat/request.js";
import { DIALECTS } from "../../../apis/dialects.js";
import type { Attempt } from "../../../core/observation.js";
import { type CuedScript, cannotSpell, cueAll, findLeastLag, spellAll } from "../../../puppet/cued-script.js";
import { ownPlan } from "../../../puppet/plan.js";
import type { ScriptedCase } from "../../../puppet/scripted-case.js";
import { Vocabulary } from "../../../puppet/vocabulary.js";
import { ConformError } from "../../../util/errors.js";
import { HttpClient, jsonBody } from "../../../util/http.js";
import { asArray, asObject, asString, type JsonObject, tryParseJson } from "../../../util/json.js";
import { NO_PARSER } from "../errors.js";
import { findException } from "../server-log.js";
import { CUES_VARIABLE, readShownPrompt, SHOW_VARIABLE, showingPrompt } from "./cued-template.js";
import { type FolderPlan, listFolderFiles } from "./model-folder.js";
import type { MlxServer } from "./server.js";

const LAG_STEP = 128;
const { path: CHAT_PATH, decodeReply } = DIALECTS.chat;

const WITH_A_TOOL = {
  messages: [{ role: "user", content: "Hi" }],
  tools: [{ type: "function", function: { name: "f", description: "", parameters: {} } }],
};

export interface PuppetSetting {
  server: MlxServer;
  timeoutMs: number;
  /** The parser that the user's model names. */
  parser?: string;
}

const withVariable = (request: JsonObject, name: string, value: string | boolean): JsonObject => ({
  ...request,
  chat_template_kwargs: { ...asObject(request.chat_template_kwargs), [name]: value },
});

/** The request that has a puppet say a script, but for its `model`. */
export const cueRequest = (request: JsonObject, { cues, tokenLimit }: CuedScript): JsonObject => ({
  ...withVariable(request, CUES_VARIABLE, cues),
  temperature: 0,
  max_tokens: tokenLimit,
});

export class Puppet {
  readonly plan: FolderPlan;
  /** One for each of the case's tokenizations. */
  readonly scripts: CuedScript[];
  readonly #client: HttpClient;
  readonly #model: string;

  constructor(
    readonly scripted: ScriptedCase,
    readonly setting: PuppetSetting,
  ) {
    const { config } = scripted;
    const { server, timeoutMs, parser } = setting;
    const vocabulary = new Vocabulary(ownPlan(scripted).vocabulary);
    const scripts = spellAll(scripted, vocabulary);
    if (!scripts || scripts.some(({ length }) => length === 0)) throw cannotSpell(scripted);
    // The cues follow the whole prompt, which its tokenizer keeps short.
    const spelling = { scripts, promptTokens: 0, afterCues: 0 };
    const lag = Math.ceil(findLeastLag(scripted, spelling) / LAG_STEP) * LAG_STEP;
    this.scripts = cueAll(scripted, spelling, lag);
    this.plan = {
      vocabulary,
      endTokens: config.format?.endTokens ?? [],
      lag,
      template: config.template,
      parser,
    };
    this.#model = server.offer(listFolderFiles({ ...this.plan, template: showingPrompt(config.template) }));
    this.#client = new HttpClient(server.serverProcess.url, { timeoutMs });
  }

  /** Undefined if the server cannot render the request. */
  async render(request: JsonObject): Promise<string | undefined> {
    const asking = { ...withVariable(request, SHOW_VARIABLE, true), model: this.#model, max_tokens: 1 };
    const { response } = await this.#client.post(CHAT_PATH, asking);
    const { error } = asObject(tryParseJson((response && bodyText(response)) ?? ""));
    return readShownPrompt(asString(error));
  }

  async lacksParser(): Promise<boolean> {
    const { log, lacksParserFor } = this.setting.server;
    const { template, parser } = this.plan;
    const key = JSON.stringify([template, parser, this.scripted.config.vocabulary]);
    const known = lacksParserFor.get(key);
    if (known !== undefined) return known;
    const entries = log.collect();
    await this.render(WITH_A_TOOL);
    await log.catchUp(this.#client);
    log.forget(entries);
    const isLacking = entries.some(({ text }) => NO_PARSER.test(text));
    lacksParserFor.set(key, isLacking);
    return isLacking;
  }

  /** Only a whole reply lists the tokens that were said. They must be those of the script. */
  async say(request: JsonObject, cued: CuedScript, stream: boolean): Promise<Attempt> {
    const { server } = this.setting;
    const sent = withStream({ ...cueRequest(request, cued), model: this.#model, logprobs: !stream }, stream);
    const entries = server.log.collect();
    try {
      const transfer = await this.#client.post(CHAT_PATH, sent);
      // The counts are those of the puppet's tokens, and say nothing of a real model's limits.
      const { promptTokens, cachedTokens, completionTokens, ...attempt } = decodeReply(
        transfer,
        sent,
      ).attempt;
      if (!stream && !attempt.failure) this.#checkSaid(jsonBody(transfer) ?? {}, cued);
      if (attempt.failure?.kind !== "connection") return attempt;
      await server.log.catchUp(this.#client);
      const exception = findException(entries);
      if (exception === undefined) await this.#giveUp(attempt.failure.message);
      return { ...attempt, failure: { ...attempt.failure, message: `the server raised ${exception}` } };
    } finally {
      server.log.forget(entries);
    }
  }

  /** Nothing shows that the case is at fault. The next one gets a new server. */
  async #giveUp(cause: string): Promise<never> {
    await this.setting.server.stop();
    throw new ConformError(`mlx_lm.server gave no reply: ${cause}. If it is only slow, raise --timeout`);
  }

  #checkSaid({ choices }: JsonObject, { script }: CuedScript): void {
    const said = asArray(asObject(asObject(asArray(choices)[0]).logprobs).content).map(
      (each) => asObject(each).id,
    );
    const { subject, config } = this.scripted;
    const lastSaid = script[said.length - 1]?.piece.text ?? "";
    const mayStopEarly = subject.request.stop !== undefined || config.format?.endTokens.includes(lastSaid);
    const isWhole = said.length === script.length || (said.length > 0 && mayStopEarly);
    if (!isWhole || said.some((id, at) => id !== script[at]?.id))
      throw new ConformError(`${subject.id}: by this mlx-lm's logprobs, the puppet did not write its script`);
  }
}
