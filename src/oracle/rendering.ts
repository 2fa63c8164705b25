// Work that needs a template rendered is written once, as a generator, and runs on our own renderer or on a server's.
import type { JsonObject } from "../util/json.js";

export interface RenderRequest {
  messages: JsonObject[];
  tools: JsonObject[];
  addGenerationPrompt: boolean;
  /** The template's own switches, such as `enable_thinking`. */
  variables: JsonObject;
}

export type Rendered = { text: string } | { error: string };

/** Yields what it needs rendered, and gets the outcome back. */
export type Rendering<T> = Generator<RenderRequest, T, Rendered>;

export function renderWith<T>(render: (request: RenderRequest) => Rendered, work: Rendering<T>): T {
  let step = work.next();
  while (!step.done) step = work.next(render(step.value));
  return step.value;
}

export async function renderWithAsync<T>(
  render: (request: RenderRequest) => Promise<Rendered>,
  work: Rendering<T>,
): Promise<T> {
  let step = work.next();
  while (!step.done) step = work.next(await render(step.value));
  return step.value;
}

/** What templates get as `bos_token` and `eos_token`, where no model says otherwise. */
export const BOS_TOKEN = "<s>";
export const EOS_TOKEN = "</s>";
