// Applies the adapters that the user asked for to a request of any API.

import type { ToolOrigins } from "../../apis/request-shape.js";
import { SHAPES } from "../../apis/shapes.js";
import type { AdapterName } from "../../core/adapters.js";
import type { Reply } from "../../core/reply.js";
import { type Api, conversationLack } from "../../core/request.js";
import type { JsonObject } from "../../util/json.js";
import { flattenTools } from "./flatten-tools.js";
import { type GrammarTester, GrammarTrials } from "./grammar-trials.js";
import { identifyPlace, keepHistory } from "./keep-history.js";
import { mergeSystem } from "./merge-system.js";
import { isListed, relaxSchemas } from "./relax-schemas.js";
import { renameInReply, renameParameters } from "./rename-parameters.js";
import { ReplyMemory } from "./reply-memory.js";
import { askForAnswer, askForCalls, hasToolsAndFormat } from "./tools-before-format.js";
import { type Adapted, unchanged } from "./turns.js";

export interface AdapterSettings {
  adapters: readonly AdapterName[];
  /** For relax-schemas: the keywords to take out, each as `maxLength` or as `"maxLength":2000`. */
  relax?: readonly string[];
}

type Step = (request: JsonObject) => Adapted;

function applySteps(request: JsonObject, steps: (Step | false)[]): Adapted {
  let adapted = unchanged(request);
  for (const step of steps.filter((each) => each !== false)) {
    const next = step(adapted.request);
    adapted = { request: next.request, changes: [...adapted.changes, ...next.changes] };
  }
  return adapted;
}

/** Requests are in their API's own form, and are never changed in place. */
export class RequestAdapter {
  readonly #memory = new ReplyMemory();
  readonly #trials = new GrammarTrials();

  constructor(readonly settings: AdapterSettings) {}

  /** The request for the server. One that holds no conversation is left for the server to refuse. */
  adapt(api: Api, request: JsonObject, clientKey = ""): Adapted {
    if (conversationLack(api, request)) return unchanged(request);
    return applySteps(request, [
      ...this.#conversationSteps(api, clientKey),
      this.#uses("relax-schemas") && ((each) => this.#relax(api, each)),
      this.#uses("tools-before-format") && ((each) => askForCalls(api, each)),
    ]);
  }

  /** For tools-before-format: the request that follows if the reply to the first misses the format. */
  adaptForAnswer(api: Api, request: JsonObject, clientKey = ""): Adapted | undefined {
    if (!this.#uses("tools-before-format") || conversationLack(api, request)) return undefined;
    const { request: first, changes } = applySteps(request, this.#conversationSteps(api, clientKey));
    if (!hasToolsAndFormat(api, first)) return undefined;
    const second = askForAnswer(first);
    return { request: second.request, changes: [...changes, ...second.changes] };
  }

  /** For relax-schemas without `relax`: finds out what breaks the server's grammar, for `adapt` to take out. */
  async learn(api: Api, request: JsonObject, tester: GrammarTester): Promise<void> {
    if (!this.#uses("relax-schemas") || this.settings.relax?.length) return;
    const flat = this.#flatten(api, request);
    const named = this.#uses("rename-parameters") ? renameParameters(api, flat).request : flat;
    await this.#trials.learn(api, named, tester);
  }

  /** Keeps a reply for keep-reasoning and keep-call-ids. */
  remember(api: Api, clientRequest: JsonObject, reply: Reply, clientKey = ""): void {
    if (!this.remembers) return;
    const place = identifyPlace(api, clientRequest, clientKey);
    this.#memory.add(place, this.restoreReply(api, clientRequest, reply));
  }

  /** The server's reply with each call under the names, the namespace and the kind that the client declared. */
  restoreReply(api: Api, clientRequest: JsonObject, reply: Reply): Reply {
    const named = this.renameArguments(api, clientRequest, reply);
    const origins = this.listOrigins(api, clientRequest);
    return { ...named, calls: named.calls.map((call) => ({ ...call, ...origins.get(call.name) })) };
  }

  /** For rename-parameters: the reply with its arguments as the client names them. The same one if nothing changes. */
  renameArguments(api: Api, clientRequest: JsonObject, reply: Reply): Reply {
    if (!this.#uses("rename-parameters") || reply.calls.length === 0) return reply;
    return renameInReply(this.#flatten(api, clientRequest), reply);
  }

  /** The tools that the server knows in another form than the client. */
  listOrigins(api: Api, clientRequest: JsonObject): ToolOrigins {
    return this.#uses("flatten-tools") ? SHAPES[api].flattenTools(clientRequest).origins : new Map();
  }

  get remembers(): boolean {
    return this.#uses("keep-reasoning") || this.#uses("keep-call-ids");
  }

  #flatten(api: Api, request: JsonObject): JsonObject {
    return this.#uses("flatten-tools") ? flattenTools(api, request).request : request;
  }

  #uses(adapter: AdapterName): boolean {
    return this.settings.adapters.includes(adapter);
  }

  /** Replies are remembered by the history as the client has it, so they are put back before that changes. */
  #conversationSteps(api: Api, clientKey: string): (Step | false)[] {
    return [
      this.remembers &&
        ((request) => keepHistory(api, request, clientKey, this.#memory, this.settings.adapters)),
      this.#uses("flatten-tools") && ((request) => flattenTools(api, request)),
      this.#uses("rename-parameters") && ((request) => renameParameters(api, request)),
      this.#uses("merge-system") && ((request) => mergeSystem(api, request)),
    ];
  }

  #relax(api: Api, request: JsonObject): Adapted {
    const { relax = [] } = this.settings;
    if (relax.length > 0) return relaxSchemas(request, (keyword) => isListed(relax, keyword));
    const paths = this.#trials.breakingPaths(api, request);
    return relaxSchemas(request, ({ path }) => paths.has(path));
  }
}
