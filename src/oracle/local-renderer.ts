// Renders a template without a server. A template is a stranger's program, so it runs in a thread with
// limits on time and memory. The Jinja library has no statement that reads a file.
import { createRequire } from "node:module";
import { MessageChannel, receiveMessageOnPort, Worker } from "node:worker_threads";
import { clip } from "../util/text.js";
import { BOS_TOKEN, EOS_TOKEN, type Rendered, type RenderRequest } from "./rendering.js";

const TIME_LIMIT_MS = 5000;
/** For all renderings of one template together, beyond the time that an ordinary one takes. */
const SLOW_RENDERING_MS = 250;
const MEMORY_LIMIT_MB = 256;
const MAX_TEMPLATE_CHARACTERS = 1_000_000;
const MAX_RENDERED_CHARACTERS = 4_000_000;
/** Python's Jinja has the same limit in its sandbox. */
const MAX_RANGE = 100_000;

const THREAD = `
const { workerData: { library, port, done } } = require("node:worker_threads");
const { Environment, Template } = require(library);
const declare = Environment.prototype.set;
Environment.prototype.set = function (name, value) {
  const bounded = (...bounds) => {
    if (bounds.some((bound) => Math.abs(bound) > ${MAX_RANGE})) throw new Error("a range is over the limit of ${MAX_RANGE}");
    return value(...bounds);
  };
  return declare.call(this, name, name === "range" ? bounded : value);
};
let parsed = {};
port.on("message", ({ template, context }) => {
  try {
    if (parsed.source !== template) parsed = { source: template, program: new Template(template) };
    const text = parsed.program.render(context);
    if (text.length > ${MAX_RENDERED_CHARACTERS}) throw new Error("its text is over the limit of ${MAX_RENDERED_CHARACTERS} characters");
    port.postMessage({ text });
  } catch (error) {
    port.postMessage({ error: String(error.message) });
  }
  Atomics.store(done, 0, 1);
  Atomics.notify(done, 0);
});`;

class RenderThread {
  readonly #channel = new MessageChannel();
  readonly #done = new Int32Array(new SharedArrayBuffer(4));
  readonly #worker: Worker;

  constructor() {
    const port = this.#channel.port2;
    const library = createRequire(import.meta.url).resolve("@huggingface/jinja");
    this.#worker = new Worker(THREAD, {
      eval: true,
      execArgv: [],
      workerData: { library, port, done: this.#done },
      transferList: [port],
      resourceLimits: { maxOldGenerationSizeMb: MEMORY_LIMIT_MB },
    });
    // A thread that ran out of memory shows as one that gave no answer.
    this.#worker.on("error", () => {}).unref();
  }

  /** Undefined if the thread hit a limit. It is of no use after that. */
  render(template: string, context: object): Rendered | undefined {
    Atomics.store(this.#done, 0, 0);
    this.#channel.port1.postMessage({ template, context });
    // On a busy machine, the wake-up of the rendering before can come this late. Only the flag tells that this one is done.
    let outcome = "ok";
    while (outcome === "ok") outcome = Atomics.wait(this.#done, 0, 0, TIME_LIMIT_MS);
    if (outcome === "not-equal") return receiveMessageOnPort(this.#channel.port1)?.message;
    void this.#worker.terminate();
    return undefined;
  }
}

let thread: RenderThread | undefined;

/** Once the template has hit a limit, each later request gets that error at once. */
export function localRenderer(template: string): (request: RenderRequest) => Rendered {
  let pastLimit =
    template.length > MAX_TEMPLATE_CHARACTERS
      ? `it is over the limit of ${MAX_TEMPLATE_CHARACTERS} characters`
      : undefined;
  let slowMs = 0;
  return ({ messages, tools, addGenerationPrompt, variables }) => {
    if (pastLimit) return { error: pastLimit };
    const tokens = { bos_token: BOS_TOKEN, eos_token: EOS_TOKEN };
    const context = { ...variables, ...tokens, messages, tools, add_generation_prompt: addGenerationPrompt };
    const started = performance.now();
    thread ??= new RenderThread();
    const rendered = thread.render(template, context);
    if (!rendered) thread = undefined;
    slowMs += Math.max(0, performance.now() - started - SLOW_RENDERING_MS);
    if (!rendered || slowMs > TIME_LIMIT_MS)
      pastLimit = `it takes more than ${TIME_LIMIT_MS / 1000} s or ${MEMORY_LIMIT_MB} MB to render`;
    if (!rendered || pastLimit) return { error: pastLimit ?? "" };
    return "error" in rendered ? { error: clip(rendered.error, 300) } : rendered;
  };
}
